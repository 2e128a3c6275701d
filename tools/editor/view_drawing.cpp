#include "view_drawing.hpp"

#include "cells.hpp"
#include "grid.hpp"
#include "theme.hpp"

#include <keepsake/text.hpp>

#include <string>

namespace editor {
namespace {

using gui::with_alpha;
namespace colour = gui::colour;

constexpr ImU32 selection_colour = colour::warning;
constexpr std::size_t most_shapes = 400;
constexpr std::size_t most_round_dots = 1500;
constexpr std::size_t most_lines = 200;

class Painter {
public:
    Painter(const Map& map, const Camera& camera, const Highlights& highlights)
        : map_{map}, markers_{map.markers()}, camera_{camera}, shown_{highlights}, low_{camera.corner},
          high_{low_.x + camera.size.x, low_.y + camera.size.y}, cells_{camera} {}

    void paint() {
        out_.PushClipRect(low_, high_, true);
        out_.AddRectFilled(low_, high_, colour::backdrop);
        if (markers_.empty() && !shown_.ghost) {
            constexpr const char* note = "No entity has a position";
            const ImVec2 size = ImGui::CalcTextSize(note);
            out_.AddText({(low_.x + high_.x - size.x) / 2, (low_.y + high_.y - size.y) / 2}, colour::faint, note);
        } else {
            draw_grid(camera_, cells_);
            shapes();
            links();
            const std::vector<std::size_t> dots = draw_dots();
            rings();
            highlight(shown_.named, selection_colour);
            highlight(shown_.hovered != shown_.named ? shown_.hovered : Marker::none, colour::text);
            for (std::size_t i = 0; shown_.names && dots.size() <= most_round_dots && i < dots.size(); ++i) {
                label(dots[i]);
            }
        }
        tools();
        out_.PopClipRect();
    }

private:
    [[nodiscard]] ImVec2 place(std::size_t index) const {
        return camera_.to_screen(shown_.carried[index] ? markers_[index].world + shown_.shift : markers_[index].world);
    }

    /// Pulled in to just outside the view, because software renderers overflow on huge triangles.
    [[nodiscard]] ImVec2 near_view(ImVec2 at) const {
        return {std::clamp(at.x, low_.x - 4, high_.x + 4), std::clamp(at.y, low_.y - 4, high_.y + 4)};
    }

    /// Whether anything was drawn.
    bool shape(std::size_t index, ImU32 fill, ImU32 edge) {
        const Looks& looks = *markers_[index].looks;
        const auto pixels = [&](double length) { return static_cast<float>(std::min(length * camera_.scale, 2e6)); };
        const ImVec2 half{pixels(looks.size.x / 2), pixels(looks.size.y / 2)};
        const float radius = pixels(looks.radius);
        const float extent = std::max({half.x, half.y, radius});
        if (extent < 6 || !camera_.shows(place(index), extent)) {
            return false;
        }
        const ImVec2 at = place(index);
        if (half.x > 0 && half.y > 0) {
            const ImVec2 from = near_view({std::round(at.x - half.x), std::round(at.y - half.y)});
            const ImVec2 to = near_view({std::round(at.x + half.x), std::round(at.y + half.y)});
            out_.AddRectFilled(from, to, fill);
            out_.AddRect(from, to, edge);
        }
        if (radius >= 6 && radius < 2000) {
            out_.AddCircle(at, radius, edge);
        }
        return true;
    }

    void shapes() {
        std::size_t count = 0;
        for (std::size_t index = 0; index < markers_.size() && count < most_shapes; ++index) {
            const Looks& looks = *markers_[index].looks;
            // A backdrop must not tint all that is on it.
            const bool is_backdrop = std::min(looks.size.x, looks.size.y) * camera_.scale > 200;
            count += shape(index, with_alpha(looks.colour, is_backdrop ? 6 : 48),
                           with_alpha(looks.colour, is_backdrop ? 70 : 130))
                         ? 1U
                         : 0U;
        }
    }

    void line(std::size_t from, std::size_t to, ImU32 ink, bool has_head) {
        const ImVec2 start = place(from);
        const ImVec2 end = place(to);
        const float length = std::hypot(end.x - start.x, end.y - start.y);
        if (length < 20 || ++lines_ > most_lines) {
            return;
        }
        const ImVec2 way{(end.x - start.x) / length, (end.y - start.y) / length};
        const auto along = [&](float distance, float aside = 0) {
            return ImVec2{start.x + way.x * distance - way.y * aside, start.y + way.y * distance + way.x * aside};
        };
        // Only the stretch that can be in view.
        const float middle = (low_.x - start.x) * way.x + (low_.y - start.y) * way.y;
        const float span = camera_.size.x + camera_.size.y;
        const float first = std::max(0.0F, middle - span);
        const float last = std::min(length - (has_head ? 14.0F : 0.0F), middle + span);
        if (first < last && camera_.shows(along(first), 2 * span)) {
            out_.AddLine(along(first), along(last), ink, has_head ? 1.5F : 1.0F);
        }
        if (has_head && camera_.shows(end, 20)) {
            out_.AddTriangleFilled(along(length - 7), along(length - 17, 4.5F), along(length - 17, -4.5F), ink);
        }
    }

    void links() {
        const std::size_t chosen = shown_.named;
        if (chosen == Marker::none) {
            return;
        }
        for (const ks::Id id : markers_[chosen].looks->references) {
            if (const std::size_t target = map_.index_of(id); target != Marker::none) {
                line(chosen, target, colour::accent, true);
            }
        }
        for (std::size_t index = 0; index < markers_.size(); ++index) {
            const std::vector<ks::Id>& references = markers_[index].looks->references;
            if (std::ranges::find(references, markers_[chosen].id) != references.end()) {
                line(index, chosen, with_alpha(colour::accent, 120), true);
            } else if (markers_[index].parent == chosen || markers_[chosen].parent == index) {
                line(index, chosen, with_alpha(selection_colour, 110), false);
            }
        }
    }

    /// An instance is a diamond.
    void dot(ImVec2 at, ImU32 ink, bool is_instance) {
        out_.AddCircleFilled(at, is_instance ? 7.5F : 6, colour::backdrop, is_instance ? 4 : 12);
        out_.AddCircleFilled(at, is_instance ? 6 : 4.5F, ink, is_instance ? 4 : 12);
    }

    void rings() {
        Cells own{camera_};
        std::size_t count = 0;
        for (std::size_t index = 0; index < markers_.size(); ++index) {
            const ImVec2 at = shown_.chosen[index] ? place(index) : ImVec2{};
            if (!shown_.chosen[index] || !camera_.shows(at) || !own.take(at)) {
                continue;
            }
            if (++count > most_round_dots) {
                out_.AddRectFilled({at.x - 1, at.y - 1}, {at.x + 1, at.y + 1}, selection_colour);
            } else {
                out_.AddCircle(at, 9, with_alpha(selection_colour, 200), 16, 1.5F);
            }
        }
    }

    /// The box of a selection, and what a click would place.
    void tools() {
        if (shown_.box) {
            const ImVec2 one = near_view(camera_.to_screen(shown_.box->first));
            const ImVec2 other = near_view(camera_.to_screen(shown_.box->second));
            const ImVec2 from{std::min(one.x, other.x), std::min(one.y, other.y)};
            const ImVec2 to{std::max(one.x, other.x), std::max(one.y, other.y)};
            out_.AddRectFilled(from, to, with_alpha(selection_colour, 18));
            out_.AddRect(from, to, with_alpha(selection_colour, 170));
        }
        if (shown_.ghost) {
            const auto& [ghost, point] = *shown_.ghost;
            const ImVec2 at = camera_.to_screen(point);
            dot(at, ghost.colour, true);
            tag(at, colour::accent, ghost.name + "   " + number_text(point.x) + ", " + number_text(point.y));
        }
    }

    /// One to a cell at most. Returns those drawn.
    std::vector<std::size_t> draw_dots() {
        std::vector<std::size_t> dots;
        Cells own{camera_};
        for (std::size_t index = 0; index < markers_.size(); ++index) {
            if (const ImVec2 at = place(index); camera_.shows(at) && own.take(at)) {
                dots.push_back(index);
            }
        }
        for (const std::size_t index : dots) {
            const ImVec2 at = place(index);
            const ImU32 ink = with_alpha(markers_[index].looks->colour, markers_[index].looks->is_active ? 255 : 90);
            if (dots.size() > most_round_dots) {
                out_.AddRectFilled({at.x - 1, at.y - 1}, {at.x + 1, at.y + 1}, ink);
            } else {
                dot(at, ink, markers_[index].looks->is_instance);
                cells_.cover({at.x - 3, at.y - 3}, {at.x + 3, at.y + 3});
            }
        }
        return dots;
    }

    [[nodiscard]] std::string name_of(std::size_t index) const { return ks::printable(markers_[index].entity.name()); }

    void highlight(std::size_t index, ImU32 ink) {
        if (index == Marker::none) {
            return;
        }
        shape(index, with_alpha(ink, 14), ink);
        const ImVec2 at = place(index);
        if (!camera_.shows(at)) {
            return;
        }
        dot(at, markers_[index].looks->colour, markers_[index].looks->is_instance);
        out_.AddCircle(at, 9, ink, 24, 2);
        std::string text = name_of(index);
        text = text.empty() ? "Entity " + std::to_string(static_cast<std::uint64_t>(markers_[index].id)) : text;
        if (index == shown_.named && shown_.shift != Point{}) {
            const Point to = markers_[index].looks->position->point + shown_.shift;
            text += "   " + number_text(to.x) + ", " + number_text(to.y);
        }
        tag(at, ink, text);
    }

    void tag(ImVec2 at, ImU32 ink, const std::string& text) {
        const ImVec2 size = ImGui::CalcTextSize(text.c_str());
        const ImVec2 from{std::floor(std::max(low_.x + 2, std::min(at.x - size.x / 2 - 6, high_.x - size.x - 14))),
                          std::floor(at.y - size.y - 18 > low_.y ? at.y - size.y - 18 : at.y + 14)};
        const ImVec2 to{from.x + size.x + 12, from.y + size.y + 4};
        out_.AddRectFilled(from, to, ink, 4);
        out_.AddText({from.x + 6, from.y + 2}, colour::backdrop, text.c_str());
        cells_.cover(from, to);
    }

    /// On whichever side has room, if any has.
    void label(std::size_t index) {
        const std::string name = name_of(index);
        if (name.empty() || index == shown_.named || index == shown_.hovered) {
            return;
        }
        const ImVec2 at = place(index);
        const ImVec2 size = ImGui::CalcTextSize(name.c_str());
        for (const ImVec2 offset : {ImVec2{-size.x / 2, -size.y - 7}, ImVec2{-size.x / 2, 8}, ImVec2{11, -size.y / 2},
                                    ImVec2{-size.x - 11, -size.y / 2}}) {
            if (text_if_free(cells_, {at.x + offset.x, at.y + offset.y}, with_alpha(colour::text, 185), name)) {
                return;
            }
        }
    }

    const Map& map_;
    const std::vector<Marker>& markers_;
    const Camera& camera_;
    const Highlights& shown_;
    ImVec2 low_;
    ImVec2 high_;
    Cells cells_;
    ImDrawList& out_ = *ImGui::GetWindowDrawList();
    std::size_t lines_ = 0;
};

} // namespace

void draw_view(const Map& map, const Camera& camera, const Highlights& highlights) {
    Painter{map, camera, highlights}.paint();
}

} // namespace editor
