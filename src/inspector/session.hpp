#pragma once

#include "inspector/field_type.hpp"
#include "inspector/pause.hpp"
#include "inspector/typing.hpp"

#include <keepsake/detail/inspector_host.hpp>
#include <keepsake/inspector.hpp>
#include <keepsake/scene.hpp>

#include <functional>
#include <span>
#include <unordered_set>
#include <vector>

namespace keepsake::detail::panels {

enum class Panel : std::uint8_t { entities, properties, scene_data, history, timeline, slots };

struct Edit {
    /// Of its step in the history.
    std::string label;
    /// It goes on with the last step, as in a drag.
    bool merges = false;
    /// Entities may come, go or move.
    bool reshapes = false;
    /// The commit waits for finish_step(), because more is to come and each would cost too much.
    bool stays_open = false;
};

/// What the panels share, and the one way in which they change the scene.
class Session {
public:
    using Action = std::function<void()>;

    Session(Scene& inspected, InspectorOptions given);

    /// Panels act only after they are drawn, so that nothing changes beneath them, not even by the host's callbacks.
    void later(Action action);
    void run_waiting();
    /// Makes a taker act later, for the panel that is being drawn now.
    [[nodiscard]] Typing::Taker deferred(Typing::Taker taker);
    void finish_typing();

    /// Runs `change`, which on failure must have changed nothing, as a step. False if it was refused.
    bool edit(const Edit& what, const std::function<Result<void>()>& change);
    [[nodiscard]] bool has_open_step() const { return open_step_.has_value(); }
    void finish_step();
    /// What it changed is left to whoever commits next.
    void drop_step() { open_step_.reset(); }
    /// Moves in the history.
    void travel(const std::function<Result<ApplyReport>(History&)>& move);
    /// Clears the messages, or sets the error. Returns whether it went well.
    bool report(const Result<void>& result);
    /// Keeps the first warning that is news to the user.
    void note(const std::vector<Warning>& warnings);

    [[nodiscard]] Entity selected() const { return scene.find(selection); }
    void select(Entity entity, bool reveal) { select({&entity, 1}, reveal); }
    /// The last of them is the one whose properties are shown.
    void select(std::span<const Entity> entities, bool reveal);
    [[nodiscard]] bool is_selected(Id id) const { return selected_set_.contains(id); }
    /// Those that are alive, in the order of their selection.
    [[nodiscard]] std::vector<Entity> selected_entities() const;
    [[nodiscard]] std::vector<Id> selected_ids() const;
    /// What a command on that entity is meant for: the selection if it is a part of that, and else it alone.
    [[nodiscard]] std::vector<Id> with_selection(Id id) const;
    /// An entity that an action was meant for.
    [[nodiscard]] Result<Entity> entity(Id id) const;

    Scene& scene;
    const InspectorOptions options;
    const KnownTypes types;
    Typing typing;
    InspectorHost* host = &plain_host_;

    /// The last of the selected entities.
    Id selection = no_id;
    bool wants_reveal = false;
    std::optional<Pause> pause;
    /// These count changes, for what the panels cache.
    std::uint64_t revision = 0;
    std::uint64_t shape_revision = 0;

    /// The one that is being drawn, or that an action came from.
    Panel panel = Panel::entities;
    std::optional<Error> error;
    std::string notice;
    std::vector<Warning> audit;
    std::optional<int> audited_frame;
    Panel message_panel = Panel::entities;

private:
    void changed(bool reshapes);

    InspectorHost plain_host_;
    std::vector<Id> selected_list_;
    std::unordered_set<Id> selected_set_;
    std::vector<std::pair<Panel, Action>> waiting_;
    std::optional<Edit> open_step_;
};

/// Its name, safe to show, or else its id.
[[nodiscard]] std::string entity_title(Entity entity);
[[nodiscard]] std::string id_text(Id id);

} // namespace keepsake::detail::panels
