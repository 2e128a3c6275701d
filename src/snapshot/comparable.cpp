#include "snapshot/comparable.hpp"

#include "layout/value_codec.hpp"
#include "snapshot/references.hpp"
#include "snapshot/row_value.hpp"

#include <algorithm>

namespace keepsake::detail {
namespace {

/// Finds the rows of properties that a document leaves out.
class IdleRows {
public:
    explicit IdleRows(const Image& image) : guids_{image, Property::guid}, texts_{image, Property::guid_text} {}

    [[nodiscard]] std::vector<bool> in(const Table& table) const {
        std::vector<bool> idle(table.type->role == Role::property ? table.size() : 0);
        for (std::size_t row = 0; row < idle.size(); ++row) {
            idle[row] = is_idle(table, row);
        }
        return idle;
    }

private:
    [[nodiscard]] bool is_idle(const Table& table, std::size_t row) const {
        const auto is = [&](Property property) { return table.type == property_type(property); };
        const Id id = table.ids[row];
        if (is(Property::guid_text)) {
            return !is_spelled(id);
        }
        // An empty name is a length of zero.
        return (is(Property::name) || is(Property::tag) || is(Property::update_order) || is(Property::guid)) &&
               std::ranges::all_of(table.row(row), [](std::byte byte) { return byte == std::byte{0}; }) &&
               !(is(Property::guid) && is_spelled(id));
    }

    /// The game may have given the entity another guid since its text was read.
    [[nodiscard]] bool is_spelled(Id id) const {
        return guids_.has(id) && texts_.has(id) &&
               Guid::from_text(texts_.row(id).string().text()) == guids_.row(id).get<Guid>();
    }

    PropertyLookup guids_;
    PropertyLookup texts_;
};

Table dynamic_copy(const Table& table) {
    TableBuilder builder{dynamic_twin(table)};
    table.ids.for_each([&](std::size_t row, Id id) {
        encode_value(row_value(table, row), builder.out());
        builder.end_row(id);
    });
    Table copy = builder.finish();
    copy.stands_alone = table.stands_alone;
    return copy;
}

} // namespace

const Image& without_idle_rows(const Image& image, std::optional<Image>& storage) {
    // All are found first, because the look-ups read the tables that lose rows.
    const IdleRows idle_rows{image};
    std::vector<std::vector<bool>> idle;
    idle.reserve(image.tables.size());
    for (const Table& table : image.tables) {
        idle.push_back(idle_rows.in(table));
    }
    for (std::size_t i = 0; i < idle.size(); ++i) {
        if (std::ranges::count(idle[i], true) != 0) {
            keep_rows((storage ? *storage : storage.emplace(image)).tables[i],
                      [&](std::size_t row) { return !idle[i][row]; });
        }
    }
    return storage ? *storage : image;
}

const Image& made_comparable(const Image& image, std::optional<Image>& storage) {
    Problems unheard{{}};
    static_cast<void>(without_idle_rows(without_dangling(image, storage, unheard), storage));
    for (std::size_t i = 0; i < image.tables.size(); ++i) {
        if (!image.tables[i].extra_versions.empty()) {
            Table& table = (storage ? *storage : storage.emplace(image)).tables[i];
            table = dynamic_copy(table);
        }
    }
    return storage ? *storage : image;
}

} // namespace keepsake::detail
