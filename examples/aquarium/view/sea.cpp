#include "sea.hpp"

#include "figures.hpp"
#include "imgui_versions.hpp"

#include <algorithm>
#include <string>

namespace aquarium {
namespace {

constexpr int water_width = 1280;
constexpr int water_height = 720;

float zoom() {
    return std::max(ImGui::GetIO().DisplaySize.y, 1.0F) / tank.y;
}

float view_width() {
    return std::min(ImGui::GetIO().DisplaySize.x / zoom(), 2 * tank.x);
}

Colour water_at(float y) {
    constexpr Colour middle{16, 112, 166};
    return y < 300 ? mix({52, 182, 212}, middle, y / 300) : mix(middle, {9, 52, 104}, (y - 300) / 380);
}

/// The gradient and the light rays, worked out once: blending that much in each frame is too slow in software.
ks::Thumbnail paint_water() {
    std::vector<float> rays(water_width);
    for (std::size_t x = 0; x < rays.size(); ++x) {
        const float turn = 2 * pi * static_cast<float>(x) / water_width;
        const float wave = 0.5F * std::sin(4 * turn) + 0.3F * std::sin(9 * turn + 1) + 0.2F * std::sin(19 * turn + 2);
        rays[x] = wave > -0.2F ? (wave + 0.2F) * (wave + 0.2F) : 0;
    }
    ks::Thumbnail image{water_width, water_height, ks::Bytes(std::size_t{4} * water_width * water_height)};
    std::byte* pixel = image.pixels.data();
    for (std::size_t y = 0; y < water_height; ++y) {
        const Colour water = water_at(static_cast<float>(y));
        const float light = 0.3F * std::pow(1 - static_cast<float>(y) / water_height, 1.6F);
        for (std::size_t x = 0; x < water_width; ++x) {
            const float share = light * rays[(x + y / 3) % water_width];
            *pixel++ = static_cast<std::byte>(water.r + static_cast<int>(share * static_cast<float>(220 - water.r)));
            *pixel++ = static_cast<std::byte>(water.g + static_cast<int>(share * static_cast<float>(255 - water.g)));
            *pixel++ = static_cast<std::byte>(water.b + static_cast<int>(share * static_cast<float>(250 - water.b)));
            *pixel++ = std::byte{255};
        }
    }
    return image;
}

/// Sampled at fixed places, so that it does not shimmer as the camera moves.
template <class Height>
std::vector<Vec2> curve(float left, Height height) {
    std::vector<Vec2> points;
    for (int step = static_cast<int>(std::floor(left / 20)); points.empty() || points.back().x < left + view_width();
         ++step) {
        const auto x = static_cast<float>(step * 20);
        points.push_back({x, height(x)});
    }
    return points;
}

void draw_ground(Canvas& canvas, float left, float time) {
    for (const float near : {0.25F, 0.55F}) {
        const auto ridge = [near](float x) {
            return 400 + 300 * near + 48 * std::sin(x / 170 + near * 20) + 20 * std::sin(x / 61) + 6 * std::sin(x / 23);
        };
        canvas.place({left * (1 - near), 0});
        canvas.land(curve(left * near, ridge), 680, mix(water_at(470), abyss, near * 0.7F));
    }
    canvas.place({});
    const auto wave = [time](float x) { return 12 + 4 * std::sin(x / 60 + time * 1.5F) + 3 * std::sin(x / 37 - time); };
    canvas.land(curve(left, wave), 0, Colour{150, 226, 240});
    canvas.land(curve(left, sea_floor), tank.y, Colour{196, 190, 152});
    canvas.land(curve(left, [](float x) { return sea_floor(x) + 22 + 6 * std::sin(x / 70); }), tank.y,
                Colour{172, 172, 142});
    canvas.land(curve(left, [](float x) { return sea_floor(x) + 52 + 9 * std::sin(x / 110 + 2); }), tank.y,
                Colour{146, 154, 134});
    for (int pebble = static_cast<int>(left / 16); static_cast<float>(pebble * 16) < left + view_width(); ++pebble) {
        const auto x = static_cast<float>(pebble * 16);
        canvas.ellipse({x, sea_floor(x) + 8 + 80 * scatter(pebble)}, Vec2{1.6F, 1} * (1 + 2 * scatter(pebble, 1)),
                       mix({112, 126, 120}, {222, 214, 180}, scatter(pebble, 2)));
    }
}

void draw_bubbles(Canvas& canvas, float left, float time) {
    for (int bubble = 0; bubble < 110; ++bubble) {
        const float rise = std::fmod(time * (0.05F + 0.06F * scatter(bubble)) + scatter(bubble, 1), 1.0F);
        const float x = tank.x * (static_cast<float>(bubble % 11) + scatter(bubble % 11, 2)) / 11 +
                        (6 + 22 * rise) * std::sin(time * 1.5F + static_cast<float>(bubble));
        if (x > left - 10 && x < left + view_width() + 10) {
            draw_bubble(canvas, {x, sea_floor(x) * (1 - rise)}, 2 + 5 * scatter(bubble, 3) * (0.5F + rise), 0.8F);
        }
    }
}

template <class Component>
Component or_default(ks::Entity entity) {
    const Component* component = entity.try_get<Component>();
    return component != nullptr ? *component : Component{};
}

Colour lamp_of(ks::Entity bearer) {
    const std::vector<ks::Entity> parts = bearer.children();
    return parts.empty() ? Colour{} : or_default<Paint>(parts.front()).body;
}

} // namespace

Sea::Sea(gui::Window& window, bool still)
    : window_{window}, water_{window.make_texture(paint_water()), gui::Window::free_texture} {
    SDL_RendererInfo info{};
    SDL_GetRendererInfo(window.renderer(), &info);
    smooth_ = still || (info.flags & SDL_RENDERER_SOFTWARE) == 0;
    SDL_SetTextureBlendMode(static_cast<SDL_Texture*>(water_.get()), SDL_BLENDMODE_NONE);
}

void Sea::follow(ks::Scene& scene, ks::Entity target, float share, float covered) {
    const float hidden = covered / zoom();
    if (count<Camera>(scene) == 0) {
        scene.create("Camera").add<Camera>();
    }
    for (auto [entity, camera] : scene.with<Camera>()) {
        if (target.try_get<Transform>() != nullptr) {
            camera.x +=
                (std::min(place_of(target).x + hidden / 2, tank.x - view_width() / 2 + hidden) - camera.x) * share;
        }
        left_ = std::max(camera.x - view_width() / 2, 0.0F);
    }
}

void Sea::draw_water(float shift) {
    const ImVec2 size = ImGui::GetIO().DisplaySize;
    SDL_Rect tile{0, 0, static_cast<int>(water_width * zoom()), static_cast<int>(size.y)};
    for (tile.x = -static_cast<int>(std::fmod(shift, float{water_width}) * zoom()); tile.x < static_cast<int>(size.x);
         tile.x += tile.w) {
        SDL_RenderCopy(window_.renderer(), static_cast<SDL_Texture*>(water_.get()), nullptr, &tile);
    }
}

void Sea::draw(const ks::Scene& scene, float ticks_ahead) {
    // It starts again each hour, before a float gets too coarse.
    const float time =
        (static_cast<float>(tick_of(scene) % (3600 * ticks_per_second)) + ticks_ahead) / ticks_per_second;
    Canvas canvas{window_.renderer(), left_, zoom(), smooth_};
    draw_water(left_ * 0.12F + time * 7);
    draw_ground(canvas, left_, time);

    std::vector<ks::Entity> seen;
    for (auto [entity, place] : scene.with<Transform>()) {
        if (std::abs(place.position.x - left_ - view_width() / 2) < view_width() / 2 + 230) {
            seen.push_back(entity);
        }
    }
    // Back to front, and by id within a layer, because the order of a pool changes as entities go.
    const auto depth = [](ks::Entity entity) {
        const int layer = entity.has<Scenery>()     ? 0
                          : entity.has<Burst>()     ? 4
                          : entity.has<Submarine>() ? 3
                          : entity.has<Fish>()      ? 2
                                                    : 1;
        return std::pair{layer, entity.id()};
    };
    std::ranges::sort(seen, {}, depth);
    for (const ks::Entity entity : seen) {
        const Vec2 at = place_of(entity);
        const Vec2 velocity = or_default<Motion>(entity).velocity;
        const auto paint = or_default<Paint>(entity);
        if (const auto* scenery = entity.try_get<Scenery>()) {
            draw_scenery(canvas, at, *scenery, paint, time);
        } else if (const auto* fish = entity.try_get<Fish>()) {
            draw_fish(canvas, at, velocity, *fish, paint, time);
        } else if (const auto* submarine = entity.try_get<Submarine>()) {
            draw_submarine(canvas, at, velocity, *submarine, paint, lamp_of(entity), time);
        } else if (entity.has<Mine>()) {
            draw_mine(canvas, at, paint, lamp_of(entity), time);
        } else if (entity.has<Pearl>()) {
            draw_pearl(canvas, at, time);
        } else if (const auto* burst = entity.try_get<Burst>()) {
            draw_burst(canvas, at, *burst);
            const std::string text = (burst->points < 0 ? "" : "+") + std::to_string(burst->points);
            const ImVec2 corner{(at.x - left_) * zoom() - 26, (at.y - 50 - static_cast<float>(burst->age)) * zoom()};
            const int alpha = std::min(255, 12 * (Burst::lifetime - burst->age));
            ImFont* font = window_.title_font();
            ImGui::GetBackgroundDrawList()->AddText(font, gui::size_of(font), corner, IM_COL32(255, 245, 200, alpha),
                                                    text.c_str());
        }
    }
    draw_bubbles(canvas, left_, time);
}

ks::Thumbnail Sea::thumbnail() const {
    const ks::Thumbnail full = window_.read_pixels();
    if (full.pixels.empty()) {
        return {};
    }
    ks::Thumbnail small{192, 108};
    small.pixels.reserve(std::size_t{4} * small.width * small.height);
    // The mean of four samples for each pixel.
    for (std::size_t y = 0; y < small.height; ++y) {
        for (std::size_t x = 0; x < small.width; ++x) {
            std::array<unsigned, 4> sums{};
            for (std::size_t sample = 0; sample < 4; ++sample) {
                const std::size_t row = (2 * y + sample / 2) * full.height / (2 * small.height);
                const std::size_t column = (2 * x + sample % 2) * full.width / (2 * small.width);
                for (std::size_t channel = 0; channel < 4; ++channel) {
                    sums[channel] += static_cast<unsigned>(full.pixels[4 * (row * full.width + column) + channel]);
                }
            }
            for (const unsigned sum : sums) {
                small.pixels.push_back(static_cast<std::byte>(sum / 4));
            }
        }
    }
    return small;
}

} // namespace aquarium
