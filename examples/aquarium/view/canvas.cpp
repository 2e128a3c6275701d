#include "canvas.hpp"

#include "imgui_versions.hpp"

#include <algorithm>
#include <array>

namespace aquarium {

Colour mix(Colour from, Colour to, float share) {
    const float part = std::clamp(share, 0.0F, 1.0F);
    const auto channel = [part](float a, float b) {
        return static_cast<std::uint8_t>(std::lround(a + (b - a) * part));
    };
    return {channel(from.r, to.r), channel(from.g, to.g), channel(from.b, to.b)};
}

float scatter(int seed, int salt) {
    std::uint32_t bits = static_cast<std::uint32_t>(seed) * 2654435761U + static_cast<std::uint32_t>(salt) * 40503U;
    for (int round = 0; round < 2; ++round) {
        bits = (bits ^ bits >> 15) * 2246822519U + 1;
    }
    return static_cast<float>(bits >> 8) / (1 << 24);
}

Vec2 polar(float angle, float length) {
    return {std::cos(angle) * length, std::sin(angle) * length};
}

Canvas::Canvas(SDL_Renderer* renderer, float left, float zoom, bool smooth)
    : renderer_{renderer}, left_{left}, zoom_{zoom}, smooth_{smooth}, list_{ImGui::GetDrawListSharedData()} {}

void Canvas::place(Vec2 origin, float scale, float facing, float tilt) {
    const Vec2 turn = polar(tilt, scale);
    origin_ = origin;
    scale_ = scale;
    across_ = {turn.x * facing, turn.y};
    down_ = {-turn.y * facing, turn.x};
}

void Canvas::polygon(std::span<const Vec2> corners, Ink ink) {
    trace(corners);
    // ImGui smooths the outside only of what runs clockwise.
    float area = 0;
    ImVec2 last = path_.back();
    for (const ImVec2 next : path_) {
        area += (last.x - next.x) * (last.y + next.y);
        last = next;
    }
    if (area < 0) {
        std::ranges::reverse(path_);
    }
    list_.AddConvexPolyFilled(path_.data(), static_cast<int>(path_.size()), IM_COL32_WHITE);
    paint(ink);
}

void Canvas::ellipse(Vec2 centre, Vec2 radii, Ink ink, float angle) {
    std::array<Vec2, 40> corners;
    const float pixels = std::max(radii.x, radii.y) * scale_ * zoom_;
    const auto sides = static_cast<std::size_t>(std::min(6 + 3 * std::sqrt(pixels), 40.0F));
    const Vec2 turn = polar(angle, 1);
    for (std::size_t side = 0; side < sides; ++side) {
        const Vec2 unit = polar(2 * pi * static_cast<float>(side) / static_cast<float>(sides), 1);
        corners[side] = centre + turn * (unit.x * radii.x) + Vec2{-turn.y, turn.x} * (unit.y * radii.y);
    }
    polygon({corners.data(), sides}, ink);
}

void Canvas::slice(Vec2 radii, float from, float to, Ink ink) {
    std::array<Vec2, 8> corners;
    for (std::size_t step = 0; step < 4; ++step) {
        const float x = from + (to - from) * static_cast<float>(step) / 3;
        const float y = radii.y * std::sqrt(std::max(0.0F, 1 - x * x / (radii.x * radii.x)));
        corners[step] = {x, -y};
        corners[7 - step] = {x, y};
    }
    polygon(corners, ink);
}

void Canvas::ring(Vec2 centre, float radius, float width, Ink ink) {
    trace({});
    list_.AddCircle(to_screen(centre), radius * scale_ * zoom_, IM_COL32_WHITE, 0, width * scale_ * zoom_);
    paint(ink);
}

void Canvas::line(std::span<const Vec2> points, float width, Ink ink) {
    trace(points);
    gui::add_polyline(list_, path_, IM_COL32_WHITE, width * scale_ * zoom_);
    paint(ink);
}

void Canvas::land(std::span<const Vec2> curve, float bottom, Ink ink) {
    trace(curve);
    // Smooth edges would leave seams between the columns.
    list_.Flags = ImDrawListFlags_None;
    const float foot = to_screen({0, bottom}).y;
    for (std::size_t next = 1; next < path_.size(); ++next) {
        const ImVec2 a = path_[next - 1];
        const ImVec2 b = path_[next];
        list_.AddQuadFilled(a, b, {b.x, foot}, {a.x, foot}, IM_COL32_WHITE);
    }
    paint(ink);
    if (smooth_) {
        line(curve, 1.5F, ink.top);
    }
}

ImVec2 Canvas::to_screen(Vec2 point) const {
    return {(origin_.x + across_.x * point.x + down_.x * point.y - left_) * zoom_,
            (origin_.y + across_.y * point.x + down_.y * point.y) * zoom_};
}

void Canvas::trace(std::span<const Vec2> points) {
    list_._ResetForNewFrame();
    list_.Flags = smooth_ ? ImDrawListFlags_AntiAliasedFill | ImDrawListFlags_AntiAliasedLines : ImDrawListFlags_None;
    path_.clear();
    for (const Vec2 point : points) {
        path_.push_back(to_screen(point));
    }
}

void Canvas::paint(Ink ink) {
    if (list_.VtxBuffer.empty()) {
        return;
    }
    const auto height = [](const ImDrawVert& vertex) { return vertex.pos.y; };
    const auto [highest, lowest] = std::ranges::minmax(list_.VtxBuffer, {}, height);
    const auto alpha = static_cast<ImU32>(std::clamp(ink.alpha, 0.0F, 1.0F) * 255);
    for (ImDrawVert& vertex : list_.VtxBuffer) {
        const Colour colour =
            mix(ink.top, ink.bottom, (vertex.pos.y - highest.pos.y) / (lowest.pos.y - highest.pos.y + 1));
        vertex.col = IM_COL32(colour.r, colour.g, colour.b, (vertex.col & IM_COL32_A_MASK) != 0 ? alpha : 0);
    }
    const bool blends = list_.Flags != ImDrawListFlags_None || alpha < 255;
    SDL_SetRenderDrawBlendMode(renderer_, blends ? SDL_BLENDMODE_BLEND : SDL_BLENDMODE_NONE);
    const ImDrawVert& first = list_.VtxBuffer[0];
    SDL_RenderGeometryRaw(renderer_, nullptr, &first.pos.x, sizeof first,
                          reinterpret_cast<const SDL_Color*>(&first.col), sizeof first, nullptr, 0,
                          list_.VtxBuffer.Size, list_.IdxBuffer.Data, list_.IdxBuffer.Size, sizeof(ImDrawIdx));
}

} // namespace aquarium
