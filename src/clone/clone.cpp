#include "clone/clone.hpp"

#include "base/guid_tools.hpp"
#include "base/text.hpp"
#include "base/unwind.hpp"
#include "clone/clone_components.hpp"
#include "scene/engine_sync.hpp"

#include <keepsake/entity.hpp>

#include <algorithm>
#include <optional>

namespace keepsake {
namespace detail {
namespace {

/// Backwards and with their old versions, so that later create() results are as if they had never been.
void take_back(entt::registry& registry, std::span<const entt::entity> handles) {
    std::for_each(handles.rbegin(), handles.rend(), [&](entt::entity handle) {
        if (registry.valid(handle)) {
            registry.destroy(handle, entt::to_version(handle));
        }
    });
}

/// Empty if no source has one.
std::vector<Guid> new_guids(const entt::registry& registry, const EntityList& sources, std::size_t rounds, bool keeps,
                            const EngineSync& engine) {
    std::vector<Guid> guids;
    GuidSource random;
    for (std::size_t source = 0; source < sources.size(); ++source) {
        if (const auto* guid = registry.try_get<Guid>(sources[source]); guid != nullptr && *guid) {
            guids.resize(rounds * sources.size());
            for (std::size_t copy = source; copy < guids.size(); copy += sources.size()) {
                guids[copy] = keeps ? *guid : engine.narrow(random.next());
            }
        }
    }
    return guids;
}

void commit(const ClonePairs& pairs, entt::entity parent, ComponentCloner& components, const CloneExtras& extras,
            const Problems& problems) {
    entt::registry& registry = pairs.to.registry();
    if (pairs.to.prepare_copies) {
        pairs.to.prepare_copies(components, pairs.crosses_scenes());
    }
    create_entities(registry, pairs.targets);
    Hierarchy hierarchy{registry};
    hierarchy.copy_links(pairs.from.registry(), pairs.sources, pairs.targets);
    for (std::size_t top = 0; parent != entt::null && top < pairs.targets.size(); top += pairs.sources.size()) {
        hierarchy.attach(pairs.targets[top], parent);
    }
    if (extras.on_created) {
        extras.on_created(pairs.targets);
    }
    for (std::size_t copy = 0; copy < pairs.guids.size(); ++copy) {
        if (pairs.guids[copy] && registry.valid(pairs.targets[copy])) {
            registry.emplace_or_replace<Guid>(pairs.targets[copy], pairs.guids[copy]);
        }
    }
    EngineSync{pairs.to}.give_ids_early(pairs.guids.empty() ? Handles{} : pairs.targets);
    components.write();
    if (problems.failed()) {
        take_back(registry, pairs.targets);
    } else {
        EngineSync{pairs.to}.give_copies(pairs.targets, parent);
        components.run_hooks();
    }
}

Result<void> conclude(const SceneState& from, const Problems& problems, std::vector<Warning>* warnings) {
    const auto name_of = [&](Id id) {
        const Entity entity = from.scene.find(id);
        return entity ? entity.name() : std::string_view{};
    };
    Problems::Messages messages = problems.finish(name_of, nullptr);
    if (!messages.errors.empty()) {
        return std::move(messages.errors.front());
    }
    if (warnings != nullptr) {
        std::ranges::move(messages.warnings, std::back_inserter(*warnings));
    }
    return {};
}

} // namespace

Result<std::vector<Entity>> clone_tree(Entity top, std::size_t count, const CloneOptions& options,
                                       const CloneExtras& extras) {
    require(static_cast<bool>(top), "the entity is null or was destroyed");
    EngineSync origin{SceneState::of(top.scene())};
    const EntityList sources{origin.subtree(top.handle())};
    origin.take_ids(sources.all());
    const SceneState& from = SceneState::of(top.scene());
    Scene& into = options.into != nullptr ? *options.into : top.scene();
    const Entity above = options.parent.value_or(&into == &top.scene() ? top.parent() : Entity{});
    require(above == Entity{} || (above && &above.scene() == &into),
            "the parent was destroyed, or is in another scene");
    EngineSync destination{SceneState::of(into)};
    destination.take_family(above.handle());
    if (options.skip_uncopyable && options.warnings == nullptr) {
        return Error{ErrorCode::invalid_argument, "skip_uncopyable needs a place for its warnings"};
    }
    if (count > (slot_count - into.entity_count()) / sources.size()) {
        return Error{ErrorCode::limit_exceeded,
                     concat(count, " copies of ", sources.size(), " entities do not fit into the ", slot_count,
                            " that EnTT's handles hold (KEEPSAKE_ENTT_ID_TYPE)")};
    }

    const std::vector<entt::entity> targets = EntityPool{into.registry()}.next_handles(count * sources.size());
    const std::vector<Guid> guids = new_guids(from.registry(), sources, count, extras.keeps_guids, destination);
    const ClonePairs pairs{from, SceneState::of(into), sources, targets, guids};
    Problems problems{{.strict = options.strict}};
    ComponentCloner components{pairs, {.skip_uncopyable = options.skip_uncopyable, .targets_are_new = true}, problems};
    components.stage(
        [&](const SourcePool& pool, std::size_t) { return std::ranges::count(extras.left_out, pool.name) == 0; });
    components.stage_unknown();
    std::vector<Entity> copies;
    copies.reserve(count);
    const auto make = [&] {
        if (!problems.failed()) {
            // Unlike a load, a clone may be made by a listener or hook.
            const AtExit done{[&, was = std::exchange(pairs.to.committing, true)] { pairs.to.committing = was; }};
            commit(pairs, above.handle(), components, extras, problems);
        }
        return conclude(from, problems, options.warnings);
    };
    if (const Result<void> outcome = on_exception(make, [&] { take_back(into.registry(), targets); }); !outcome) {
        return outcome.error();
    }
    for (std::size_t first = 0; first < targets.size(); first += sources.size()) {
        copies.push_back(into.entity(targets[first]));
    }
    return copies;
}

} // namespace detail

Result<std::vector<Entity>> Entity::clone_many(std::size_t count, const CloneOptions& options) const {
    return detail::clone_tree(*this, count, options, {});
}

Result<std::vector<Entity>> Entity::clone_many(std::size_t count) const {
    return clone_many(count, {});
}

Result<Entity> Entity::clone(const CloneOptions& options) const {
    const Result<std::vector<Entity>> copies = clone_many(1, options);
    return copies ? Result<Entity>{copies->front()} : copies.error();
}

Result<Entity> Entity::clone() const {
    return clone({});
}

} // namespace keepsake
