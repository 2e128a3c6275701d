#include "base/guid_tools.hpp"
#include "base/text.hpp"
#include "clone/clone_components.hpp"
#include "scene/commit/entity_swap.hpp"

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
std::vector<Guid> new_guids(const entt::registry& registry, const EntityList& sources, std::size_t rounds) {
    std::vector<Guid> guids;
    GuidSource random;
    for (std::size_t source = 0; source < sources.size(); ++source) {
        if (const auto* guid = registry.try_get<Guid>(sources[source]); guid != nullptr && *guid) {
            guids.resize(rounds * sources.size());
            for (std::size_t copy = source; copy < guids.size(); copy += sources.size()) {
                guids[copy] = random.next();
            }
        }
    }
    return guids;
}

void commit(const ClonePairs& pairs, entt::entity parent, ComponentCloner& components, const Problems& problems) {
    entt::registry& registry = pairs.to.registry;
    create_entities(registry, pairs.targets);
    Hierarchy hierarchy{registry};
    hierarchy.copy_links(Hierarchy{pairs.from.registry}, pairs.sources, pairs.targets);
    for (std::size_t top = 0; parent != entt::null && top < pairs.targets.size(); top += pairs.sources.size()) {
        hierarchy.attach(pairs.targets[top], parent);
    }
    for (std::size_t copy = 0; copy < pairs.guids.size(); ++copy) {
        if (pairs.guids[copy] && registry.valid(pairs.targets[copy])) {
            pairs.to.scene.entity(pairs.targets[copy]).set_guid(pairs.guids[copy]);
        }
    }
    components.write();
    if (problems.failed()) {
        take_back(registry, pairs.targets);
    } else {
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
} // namespace detail

Result<std::vector<Entity>> Entity::clone_many(std::size_t count, const CloneOptions& options) const {
    const detail::EntityList sources{detail::Hierarchy{live_registry()}.subtree(handle_)};
    const detail::SceneState& from = *scene().state_;
    Scene& into = options.into != nullptr ? *options.into : scene();
    const Entity above = options.parent.value_or(&into == &scene() ? parent() : Entity{});
    detail::require(above == Entity{} || (above && &above.scene() == &into),
                    "the parent was destroyed, or is in another scene");
    if (options.skip_uncopyable && options.warnings == nullptr) {
        return Error{ErrorCode::invalid_argument, "skip_uncopyable needs a place for its warnings"};
    }
    if (count > (detail::slot_count - into.entity_count()) / sources.size()) {
        return Error{ErrorCode::limit_exceeded,
                     detail::concat(count, " copies of ", sources.size(), " entities do not fit into the ",
                                    detail::slot_count, " that EnTT's handles hold (KEEPSAKE_ENTT_ID_TYPE)")};
    }

    const std::vector<entt::entity> targets =
        detail::next_handles(into.registry().storage<entt::entity>(), count * sources.size());
    const std::vector<Guid> guids = detail::new_guids(from.registry, sources, count);
    const detail::ClonePairs pairs{from, *into.state_, sources, targets, guids};
    detail::Problems problems{{.strict = options.strict}};
    detail::ComponentCloner components{
        pairs, {.skip_uncopyable = options.skip_uncopyable, .targets_are_new = true}, problems};
    components.stage([](const detail::SourcePool&, std::size_t) { return true; });
    components.stage_unknown();
    if (!problems.failed()) {
        // Unlike a load, a clone may be made by a listener or hook.
        const bool was_committing = std::exchange(pairs.to.committing, true);
        detail::commit(pairs, above.handle(), components, problems);
        pairs.to.committing = was_committing;
    }
    if (const Result<void> outcome = detail::conclude(from, problems, options.warnings); !outcome) {
        return outcome.error();
    }
    std::vector<Entity> copies;
    copies.reserve(count);
    for (std::size_t top = 0; top < targets.size(); top += sources.size()) {
        copies.push_back(into.entity(targets[top]));
    }
    return copies;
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
