#include "snapshot/references.hpp"

#include "base/text.hpp"
#include "base/value_tools.hpp"

namespace keepsake::detail {

std::string ReferenceMapper::name_target(Id id) const {
    return concat("entity ", id);
}

Id ReferenceMapper::edit_reference(Id id) {
    const Id target = map_(id);
    if (target == no_id) {
        problems_.warn({ErrorCode::dangling_reference,
                        concat("refers to ", name_target(id), ", which is dead or was left out, so ",
                               in_key() ? "the entry is dropped" : "the reference is null")},
                       place());
    }
    return target;
}

void ReferenceMapper::check_keys(const Value& map_or_set) {
    // A document may spell one reference in several ways, so only now can it be seen twice.
    if (const Value* key = repeated_key(map_or_set); key != nullptr && key->kind() == Value::Kind::reference) {
        problems_.fail({ErrorCode::duplicate, concat("duplicate key: the reference to entity ", *key->get_if<Id>())},
                       place());
    }
}

bool ReferenceMapper::may_change(const Table& table) const {
    if (!concerns(table) || table.size() == 0) {
        return false;
    }
    if (!table.has_fixed_rows() || !table.unknown_fields.empty()) {
        return true;
    }
    bool changes = false;
    for_each_site(*table.type->layout, has_references, [&](const Site& site) {
        changes = changes || !keeps_all_(table.rows().subspan(site.offset), table.type->row_size());
    });
    return changes;
}

void ReferenceMapper::edit_all(SnapshotData& world) {
    for (Table& table : world.tables) {
        if (may_change(table)) {
            edit(table);
        }
    }
    edit(world.data, {.offset = world.data_origin, .subject = "sceneData"});
    edit(world.metadata, {.subject = "metadata"});
    edit(world.unknown_keys, {.subject = "the document"});
    world.may_dangle = false;
}

const SnapshotData& without_dangling(const SnapshotData& world, std::optional<SnapshotData>& storage,
                                     Problems& problems) {
    if (!world.may_dangle) {
        return world;
    }
    SnapshotData& sound = storage ? *storage : storage.emplace(world);
    const IdIndex index{sound.entities};
    drop_dangling(sound, index, problems);
    std::erase_if(sound.handles.aliases, [&](const Alias& alias) { return !index.contains(alias.id); });
    return sound;
}

void drop_dangling(SnapshotData& world, const IdIndex& index, Problems& problems) {
    if (world.may_dangle) {
        ReferenceMapper{[&](Id id) { return index.contains(id) ? id : no_id; }, problems}.edit_all(world);
    }
}

} // namespace keepsake::detail
