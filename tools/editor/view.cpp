#include "view.hpp"

#include "imgui_input.hpp"
#include "moving.hpp"

#include <iterator>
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

/// A selected entity without a position shows as the markers below it.
std::vector<bool> chosen_markers(const Map& map, std::span<const ks::Entity> selection) {
    std::vector<ks::Entity> groups;
    std::ranges::copy_if(selection, std::back_inserter(groups),
                         [&](ks::Entity entity) { return map.index_of(entity.id()) == Marker::none; });
    std::vector<bool> chosen = carried_markers(map, groups);
    for (const ks::Entity entity : selection) {
        if (const std::size_t index = map.index_of(entity.id()); index != Marker::none) {
            chosen[index] = true;
        }
    }
    return chosen;
}

std::vector<ks::Entity> kept_if(bool keeps, std::span<const ks::Entity> selection) {
    return keeps ? std::vector(selection.begin(), selection.end()) : std::vector<ks::Entity>{};
}

bool lies_between(Point at, Point one, Point other) {
    return at.x >= std::min(one.x, other.x) && at.x <= std::max(one.x, other.x) && at.y >= std::min(one.y, other.y) &&
           at.y <= std::max(one.y, other.y);
}

} // namespace

View::Outcome View::draw(const Map& map, std::span<const ks::Entity> selection, const std::optional<Ghost>& ghost) {
    const ImVec2 room = ImGui::GetContentRegionAvail();
    camera_.corner = ImGui::GetCursorScreenPos();
    camera_.size = {std::max(room.x, 1.0F), std::max(room.y, 1.0F)};
    ImGui::InvisibleButton("view", camera_.size,
                           ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight |
                               ImGuiButtonFlags_MouseButtonMiddle);
    grant_wish(map, selection);
    pointer_ = ImGui::IsItemHovered() ? std::optional{camera_.to_world(ImGui::GetMousePos())} : std::nullopt;
    Highlights shown{.chosen = chosen_markers(map, selection),
                     .carried = carried_markers(map, selection),
                     .named = selection.empty() ? Marker::none : map.index_of(selection.back().id()),
                     .names = shows_names_};
    const bool is_pressed = ImGui::IsItemActivated() && ImGui::IsMouseClicked(ImGuiMouseButton_Left);

    Outcome outcome;
    if (ghost && pointer_) {
        const double step = ImGui::GetIO().KeyCtrl ? grid_step() : fine_step();
        shown.ghost = {*ghost, {round_to(pointer_->x, step), round_to(pointer_->y, step)}};
        outcome.placed = is_pressed ? std::optional{shown.ghost->second} : std::nullopt;
    } else if (is_pressed) {
        start_press(map, selection, shown, outcome);
    } else if (pointer_ && !press_) {
        const Hits hits = hits_at(map, camera_, ImGui::GetMousePos());
        shown.hovered = hits.dots.empty() ? Marker::none : hits.dots.front();
    }
    if (press_ && gui::is_pressed(SDLK_ESCAPE, true)) {
        press_.reset();
    }
    if (press_ && !is_pressed) {
        follow_press(map, selection, shown, outcome);
    }
    pan_and_zoom();
    draw_view(map, camera_, shown);
    return outcome;
}

void View::start_press(const Map& map, std::span<const ks::Entity> selection, const Highlights& shown,
                       Outcome& outcome) {
    const std::vector<Marker>& markers = map.markers();
    const ImGuiIO& io = ImGui::GetIO();
    const Hits hits = hits_at(map, camera_, io.MousePos);
    press_ = Press{.from = camera_.to_world(io.MousePos), .adds = io.KeyShift || io.KeyCtrl || io.KeySuper};
    // A box is dragged only once it is selected, so that a backdrop does not get in the way of selecting.
    const std::vector<std::size_t>& under = hits.dots.empty() ? hits.boxes : hits.dots;
    const auto current = std::ranges::find_if(under, [&](std::size_t index) { return shown.chosen[index]; });
    if (current != under.end()) {
        const bool goes_on = !press_->adds && selection.size() == 1 && *current == shown.named;
        press_->held = markers[*current].id;
        press_->clicked = markers[!goes_on ? *current : current + 1 != under.end() ? current[1] : under.front()].id;
    } else if (!hits.dots.empty()) {
        press_->held = markers[under.front()].id;
        press_->clicked = press_->adds ? ks::no_id : press_->held;
        outcome.selected = kept_if(press_->adds, selection);
        outcome.selected->push_back(markers[under.front()].entity);
    } else if (!under.empty()) {
        press_->clicked = markers[under.front()].id;
    }
    const std::size_t held = map.index_of(press_->held);
    press_->takes_fractions = held != Marker::none && map.takes_fractions(*markers[held].looks->position);
}

void View::follow_press(const Map& map, std::span<const ks::Entity> selection, Highlights& shown, Outcome& outcome) {
    const std::vector<Marker>& markers = map.markers();
    press_->is_drag = press_->is_drag || ImGui::IsMouseDragging(ImGuiMouseButton_Left, least_drag);
    Outcome on_release;
    if (!press_->is_drag) {
        std::vector<ks::Entity>& next = on_release.selected.emplace(kept_if(press_->adds, selection));
        if (const std::size_t clicked = map.index_of(press_->clicked);
            clicked != Marker::none && std::erase(next, markers[clicked].entity) == 0) {
            next.push_back(markers[clicked].entity);
        }
    } else if (press_->held == ks::no_id) {
        shown.box = {press_->from, camera_.to_world(ImGui::GetMousePos())};
        on_release.selected = kept_if(press_->adds, selection);
        for (std::size_t index = 0; index < markers.size(); ++index) {
            const bool is_inside = lies_between(markers[index].world, shown.box->first, shown.box->second);
            shown.chosen[index] = is_inside || (press_->adds && shown.chosen[index]);
            if (is_inside) {
                on_release.selected->push_back(markers[index].entity);
            }
        }
        shown.named = Marker::none;
    } else if (const std::size_t held = map.index_of(press_->held); held != Marker::none) {
        shown.named = held;
        shown.shift = dragged_to(markers[held]) - markers[held].looks->position->point;
        on_release.moved = shown.shift;
    }
    if (!ImGui::IsMouseDown(ImGuiMouseButton_Left)) {
        outcome = std::move(on_release);
        press_.reset();
    }
}

double View::fine_step() const {
    return std::min(1.0, std::pow(10, std::floor(std::log10(1 / camera_.scale))));
}

Point View::dragged_to(const Marker& marker) const {
    const ImGuiIO& io = ImGui::GetIO();
    Point by = camera_.to_world(io.MousePos) - press_->from;
    if (io.KeyShift) {
        (std::abs(by.x) < std::abs(by.y) ? by.x : by.y) = 0;
    }
    const double step = std::max(io.KeyCtrl ? grid_step() : fine_step(), press_->takes_fractions ? 0.0 : 1.0);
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
    if (ImGui::IsItemActive() && !ImGui::IsMouseDown(ImGuiMouseButton_Left)) {
        camera_.centre = camera_.centre - camera_.distance(io.MouseDelta);
        ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeAll);
    }
    if (ImGui::IsItemHovered() && io.MouseWheel != 0) {
        const Point fixed = camera_.to_world(io.MousePos);
        camera_.set_scale(camera_.scale * std::pow(1.2, io.MouseWheel));
        camera_.centre = camera_.centre + (fixed - camera_.to_world(io.MousePos));
    }
}

void View::grant_wish(const Map& map, std::span<const ks::Entity> selection) {
    const Wish wish = std::exchange(wish_, Wish::nothing);
    if (wish == Wish::first_sight && !map.markers().empty()) {
        // Games that have a z mostly have y point up, and the others count from the top of the screen.
        camera_.y_up = map.markers().front().looks->position->has_z;
    }
    if (wish == Wish::selection) {
        camera_.centre = middle_of(map, selection).value_or(camera_.centre);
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
