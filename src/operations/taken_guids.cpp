#include "operations/taken_guids.hpp"

#include "base/text.hpp"
#include "operations/save_hooks.hpp"
#include "prefab/placed_parts.hpp"
#include "prefab/prefab.hpp"
#include "scene/engine_sync.hpp"

#include <algorithm>

namespace keepsake::detail {

TakenGuids::TakenGuids(SceneState& state, SnapshotData& world, IdIndex& index, TakenGuid choice, Problems& problems)
    : state_{state}, choice_{choice} {
    const std::map<Guid, Id> arriving = ids_by_guid(world);
    if (arriving.empty()) {
        return;
    }
    for (const auto [entity, guid] : std::as_const(state).registry().view<const Guid>().each()) {
        if (const auto found = arriving.find(guid); found != arriving.end()) {
            guids_.push_back(guid);
            if (choice != TakenGuid::renew) {
                live_.emplace(found->second, entity);
            }
        }
    }
    std::ranges::sort(guids_);
    guids_.erase(std::ranges::unique(guids_).begin(), guids_.end());
    if (choice == TakenGuid::fail && !guids_.empty()) {
        problems.fail({ErrorCode::duplicate,
                       concat("the scene has its guid ", guids_.front().to_string(), " already",
                              guids_.size() == 1 ? "" : concat(", and ", guids_.size() - 1, " more of the file's"))},
                      {.entity = arriving.at(guids_.front())});
    } else if (!live_.empty()) {
        pair_parts(world);
        if (choice == TakenGuid::skip) {
            skip(world, index);
        }
    }
}

void TakenGuids::pair_parts(const SnapshotData& world) {
    const entt::registry& registry = state_.registry();
    HandleSet taken;
    for (const auto& [id, entity] : live_) {
        taken.add(entity);
    }
    // Of a part and its clones, the oldest is first.
    std::vector<entt::entity> parts;
    std::ranges::copy_if(instance_entities(registry), std::back_inserter(parts), [&](entt::entity entity) {
        return !taken.contains(entity) && taken.contains(instance_root(registry, entity));
    });
    std::ranges::sort(parts, {}, [this](entt::entity entity) { return state_.ids.id_of(entity); });
    std::multimap<std::pair<entt::entity, std::string_view>, entt::entity> unpaired;
    for (const entt::entity part : parts) {
        unpaired.emplace(std::pair{instance_root(registry, part), part_path(registry, part)}, part);
    }

    const PropertyLookup guids{world, Property::guid};
    for_each_part(world, [&](Id part, Id root, std::string_view path) {
        if (!live_.contains(root) || guids.has(part)) {
            return;
        }
        if (const auto [first, last] = unpaired.equal_range({live_.at(root), path}); first != last) {
            live_.emplace(part, first->second);
            unpaired.erase(first);
        } else {
            saved_parts_.push_back(part);
        }
    });
    for (const auto& [place, part] : unpaired) {
        if (!registry.all_of<Guid>(part)) {
            live_parts_.push_back(part);
        }
    }
}

void TakenGuids::skip(SnapshotData& world, IdIndex& index) const {
    std::multimap<Id, Id> children;
    if (const Table* parents = world.find(Property::parent)) {
        parents->ids.for_each(
            [&](std::size_t row, Id id) { children.emplace(ByteReader{parents->row(row)}.get<Id>(), id); });
    }
    const PropertyLookup guids{world, Property::guid};
    std::vector<Id> open = saved_parts_;
    std::ranges::transform(live_, std::back_inserter(open), [](const auto& pair) { return pair.first; });
    std::set<Id> followers(saved_parts_.begin(), saved_parts_.end());
    while (!open.empty()) {
        const auto [first, last] = children.equal_range(open.back());
        open.pop_back();
        for (auto child = first; child != last; ++child) {
            if (!guids.has(child->second) && !live_.contains(child->second) && followers.insert(child->second).second) {
                open.push_back(child->second);
            }
        }
    }
    keep_entities(world, [&](Id id) { return !followers.contains(id); });
    index = IdIndex{world.entities};
    for (Table& table : world.tables) {
        if (table.type->role != Role::resource) {
            keep_rows(table, [&](std::size_t row) { return !live_.contains(table.ids[row]); });
        }
    }
}

HandlePlan TakenGuids::plan(const SnapshotData& world, std::vector<entt::entity>& created, Problems& problems) const {
    HandlePlan plan = plan_handles_beside(state_, world.entities.size() - live_.size(), problems);
    created = plan.handles;
    if (!live_.empty() && !problems.failed()) {
        plan.handles.clear();
        world.entities.for_each([&, next = std::size_t{0}](std::size_t, Id id) mutable {
            plan.handles.push_back(live_.contains(id) ? live_.at(id) : created[next++]);
        });
    }
    return plan;
}

void TakenGuids::make_way(const SnapshotData& world) const {
    if (choice_ != TakenGuid::replace || live_.empty()) {
        return;
    }
    entt::registry& registry = state_.registry();
    Hierarchy hierarchy{registry};
    HandleSet touched;
    HandleSet going;
    std::vector<entt::entity> followers;
    std::vector<entt::entity> below = live_parts_;
    for (const auto& [id, entity] : live_) {
        touched.add(entity);
        hierarchy.children(entity, below);
    }
    const entt::sparse_set transients = state_.transients();
    for (std::size_t next = 0; next < below.size(); ++next) {
        if (const entt::entity entity = below[next];
            !touched.contains(entity) && !registry.all_of<Guid>(entity) && !transients.contains(entity)) {
            touched.add(entity);
            going.add(followers.emplace_back(entity));
            hierarchy.children(entity, below);
        }
    }
    run_before_load(state_, [&](entt::entity entity) { return touched.contains(entity); });
    for (const entt::entity entity : below) {
        if (registry.valid(entity) && !touched.contains(entity) && going.contains(hierarchy.parent(entity))) {
            hierarchy.detach(entity);
        }
    }
    for (const auto& [id, entity] : live_) {
        hierarchy.detach(entity);
    }
    EngineSync{state_}.give_all_links();
    std::for_each(followers.rbegin(), followers.rend(), [&](entt::entity entity) {
        if (registry.valid(entity)) {
            registry.destroy(entity);
        }
    });

    for (const StoredType& type : state_.schema.types()) {
        entt::sparse_set* pool = state_.pool_of(type);
        // A part may have got its guid since.
        if (pool == nullptr || type.table->is(Property::guid)) {
            continue;
        }
        std::set<Id> saved;
        for (const Table& table : world.tables) {
            if (table.type->role == type.table->role && table.type->name == type.table->name) {
                table.ids.for_each([&](std::size_t, Id id) {
                    if (live_.contains(id)) {
                        saved.insert(id);
                    }
                });
            }
        }
        for (const auto& [id, entity] : live_) {
            state_.unknown.forget_fields(type, entity);
            if (!saved.contains(id)) {
                pool->remove(entity);
            }
        }
    }
    for (const auto& [id, entity] : live_) {
        for (const std::string& name : state_.unknown.type_names(entity)) {
            state_.unknown.forget_component(entity, name);
        }
    }
}

} // namespace keepsake::detail
