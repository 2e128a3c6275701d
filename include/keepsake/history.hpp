#pragma once

/// @file
/// Undo and redo that find the changes for themselves. See docs/undo-and-rewind.md.

#include <keepsake/apply.hpp>
#include <keepsake/fwd.hpp>
#include <keepsake/limits.hpp>
#include <keepsake/result.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace keepsake {

namespace detail {
class HistoryState;
} // namespace detail

/// What a History watches, and how much it keeps.
struct HistoryOptions {
    /// Past this many the oldest steps go. The newest always stays.
    std::size_t max_steps = 100;
    /// The same for History::bytes().
    std::size_t max_bytes = std::size_t{256} << 20;
    /// Only these component types, by name, are undone. Empty means all.
    std::vector<std::string> components = {};
    /// Only the entities for which this is true. Unlike a tracker's, it is asked only once for each entity.
    std::function<bool(Entity)> entities = {};
    /// Whether scene data, resources, the scene's name and its metadata are undone.
    bool scene_data = true;
    /// Bounds on the world that a commit captures or a step restores.
    Limits limits = {};
};

/// How History::commit records a step.
struct StepOptions {
    /// Joins the last step if that has the same label. Set it from the second frame of a drag on.
    bool merge = false;
};

/// Undo and redo for a scene, which must outlive it. It is used on the scene's thread.
/// It holds one copy of the world, and for each step only the fields that changed.
class History {
public:
    /// The scene as it is now counts as saved.
    explicit History(Scene& scene, HistoryOptions options = {});
    History(History&& other) noexcept;
    History& operator=(History&& other) noexcept;
    ~History();

    /// Makes a step of what has changed since the last call, if anything has, and then forgets the steps to redo.
    Result<void> commit(std::string_view label, const StepOptions& options = {});

    /// Takes back the last step. It first commits any pending changes as a step without a label, so none is lost.
    /// ErrorCode::not_found means that there is no such step. On failure the scene is unchanged.
    Result<ApplyReport> undo();
    /// Does the next undone step again, and fails as undo() does. It too commits pending changes first, and if there
    /// are any, nothing is left to redo.
    Result<ApplyReport> redo();
    /// Undoes or redoes until the steps before `position` are done. On failure it stays at the last step that it took.
    Result<ApplyReport> go_to(std::size_t position);

    /// Whether a step is done. It does not look for pending changes.
    [[nodiscard]] bool can_undo() const noexcept { return position() != 0; }
    /// Whether a step is undone. It does not look for pending changes.
    [[nodiscard]] bool can_redo() const noexcept { return position() != size(); }
    /// Of the last step that is done; empty if there is none.
    [[nodiscard]] std::string_view undo_label() const noexcept { return label(position() - 1); }
    /// Of the next step to redo; empty if there is none.
    [[nodiscard]] std::string_view redo_label() const noexcept { return label(position()); }

    /// The number of steps, done and undone.
    [[nodiscard]] std::size_t size() const noexcept;
    /// The steps before this are done, and the rest undone.
    [[nodiscard]] std::size_t position() const noexcept;
    /// The oldest step is 0. Empty if there is no such step. The view lasts until the steps change.
    [[nodiscard]] std::string_view label(std::size_t step) const noexcept;
    /// What the steps take.
    [[nodiscard]] std::size_t bytes() const noexcept;

    /// Marks the last commit as the state that is on disk.
    void mark_saved() noexcept;
    /// Whether commits, undos and redos have left the scene at that mark.
    [[nodiscard]] bool is_saved() const noexcept;
    /// The position of that mark; nothing once no step leads there.
    [[nodiscard]] std::optional<std::size_t> saved_position() const noexcept;

    /// Starts anew from the scene as it is, as after opening another file.
    Result<void> reset();

private:
    std::unique_ptr<detail::HistoryState> state_;
};

} // namespace keepsake
