// Changes that bring live instances in line with their prefabs. Each is one delta, and is checked and committed as
// such.

#include "base/text.hpp"
#include "operations/apply.hpp"
#include "prefab/prefab.hpp"

#include <keepsake/prefabs.hpp>

namespace keepsake {

using namespace detail;

namespace {

Result<ApplyReport> follow_prefabs(SceneState& state, LiveParts& parts, Problems& problems) {
    const DeltaData delta = problems.failed() ? DeltaData{} : parts.follow();
    Result<ApplyReport> applied = apply_delta(state, delta, Base::edit, problems);
    if (applied) {
        parts.note_applied();
    }
    return applied;
}

} // namespace

Result<ApplyReport> Scene::refresh_prefabs() {
    const std::vector<entt::entity> outdated =
        state_->schema.is_verbatim() ? std::vector<entt::entity>{} : outdated_parts(*state_);
    if (outdated.empty()) {
        return ApplyReport{};
    }
    Problems problems{{}};
    LiveParts parts{*state_, outdated, problems};
    return follow_prefabs(*state_, parts, problems);
}

Result<void> revert(Entity entity, std::string_view path) {
    const std::string prefab{prefab_of(entity)};
    if (prefab.empty()) {
        return Error{ErrorCode::invalid_argument, "the entity is no part of an instance"};
    }
    SceneState& state = SceneState::of(entity.scene());
    if (!has_prefab(state, prefab)) {
        return Error{ErrorCode::not_found, concat("there is no prefab ", quote(prefab))};
    }
    Problems problems{{}};
    LiveParts parts{state, parts_of_instance(state, entity.handle()), problems};
    if (!problems.failed()) {
        parts.revert(entity.handle(), path);
    }
    const Result<ApplyReport> applied = follow_prefabs(state, parts, problems);
    return applied ? Result<void>{} : applied.error();
}

} // namespace keepsake
