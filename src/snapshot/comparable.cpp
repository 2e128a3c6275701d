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
    explicit IdleRows(const SnapshotData& world) : guids_{world, Property::guid}, texts_{world, Property::guid_text} {}

    [[nodiscard]] std::vector<bool> in(const Table& table) const {
        std::vector<bool> idle(table.type->role == Role::property ? table.size() : 0);
        for (std::size_t row = 0; row < idle.size(); ++row) {
            idle[row] = is_idle(table, row);
        }
        return idle;
    }

private:
    [[nodiscard]] bool is_idle(const Table& table, std::size_t row) const {
        const auto is = [&](Property property) { return table.type->is(property); };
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

const SnapshotData& without_idle_rows(const SnapshotData& world, std::optional<SnapshotData>& storage) {
    // All are found first, because the look-ups read the tables that lose rows.
    const IdleRows idle_rows{world};
    std::vector<std::vector<bool>> idle;
    idle.reserve(world.tables.size());
    for (const Table& table : world.tables) {
        idle.push_back(idle_rows.in(table));
    }
    for (std::size_t i = 0; i < idle.size(); ++i) {
        if (std::ranges::count(idle[i], true) != 0) {
            keep_rows((storage ? *storage : storage.emplace(world)).tables[i],
                      [&](std::size_t row) { return !idle[i][row]; });
        }
    }
    return storage ? *storage : world;
}

const SnapshotData& made_comparable(const SnapshotData& world, std::optional<SnapshotData>& storage) {
    Problems unheard{{}};
    static_cast<void>(without_idle_rows(without_dangling(world, storage, unheard), storage));
    for (std::size_t i = 0; i < world.tables.size(); ++i) {
        if (!world.tables[i].unknown_versions.empty()) {
            Table& table = (storage ? *storage : storage.emplace(world)).tables[i];
            table = dynamic_copy(table);
        }
    }
    return storage ? *storage : world;
}

} // namespace keepsake::detail
