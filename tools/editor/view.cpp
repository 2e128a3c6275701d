#include "view.hpp"

#include "imgui_input.hpp"
#include "view_drawing.hpp"

#include <utility>

namespace editor {
namespace {

constexpr float reach = 9;
constexpr float least_drag = 3;

struct Hits {
    /// Nearest first.
    std::vector<std::size_t> dots;
    /// Smallest first.
    std::vector<std::size_t> boxes;
};

Hits hits_at(const Map& map, const Camera& camera, ImVec2 mouse) {
    const Point place = camera.to_world(mouse);
    const double near = reach / camera.scale;
    std::vector<std::pair<double, std::size_t>> dots;
    std::vector<std::pair<double, std::size_t>> boxes;
    for (std::size_t index = 0; index < map.markers().size(); ++index) {
        const Marker& marker = map.markers()[index];
        const Point off = marker.world - place;
        const Point size = marker.looks->size;
        if (const double square = off.x * off.x + off.y * off.y; square <= near * near) {
            dots.emplace_back(square, index);
        } else if (std::abs(off.x) * 2 < size.x && std::abs(off.y) * 2 < size.y) {
            boxes.emplace_back(size.x * size.y, index);
        }
    }
    const auto in_order = [](std::vector<std::pair<double, std::size_t>>& found) {
        std::ranges::sort(found);
        std::vector<std::size_t> indices;
        indices.reserve(found.size());
        for (const auto& [rank, index] : found) {
            indices.push_back(index);
        }
        return indices;
    };
    return {in_order(dots), in_order(boxes)};
}

/// So that a dragged value has no more digits than it needs: 0.3, not 0.30000000000000004.
double round_to(double value, double step) {
    return step < 1 ? std::round(value / step) / std::round(1 / step) : std::round(value / step) * step;
}

} // namespace

View::Outcome View::draw(const Map& map, ks::Entity selected_entity) {
    const ImVec2 room = ImGui::GetContentRegionAvail();
    camera_.corner = ImGui::GetCursorScreenPos();
    camera_.size = {std::max(room.x, 1.0F), std::max(room.y, 1.0F)};
    ImGui::InvisibleButton("view", camera_.size,
                           ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight |
                               ImGuiButtonFlags_MouseButtonMiddle);
    const std::vector<Marker>& markers = map.markers();
    Highlights shown{.selected = map.index_of(selected_entity.id()), .names = shows_names_};
    grant_wish(map, shown.selected);

    Outcome outcome;
    const ImVec2 mouse = ImGui::GetMousePos();
    const Hits hits = ImGui::IsItemHovered() && !press_ ? hits_at(map, camera_, mouse) : Hits{};
    shown.hovered = hits.dots.empty() ? Marker::none : hits.dots.front();
    if (ImGui::IsItemActivated() && ImGui::IsMouseClicked(ImGuiMouseButton_Left)) {
        // A box is dragged only once it is selected, so that a backdrop does not get in the way of panning.
        const std::vector<std::size_t>& under = hits.dots.empty() ? hits.boxes : hits.dots;
        const auto current = std::ranges::find(under, shown.selected);
        press_ = Press{camera_.to_world(mouse)};
        if (current != under.end()) {
            press_->held = markers[*current].id;
            press_->clicked = markers[current + 1 != under.end() ? current[1] : under.front()].id;
        } else if (!under.empty()) {
            press_->clicked = markers[under.front()].id;
            if (!hits.dots.empty()) {
                press_->held = press_->clicked;
                outcome.picked = markers[under.front()].entity;
            }
        }
        const std::size_t held = map.index_of(press_->held);
        press_->takes_fractions = held != Marker::none && map.takes_fractions(*markers[held].looks->position);
    }
    if (press_ && gui::is_pressed(SDLK_ESCAPE, true)) {
        press_.reset();
    }
    if (press_) {
        press_->is_drag = press_->is_drag || ImGui::IsMouseDragging(ImGuiMouseButton_Left, least_drag);
        const std::size_t held = press_->is_drag ? map.index_of(press_->held) : Marker::none;
        const bool is_over = !ImGui::IsMouseDown(ImGuiMouseButton_Left);
        if (held != Marker::none) {
            const Position& position = *markers[held].looks->position;
            const Point to = dragged_to(markers[held]);
            shown.selected = held;
            shown.shift = to - position.point;
            outcome.moved = is_over ? std::optional{Move{markers[held].entity, position, to}} : std::nullopt;
        } else if (is_over && !press_->is_drag) {
            const std::size_t clicked = map.index_of(press_->clicked);
            outcome.picked = clicked != Marker::none ? markers[clicked].entity : ks::Entity{};
        }
        if (is_over) {
            press_.reset();
        }
    }
    pan_and_zoom();
    draw_view(map, camera_, shown);
    return outcome;
}

Point View::dragged_to(const Marker& marker) const {
    const ImGuiIO& io = ImGui::GetIO();
    Point by = camera_.to_world(io.MousePos) - press_->from;
    if (io.KeyShift) {
        (std::abs(by.x) < std::abs(by.y) ? by.x : by.y) = 0;
    }
    const double pixel = std::min(1.0, std::pow(10, std::floor(std::log10(1 / camera_.scale))));
    const double step = std::max(io.KeyCtrl ? camera_.grid_step() : pixel, press_->takes_fractions ? 0.0 : 1.0);
    const Point from = marker.looks->position->point;
    // The grid is the world's, and a child's position is not.
    const Point origin = io.KeyCtrl ? marker.world - from : Point{};
    const auto along = [&](double start, double offset, double distance) {
        if (std::abs(distance) * camera_.scale < 0.5) {
            return start;
        }
        const double end = round_to(start + offset + distance, step) - offset;
        return round_to(end, press_->takes_fractions ? 1e-6 : 1);
    };
    return {along(from.x, origin.x, by.x), along(from.y, origin.y, by.y)};
}

void View::pan_and_zoom() {
    const ImGuiIO& io = ImGui::GetIO();
    const bool pans = press_ ? press_->is_drag && press_->held == ks::no_id
                             : ImGui::IsItemActive() && !ImGui::IsMouseDown(ImGuiMouseButton_Left);
    if (pans) {
        camera_.centre = camera_.centre - camera_.distance(io.MouseDelta);
        ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeAll);
    }
    if (ImGui::IsItemHovered() && io.MouseWheel != 0) {
        const Point fixed = camera_.to_world(io.MousePos);
        camera_.set_scale(camera_.scale * std::pow(1.2, io.MouseWheel));
        camera_.centre = camera_.centre + (fixed - camera_.to_world(io.MousePos));
    }
}

void View::grant_wish(const Map& map, std::size_t selected) {
    const Wish wish = std::exchange(wish_, Wish::nothing);
    if (wish == Wish::first_sight && !map.markers().empty()) {
        // Games that have a z mostly have y point up, and the others count from the top of the screen.
        camera_.y_up = map.markers().front().looks->position->has_z;
    }
    if (wish == Wish::selection && selected != Marker::none) {
        camera_.centre = map.markers()[selected].world;
    } else if ((wish == Wish::all || wish == Wish::first_sight) && !map.markers().empty()) {
        fit(map);
    }
}

void View::fit(const Map& map) {
    Point low = map.markers().front().world;
    Point high = low;
    for (const Marker& marker : map.markers()) {
        const Looks& looks = *marker.looks;
        const Point half{std::max(looks.size.x / 2, looks.radius), std::max(looks.size.y / 2, looks.radius)};
        low = {std::min(low.x, marker.world.x - half.x), std::min(low.y, marker.world.y - half.y)};
        high = {std::max(high.x, marker.world.x + half.x), std::max(high.y, marker.world.y + half.y)};
    }
    camera_.centre = {(low.x + high.x) / 2, (low.y + high.y) / 2};
    const double units_to_a_pixel = std::max((high.x - low.x) / camera_.size.x, (high.y - low.y) / camera_.size.y);
    camera_.set_scale(units_to_a_pixel > 0 ? 0.84 / units_to_a_pixel : 1);
}

} // namespace editor
