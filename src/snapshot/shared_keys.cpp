#include "snapshot/shared_keys.hpp"

#include "layout/forms.hpp"
#include "snapshot/row_check.hpp"

#include <map>

namespace keepsake::detail {

void for_each_shared_key(const Layout& layout, ByteReader& in, bool is_partial,
                         FunctionRef<void(const std::byte*, const Layout*)> visit) {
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
        visit(in.bytes(sizeof(std::uint64_t)).data(), nullptr);
        for (std::size_t left = in.count(); left != 0; --left) {
            const std::byte* key = in.bytes(sizeof(std::uint64_t)).data();
            const bool is_derived =
                content.kind == Kind::variant && !content.name.empty() && form_of(content) != Form::open_enum;
            visit(key,
                  is_derived ? content.fields[static_cast<std::size_t>(ByteReader{in}.varint())].layout : &content);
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

std::optional<Table> with_counted_keys(const Table& table) {
    if ((table.type->layout->content & has_shared) == 0) {
        return std::nullopt;
    }
    Table counted = table;
    counted.own();
    for (std::size_t row = 0; row < counted.size(); ++row) {
        std::map<std::uint64_t, std::uint64_t> numbers;
        ByteReader in{counted.row(row)};
        for_each_shared_key(*table.type->layout, in, table.partial, [&](const std::byte* key, const Layout*) {
            const auto number =
                numbers.try_emplace(load_unaligned<std::uint64_t>(key), numbers.size() + 1).first->second;
            store_unaligned(counted.owned.data() + (key - counted.owned.data()), number);
        });
    }
    return counted;
}

} // namespace keepsake::detail
