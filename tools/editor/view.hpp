#pragma once

#include "camera.hpp"
#include "map.hpp"
#include "view_drawing.hpp"

#include <optional>
#include <span>

namespace editor {

/// The 2D view: it pans and zooms by itself, and reports what was selected, dragged or placed.
class View {
public:
    struct Outcome {
        std::optional<std::vector<ks::Entity>> selected;
        /// How far the selection goes, at the end of a drag.
        std::optional<Point> moved;
        std::optional<Point> placed;
    };

    /// Fills the current ImGui child. With a ghost, a click places it and selects nothing.
    Outcome draw(const Map& map, std::span<const ks::Entity> selection, const std::optional<Ghost>& ghost = {});

    void frame_all() { wish_ = Wish::all; }
    void centre_on_selection() { wish_ = Wish::selection; }
    [[nodiscard]] bool dragging() const { return press_ && press_->is_drag && press_->held != ks::no_id; }
    /// Where the pointer was in the last frame, if that was over the view.
    [[nodiscard]] const std::optional<Point>& pointer() const { return pointer_; }
    /// A power of ten, at most 1, that is about a pixel or less.
    [[nodiscard]] double fine_step() const;
    [[nodiscard]] double grid_step() const { return camera_.grid_step(); }

    [[nodiscard]] bool& y_up() { return camera_.y_up; }
    [[nodiscard]] bool& shows_names() { return shows_names_; }

private:
    enum class Wish : std::uint8_t { nothing, first_sight, all, selection };

    /// The left button, from down to up.
    struct Press {
        Point from;
        /// What a drag takes the selection by; with none it draws a box.
        ks::Id held = ks::no_id;
        /// What to select if it turns out to be a click.
        ks::Id clicked = ks::no_id;
        /// Shift or Ctrl was down, so the selection grows.
        bool adds = false;
        bool takes_fractions = false;
        bool is_drag = false;
    };

    void start_press(const Map& map, std::span<const ks::Entity> selection, const Highlights& shown, Outcome& outcome);
    void follow_press(const Map& map, std::span<const ks::Entity> selection, Highlights& shown, Outcome& outcome);
    void grant_wish(const Map& map, std::span<const ks::Entity> selection);
    void fit(const Map& map);
    void pan_and_zoom();
    [[nodiscard]] Point dragged_to(const Marker& marker) const;

    Camera camera_;
    Wish wish_ = Wish::first_sight;
    std::optional<Press> press_;
    std::optional<Point> pointer_;
    bool shows_names_ = true;
};

} // namespace editor
