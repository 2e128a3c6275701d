#include "merge/tables.hpp"

#include "layout/value_codec.hpp"
#include "snapshot/row_value.hpp"
#include "snapshot/value_to_row.hpp"

#include <algorithm>
#include <set>

namespace keepsake::detail {
namespace {

class TableFiller {
public:
    /// `ours` is the table in which we have the part, if we do.
    void add(Id id, const Part& part, const Table* ours) {
        const bool refits = ours != nullptr && comparable(part, {ours}) && !ours->type->is_dynamic() &&
                            (part.content != nullptr || !ours->type->same_rows(*part.table->type));
        if (const std::optional<Bytes> row = refits ? exact_row(*ours->type->layout, part.value()) : std::nullopt) {
            TableBuilder& builder = builder_for(ours->type);
            builder.out().put_bytes(*row);
            builder.end_row(id);
        } else if (part.content != nullptr) {
            TableBuilder& builder =
                builder_for(part.table->type->is_dynamic() ? part.table->type : dynamic_twin(*part.table));
            encode_value(*part.content, builder.out());
            builder.end_row(id);
        } else {
            builder_for(part.table->type).copy_row(*part.table, part.row);
        }
    }

    void finish(SnapshotData& world) {
        for (auto& [key, builder] : builders_) {
            world.tables.emplace_back(builder.finish()).stands_alone = world.is_plain_data;
        }
    }

private:
    TableBuilder& builder_for(const TableTypePtr& type) {
        for (auto [at, end] = builders_.equal_range(key_of(*type)); at != end; ++at) {
            if (at->second.type().same_rows(*type)) {
                return at->second;
            }
        }
        return builders_.emplace(key_of(*type), type)->second;
    }

    std::multimap<PartKey, TableBuilder> builders_;
};

std::set<PartKey> types_in(const SnapshotData& world) {
    std::set<PartKey> types;
    for (const Table& table : world.tables) {
        types.insert(key_of(*table.type));
    }
    return types;
}

/// A document may list a type that no entity has. It stays listed unless a side took it out.
void keep_listed_types(const Sides& sides, SnapshotData& world) {
    const Three<std::set<PartKey>> listed{types_in(sides.base.world()), types_in(sides.ours.world()),
                                          types_in(sides.theirs.world())};
    std::set<PartKey> present = types_in(world);
    for (const Side* side : {&sides.ours, &sides.theirs}) {
        for (const Table& table : side->world().tables) {
            const PartKey key = key_of(*table.type);
            const bool stays = !listed.base.contains(key) || (listed.ours.contains(key) && listed.theirs.contains(key));
            if (key.first == Role::component && table.size() == 0 && table.type->is_dynamic() && stays &&
                present.insert(key).second) {
                world.tables.push_back(TableBuilder{table.type}.finish());
            }
        }
    }
}

} // namespace

void fill_tables(const Sides& sides, const IdMap& alive, const MergedParts& parts, SnapshotData& world) {
    for (const PartKey& key : sides.keys(no_id)) {
        if (const Part* part = parts.find(no_id, key); part != nullptr && part->table == nullptr) {
            world.data[key.second] = part->value();
        }
    }
    TableFiller filler;
    for (const Side* side : {&sides.ours, &sides.theirs}) {
        for (const Table& table : side->world().tables) {
            const PartKey key = key_of(*table.type);
            table.ids.for_each([&](std::size_t, Id id) {
                const Part* part = id == no_id || alive.contains(id) ? parts.find(id, key) : nullptr;
                const Part* written = side == &sides.theirs ? sides.ours.find(id, key) : nullptr;
                if (part != nullptr && part->table != nullptr && (written == nullptr || written->table == nullptr)) {
                    filler.add(id, *part, side == &sides.ours ? &table : nullptr);
                }
            });
        }
    }
    filler.finish(world);
    keep_listed_types(sides, world);
}

} // namespace keepsake::detail
