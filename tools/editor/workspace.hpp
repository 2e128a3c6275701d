#pragma once

#include "level.hpp"
#include "map.hpp"
#include "open_file.hpp"
#include "prefab_palette.hpp"
#include "problem_list.hpp"
#include "view.hpp"

#include <keepsake/inspector.hpp>

#include <optional>

namespace editor {

/// The sizes of the panels, which outlast a file.
struct Layout {
    float left = 270;
    float right = 400;
    float bottom = 140;
    float prefabs = 230;
};

/// What went wrong, for a dialog.
struct Failure {
    std::string title;
    ks::Error error;
};

/// The panels around one world, and the edits that go beyond the inspector's.
class Workspace {
public:
    /// All must outlive it. A running game has no file, and so no history.
    Workspace(ks::Scene& scene, OpenFile* file, PrefabLibrary& library, const std::optional<ks::SchemaFile>& schema,
              bool read_only = false);
    Workspace(const Workspace&) = delete;
    Workspace& operator=(const Workspace&) = delete;

    /// Takes over the view and the selection of one that showed the same world.
    void take_place_of(Workspace& earlier);
    /// Fills the current ImGui child.
    void draw(Layout& layout);

    void rename();
    void go_to_next_problem() { jump_to(problems.next()); }
    [[nodiscard]] bool is_read_only() const { return read_only_; }

    /// Where the pointer is on the map, with no more digits than it has meaning.
    [[nodiscard]] std::optional<Point> pointer() const;
    /// What an arrow key moves the selection by: the view's fine step, or 1 if a position is in whole numbers.
    [[nodiscard]] double nudge_step();

    // In workspace_edits.cpp. Each edit is one step, or changes nothing and sets `failure`.
    /// With `goes_on` it joins the last step, if that was a move of the same.
    void move_selection(Point by, bool goes_on = false);
    void place(const std::string& prefab, Point at);
    /// Without a place, they are where they were copied.
    void paste(std::string_view text, const std::optional<Point>& at);
    void add_parts();
    void select_all();
    /// Nothing on failure.
    std::optional<std::string> copy();

    Level level;
    ks::Inspector inspector;
    ProblemList problems;
    Map map;
    View view;
    PrefabPalette palette;
    /// For the editor to take and show.
    std::optional<Failure> failure;
    std::string news;

private:
    using Edit = std::function<ks::Result<std::string>()>;

    /// `edit` returns the label of the step.
    void step(const char* refusal, const Edit& edit, bool goes_on = false);
    /// Gives new entities their identities, moves them so that their middle is there, and selects them.
    ks::Result<void> settle(std::span<const ks::Entity> made, const std::optional<Point>& at);
    void changed();
    void jump_to(ks::Entity entity);
    void draw_view_panel(ImVec2 size);
    void draw_lower_tabs();
    void draw_right_tabs();

    ks::Scene& scene_;
    ks::History* history_;
    PrefabLibrary& library_;
    std::uint64_t library_revision_;
    bool read_only_;
    ks::Entity last_selected_;
};

} // namespace editor
