#include "level/placed_keys.hpp"

#include "snapshot/row_value.hpp"

namespace keepsake::detail {

PlacedKeys::PlacedKeys(const SnapshotData& world) {
    for (const Table& table : world.tables) {
        if (table.type->role != Role::component || table.type->name != placed_type) {
            continue;
        }
        entries_.reserve(entries_.size() + table.size());
        const std::vector<Field>& fields = table.type->layout->fields;
        const bool is_only_keys = !table.partial && fields.size() == 1 && fields.front().key == "key" &&
                                  fields.front().layout->kind == Kind::string;
        ByteReader in{table.rows()};
        table.ids.for_each([&](std::size_t row, Id id) {
            entries_.push_back(
                {id, is_only_keys
                         ? in.string().text()
                         : texts_.emplace_back(row_value(table, row).take("key").as<std::string>().value_or(""))});
        });
    }
}

} // namespace keepsake::detail
