#pragma once

#include "scene/hierarchy.hpp"
#include "scene/scene_state.hpp"
#include "schema/object_cloner.hpp"
#include "snapshot/row_editor.hpp"

#include <map>
#include <span>

namespace keepsake::detail {

/// Which entities are copied to which. One **round** is a copy of all the sources.
struct ClonePairs {
    const SceneState& from;
    SceneState& to;
    /// Distinct and alive.
    const EntityList& sources;
    /// Round by round, one for each source. A null one gets nothing, and references to it become null.
    std::span<const entt::entity> targets;
    /// The guids of the targets, in the same order, or none at all. A zero one leaves Guid fields as they are.
    std::span<const Guid> guids = {};

    [[nodiscard]] std::size_t rounds() const noexcept { return targets.empty() ? 0 : targets.size() / sources.size(); }
    [[nodiscard]] bool crosses_scenes() const noexcept { return &from != &to; }
};

/// Points the references and guids of one round at its targets, in objects and in rows.
class CloneMap final : public Redirector, private RowEditor {
public:
    CloneMap(const ClonePairs& pairs, Problems& problems);

    void set_round(std::size_t round) noexcept { first_ = round * pairs_.sources.size(); }
    /// Says what is being copied, for messages.
    void set_subject(std::size_t source, std::string_view type) noexcept {
        source_ = source;
        subject_ = type;
    }
    [[nodiscard]] Place subject_place(Path path = {}) const;

    void redirect(CloneShape shape, void* object, const Trail& trail, Tally& tally) override;
    void redirect(UnknownData::UnknownPart& part);
    void note_copy(const void* original, void* copy, const std::shared_ptr<void>& owner) override;

private:
    Id edit_reference(Id id) override;
    Guid edit_guid(const Guid& guid) override;
    std::uint64_t edit_shared_key(std::uint64_t key) override;
    /// Within a scene a carried shared object stays the same one, as a known one does.
    [[nodiscard]] bool stays_shared() const noexcept { return in_shared_object() && !pairs_.crosses_scenes(); }
    entt::entity target_of(entt::entity handle);
    void warn_of_outsider(Id id);

    const ClonePairs& pairs_;
    Problems& problems_;
    std::map<Guid, std::size_t> sources_by_guid_;
    std::size_t first_ = 0;
    /// For the keys of shared objects.
    std::uint64_t salt_ = 0;
    std::size_t source_ = 0;
    std::string_view subject_;
    const Trail* fields_ = nullptr;
    Tally tally_;
};

} // namespace keepsake::detail
