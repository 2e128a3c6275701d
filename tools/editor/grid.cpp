#include "grid.hpp"

#include "theme.hpp"

#include <array>
#include <cstdio>

namespace editor {

std::string number_text(double number) {
    std::array<char, 32> text{};
    std::snprintf(text.data(), text.size(), "%.10g", number + 0.0);
    return text.data();
}

bool text_if_free(Cells& cells, ImVec2 at, ImU32 ink, const std::string& text) {
    const ImVec2 size = ImGui::CalcTextSize(text.c_str());
    const bool is_free = cells.take({at.x - 2, at.y}, {at.x + size.x + 2, at.y + size.y - 2});
    if (is_free) {
        ImGui::GetWindowDrawList()->AddText(at, ink, text.c_str());
    }
    return is_free;
}

void draw_grid(const Camera& camera, Cells& cells) {
    ImDrawList& out = *ImGui::GetWindowDrawList();
    const ImVec2 low = camera.corner;
    const ImVec2 high{low.x + camera.size.x, low.y + camera.size.y};
    const double step = camera.grid_step();
    const Point one = camera.to_world(low);
    const Point other = camera.to_world(high);
    const auto each_line = [&](double from, double to, auto draw) {
        const double first = std::ceil(std::min(from, to) / step);
        for (int count = 0; count < 200 && (first + count) * step <= std::max(from, to); ++count) {
            const double value = (first + count) * step;
            draw(value, value == 0 ? IM_COL32(58, 67, 83, 255) : IM_COL32(29, 34, 43, 255));
        }
    };
    const ImU32 ink = gui::with_alpha(gui::colour::faint, 130);
    const float line = ImGui::GetTextLineHeight();
    each_line(one.x, other.x, [&](double x, ImU32 shade) {
        const float at = std::floor(camera.to_screen({x, 0}).x);
        out.AddRectFilled({at, low.y}, {at + 1, high.y}, shade);
        text_if_free(cells, {at + 4, high.y - line - 4}, ink, number_text(x));
    });
    each_line(one.y, other.y, [&](double y, ImU32 shade) {
        const float at = std::floor(camera.to_screen({0, y}).y);
        out.AddRectFilled({low.x, at}, {high.x, at + 1}, shade);
        text_if_free(cells, {low.x + 5, at + 2}, ink, number_text(y));
    });
}

} // namespace editor
