#include "snapshot/shared_keys.hpp"

#include "base/checksum.hpp"
#include "layout/forms.hpp"
#include "snapshot/row_check.hpp"
#include "snapshot/row_editor.hpp"

#include <algorithm>
#include <map>

namespace keepsake::detail {

namespace {

/// JavaScript's numbers hold 53 bits, and 0 is no key.
std::uint64_t as_key(std::uint64_t bits) noexcept {
    return bits >> 11 | 1;
}

class KeyMapper final : public RowEditor {
public:
    explicit KeyMapper(FunctionRef<std::uint64_t(std::uint64_t)> map) noexcept : RowEditor{has_shared}, map_{map} {}

private:
    std::uint64_t edit_shared_key(std::uint64_t key) override { return map_(key); }

    FunctionRef<std::uint64_t(std::uint64_t)> map_;
};

} // namespace

void for_each_shared_key(const Layout& layout, ByteReader& in, bool is_partial,
                         FunctionRef<void(const SharedKeyAt&)> visit) {
    const auto walk = [&](const Layout& part) { for_each_shared_key(part, in, is_partial, visit); };
    if ((layout.content & (is_partial ? has_shared | has_structs : has_shared)) == 0 || layout.is_tag()) {
        return skip_part(layout, in);
    }
    if (layout.kind == Kind::structure || layout.kind == Kind::tuple) {
        for (const Field& field : layout.fields) {
            if (!is_partial || layout.kind == Kind::tuple || in.get<std::uint8_t>() != 0) {
                walk(*field.layout);
            }
        }
    } else if (form_of(layout) == Form::shared) {
        const Layout& content = inner_layout(layout);
        in.varint();
        visit({in.bytes(sizeof(std::uint64_t)).data()});
        for (std::size_t left = in.count(); left != 0; --left) {
            SharedKeyAt object{in.bytes(sizeof(std::uint64_t)).data(), &content, in};
            if (content.kind == Kind::variant && !content.name.empty() && form_of(content) != Form::open_enum) {
                object.content = content.fields[static_cast<std::size_t>(object.in.varint())].layout;
            }
            visit(object);
            walk(content);
        }
    } else if (layout.kind == Kind::variant) {
        walk(*layout.fields[static_cast<std::size_t>(in.varint())].layout);
    } else {
        for (std::uint64_t left = layout.kind == Kind::array ? layout.length : in.varint(); left != 0; --left) {
            for (const Field& part : layout.fields) {
                walk(*part.layout);
            }
        }
    }
}

std::uint64_t new_shared_key() {
    // The guid's last bytes are all random.
    return as_key(load_unaligned<std::uint64_t>(Guid::random().bytes.data() + 8));
}

std::uint64_t key_of_copy(std::uint64_t key, std::uint64_t salt, std::uint64_t copy) noexcept {
    const std::array parts{key, salt, copy};
    return as_key(checksum({parts.data(), sizeof parts}));
}

bool may_have_shared_values(const Table& table) {
    return ((table.type->layout->content & has_values) != 0 && may_name_shared(table.rows())) ||
           std::ranges::any_of(table.unknown_fields,
                               [](const UnknownRowFields& unknown) { return may_name_shared(unknown.fields); });
}

void map_shared_keys(SnapshotData& world, FunctionRef<std::uint64_t(std::uint64_t)> map) {
    KeyMapper mapper{map};
    for (Table& table : world.tables) {
        if ((table.type->layout->content & has_shared) != 0 || may_have_shared_values(table)) {
            mapper.edit(table);
        }
    }
}

std::optional<Table> with_counted_keys(const Table& table) {
    if ((table.type->layout->content & has_shared) == 0) {
        return std::nullopt;
    }
    Table counted = table;
    counted.own();
    for (std::size_t row = 0; row < counted.size(); ++row) {
        std::map<std::uint64_t, std::uint64_t> numbers;
        ByteReader in{counted.row(row)};
        for_each_shared_key(*table.type->layout, in, table.partial, [&](const SharedKeyAt& at) {
            const auto number = numbers.try_emplace(at.key(), numbers.size() + 1).first->second;
            store_unaligned(counted.owned.data() + (at.place - counted.owned.data()), number);
        });
    }
    return counted;
}

} // namespace keepsake::detail
