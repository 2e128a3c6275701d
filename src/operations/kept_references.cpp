#include "operations/kept_references.hpp"

#include "scene/commit/id_changes.hpp"
#include "schema/object_row.hpp"
#include "snapshot/guid_replacer.hpp"
#include "snapshot/references.hpp"

namespace keepsake::detail {

Id KeptReferences::new_id(Id old_id, bool trusts_ids) {
    const entt::entity target = state_.ids.handle_of(old_id);
    if (!state_.registry().valid(target)) {
        return no_id;
    }
    if (kept_entities_.contains(target) || level_.is_matched(target)) {
        return new_ids_.id_of(target);
    }
    if (const Guid guid = state_.scene.entity(target).guid()) {
        if (!guids_) {
            guids_.emplace(world_, Property::guid);
            by_guid_ = ids_by_guid(world_);
        }
        if (const auto found = by_guid_.find(guid); found != by_guid_.end()) {
            return found->second;
        }
        if (guids_->has(old_id)) {
            return no_id; // The same id, but another entity.
        }
    }
    return trusts_ids && index_.contains(old_id) && !level_.is_known_by_key(target, index_.find(old_id)) ? old_id
                                                                                                         : no_id;
}

void KeptReferences::stage_one(SceneWriter& scene_writer, const StoredType& type, entt::entity owner,
                               const void* object, bool trusts_ids, Problems& problems) {
    bool changes = false;
    const auto id_of = [&](entt::entity handle) { return state_.ids.id_of(handle); };
    const auto map = [&](Id old_id) {
        const Id id = new_id(old_id, trusts_ids);
        changes = changes || id != old_id || new_ids_.handle_of(id) != state_.ids.handle_of(old_id);
        return id;
    };
    TableBuilder builder{type.table};
    if (std::optional<Fault> fault =
            write_object_row(type, object, id_of, state_.shared, problems.limits(), builder.out())) {
        problems.fail(std::move(fault->error),
                      {.subject = "Transient " + type.table->name, .path = std::move(fault->path)});
        return;
    }
    builder.end_row(no_id);
    Table table = builder.finish();
    // Losing a target is no fault of the file's, so it is no warning.
    Problems unheard{{}};
    ReferenceMapper{map, unheard}.edit(table);
    if (!new_guids_.empty()) {
        const Bytes before(table.row(0).begin(), table.row(0).end());
        GuidReplacer{new_guids_}.edit(table);
        changes = changes || !same_bytes(before, table.row(0));
    }
    if (changes) {
        scene_writer.stage(type, scene_writer.keep(std::move(table)), {owner}, {}, problems);
    }
}

void KeptReferences::find_new_guids() {
    const Handles matches = level_.matches();
    if (matches.empty() || world_.find(Property::guid) == nullptr) {
        return;
    }
    const PropertyLookup saved{world_, Property::guid};
    for (std::size_t position = 0; position < matches.size(); ++position) {
        const Guid own = matches[position] != entt::null ? state_.scene.entity(matches[position]).guid() : Guid{};
        if (const Guid arriving = own ? saved.row(world_.entities[position]).get<Guid>() : Guid{};
            arriving && arriving != own) {
            new_guids_.emplace(own, arriving);
        }
    }
}

void KeptReferences::stage(SceneWriter& scene_writer, bool keeps_resources, FunctionRef<bool(std::string_view)> wants,
                           Problems& problems) {
    find_new_guids();
    const unsigned interest = has_references | has_values | (new_guids_.empty() ? 0U : has_guids);
    for (const StoredType& type : state_.schema.types()) {
        if ((type.table->layout->content & interest) == 0 || type.table->role == Role::property) {
            continue;
        }
        if (const entt::sparse_set* pool = state_.pool_of(type)) {
            for (const entt::entity kept : kept_entities_) {
                if (const void* component = pool->contains(kept) ? pool->value(kept) : nullptr) {
                    stage_one(scene_writer, type, kept, component, !is_the_levels(kept), problems);
                }
            }
            if (level_.matches().empty() || level_.decides(type, wants)) {
                continue;
            }
            std::vector<entt::entity> keepers(level_.matches().begin(), level_.matches().end());
            for (const Table* saved : scene_writer.tables_of(type)) {
                index_.for_each_match(saved->ids,
                                      [&](std::size_t, std::size_t position) { keepers[position] = entt::null; });
            }
            // A type that a filter keeps out has come from the same line of saves. Any other has come from a patch.
            const bool trusts_ids = !wants(type.table->name);
            for (const entt::entity placed : keepers) {
                if (pool->contains(placed)) {
                    stage_one(scene_writer, type, placed, pool->value(placed), trusts_ids, problems);
                }
            }
        } else if (type.description->resource != nullptr && keeps_resources) {
            if (const void* resource = state_.resource_of(type)) {
                stage_one(scene_writer, type, entt::null, resource, true, problems);
            }
        }
    }
}

std::vector<std::pair<entt::entity, entt::entity>> KeptReferences::new_parents() {
    std::vector<std::pair<entt::entity, entt::entity>> links;
    for (const entt::entity kept : std::span{kept_entities_.data(), kept_entities_.size()}) {
        const Entity parent = state_.scene.entity(kept).parent();
        const bool is_replaced = parent && !kept_entities_.contains(parent.handle());
        if (const Id id = is_replaced ? new_id(parent.id(), !is_the_levels(kept)) : no_id; id != no_id) {
            links.emplace_back(kept, new_ids_.handle_of(id));
        }
    }
    return links;
}

void KeptReferences::commit(SceneState& state, bool keeps_resources) {
    state.unknown.map_references([this](Id id) { return new_id(id, true); }, &kept_entities_, keeps_resources);
    std::vector<entt::entity> staying(kept_entities_.begin(), kept_entities_.end());
    std::ranges::remove_copy(level_.matches(), std::back_inserter(staying), entt::entity{entt::null});
    announce_replacement(state, new_ids_, world_.entities, staying);
}

Value KeptReferences::remapped(Value data) {
    Problems unheard{{}};
    ReferenceMapper{[this](Id id) { return new_id(id, true); }, unheard}.edit(data, {});
    return data;
}

} // namespace keepsake::detail
