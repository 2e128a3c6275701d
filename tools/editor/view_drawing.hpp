#pragma once

#include "camera.hpp"
#include "map.hpp"

namespace editor {

/// What a click would place.
struct Ghost {
    std::string name;
    ImU32 colour = 0;
};

struct Highlights {
    /// For each marker, whether it shows as selected, and whether it moves with the selection.
    std::vector<bool> chosen;
    std::vector<bool> carried;
    /// The one of the selection whose name and links are shown.
    std::size_t named = Marker::none;
    std::size_t hovered = Marker::none;
    /// How far the selection is being dragged.
    Point shift = {};
    /// Two corners of the box that is being drawn.
    std::optional<std::pair<Point, Point>> box = {};
    std::optional<std::pair<Ghost, Point>> ghost = {};
    bool names = true;
};

/// Draws into the current ImGui window. The size of the view bounds what is drawn, however many markers there are.
void draw_view(const Map& map, const Camera& camera, const Highlights& highlights);

} // namespace editor
