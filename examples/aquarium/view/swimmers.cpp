#include "../rules.hpp"
#include "figures.hpp"

#include <algorithm>

namespace aquarium {
namespace {

constexpr Colour pupil{16, 20, 36};

/// A turning figure narrows, but never to nothing.
float narrowed(float heading) {
    return std::copysign(std::clamp(std::abs(heading), 0.25F, 1.0F), heading);
}

Ink lit(Colour colour) {
    return {mix(colour, white, 0.25F), mix(colour, abyss, 0.25F)};
}

void draw_tail(Canvas& canvas, float root, Vec2 size, float beat, Ink ink) {
    for (const float side : {-1.0F, 1.0F}) {
        canvas.polygon(
            {{root + 4, 0}, {root - size.x + beat, side * size.y + beat * 0.5F}, {root - size.x * 0.65F + beat, -side}},
            ink);
    }
}

} // namespace

void draw_fish(Canvas& canvas, Vec2 at, Vec2 velocity, const Fish& fish, Paint paint, float time) {
    canvas.place(at, fish.size * 0.9F, narrowed(velocity.x / 20), std::atan2(velocity.y, std::abs(velocity.x) + 50));
    const float beat = 1.8F * std::sin(time * 9 + fish.size * 90);
    Vec2 eye{10, -2};
    switch (fish.species) {
    case Species::clownfish:
        canvas.ellipse({-18 + beat * 0.5F, 0}, {6, 7}, mix(paint.body, pupil, 0.7F));
        canvas.ellipse({-17 + beat * 0.5F, 0}, {5.5F, 6}, paint.body);
        canvas.ellipse({-3, -8}, {9, 4.5F}, mix(paint.body, pupil, 0.2F), -0.15F);
        canvas.ellipse({-5, 8}, {5, 3.5F}, mix(paint.body, pupil, 0.3F), -0.5F);
        canvas.ellipse({}, {16, 9.5F}, lit(paint.body));
        for (const float x : {-11.5F, -3.0F, 5.5F}) {
            canvas.slice({16, 9.5F}, x - 2.2F, x + 2.2F, mix(paint.body, pupil, 0.75F));
            canvas.slice({16, 9.5F}, x - 1.5F, x + 1.5F, paint.trim);
        }
        eye = {11, -2};
        break;
    case Species::tang:
        draw_tail(canvas, -15, {10, 8}, beat, paint.trim);
        canvas.ellipse({-2, 0}, {13, 13}, mix(paint.body, pupil, 0.5F));
        canvas.ellipse({}, {17, 10.5F}, lit(paint.body));
        canvas.ellipse({-3, -3.5F}, {10, 2.8F}, mix(paint.body, pupil, 0.7F), -0.15F);
        canvas.polygon({{5, 2}, {-2, 2 + beat * 0.5F}, {0, 7}}, paint.trim);
        break;
    case Species::angelfish:
        draw_tail(canvas, -11, {9, 6}, beat, mix(paint.body, white, 0.3F));
        for (const float side : {-1.0F, 1.0F}) {
            canvas.polygon({{7, side * 8}, {-3, side * 17}, {-15 + beat * 0.6F, side * 22}, {-8, side * 4}},
                           lit(mix(paint.body, paint.trim, 0.15F)));
        }
        canvas.polygon({{9, -6}, {16, 1}, {9, 6}}, lit(paint.body));
        canvas.ellipse({}, {12.5F, 11.5F}, lit(paint.body));
        for (const float x : {-8.0F, -2.5F, 3.0F}) {
            canvas.slice({12.5F, 11.5F}, x - 1.2F, x + 1.2F, paint.trim);
        }
        eye = {8.5F, -2};
        break;
    case Species::sardine:
        draw_tail(canvas, -19, {9, 6.5F}, beat, paint.trim);
        canvas.polygon({{4, -4}, {-4, -10}, {-5, -4}}, paint.trim);
        canvas.ellipse({}, {21, 5.8F}, {paint.trim, paint.body});
        canvas.ellipse({1, 2}, {17, 3}, paint.body);
        eye = {14, -1};
        break;
    }
    canvas.disc(eye, 2.3F, white);
    canvas.disc(eye + Vec2{0.4F, 0}, 1.4F, pupil);
}

void draw_submarine(Canvas& canvas, Vec2 at, Vec2 velocity, const Submarine& submarine, Paint paint, Colour lamp,
                    float time) {
    const bool wrecked = submarine.hull == 0;
    const float effort = std::min(velocity.length() / 250, 1.0F);
    for (int bubble = 0; bubble < 12; ++bubble) {
        const float age = std::fmod(time * 1.2F + static_cast<float>(bubble) / 12, 1.0F);
        const Vec2 drift{-submarine.heading * (66 + 25 * age), (scatter(bubble) - 0.5F) * 30 * age - 40 * age * age};
        draw_bubble(canvas, at + drift - velocity * (age * 0.45F), 2.5F + 5 * scatter(bubble, 1),
                    (1 - age) * (0.5F + effort));
    }
    if (wrecked) {
        paint = {mix(paint.body, abyss, 0.6F), mix(paint.trim, abyss, 0.6F)};
    }
    canvas.place(at + Vec2{0, 2 * std::sin(time * 2)}, 1, narrowed(submarine.heading),
                 wrecked ? 0.45F : std::clamp(velocity.y / 1100, -0.4F, 0.4F));
    for (int beam = 0; beam < 3 && !wrecked; ++beam) {
        const float reach = 215 - 35 * static_cast<float>(beam);
        const float spread = 46 - 14 * static_cast<float>(beam);
        canvas.polygon({{50, -3}, {reach, -spread}, {reach + spread / 5, 0}, {reach, spread}, {50, 3}}, {lamp, 0.06F});
    }
    const Colour steel{170, 190, 205};
    canvas.line({{-50, 0}, {-66, 0}}, 4, steel);
    canvas.ellipse({-65, 0}, {3.5F, 4 + 13 * std::abs(std::sin(time * (effort > 0.2F ? 22.0F : 5.0F)))}, lit(steel));
    canvas.polygon({{-30, -14}, {-50, -28}, {-58, -28}, {-54, 0}}, lit(paint.trim));
    canvas.polygon({{-30, 14}, {-50, 28}, {-58, 28}, {-54, 0}}, lit(paint.trim));
    canvas.line({{6, -36}, {6, -50}, {9, -53}, {17, -53}}, 4, steel);
    canvas.ellipse({17, -53}, {2, 3.8F}, Colour{200, 245, 255});
    canvas.polygon({{-16, -20}, {-11, -38}, {16, -38}, {21, -20}}, lit(paint.body));
    canvas.ellipse({2.5F, -38}, {16, 3.2F}, paint.trim);
    const Vec2 hull{55, 26};
    canvas.ellipse({}, hull, {mix(paint.body, white, 0.3F), mix(paint.body, paint.trim, 0.6F)});
    canvas.slice(hull, -40, -34, lit(paint.trim));
    canvas.slice(hull, 43, 54.5F, lit(paint.trim));
    canvas.ellipse({2, -18}, {26, 3}, {white, 0.4F});
    canvas.ellipse({53, 0}, {3.5F, 6}, wrecked ? steel : Colour{255, 252, 215});
    for (int port = 0; port < full_hull; ++port) {
        const Vec2 centre{-18 + 22 * static_cast<float>(port), 0};
        canvas.disc(centre, 9, mix(paint.trim, abyss, 0.25F));
        canvas.disc(centre, 6.5F, port < submarine.hull ? Ink{{205, 250, 255}, Colour{50, 160, 215}} : Ink{pupil});
    }
}

void draw_mine(Canvas& canvas, Vec2 at, Paint paint, Colour lamp, float time) {
    const Vec2 anchor{at.x, sea_floor(at.x) + 6};
    const Vec2 centre = at + Vec2{5 * std::sin(time * 0.8F + at.x), 2 * std::sin(time * 1.3F + at.x)};
    const Colour chain = mix(paint.body, abyss, 0.45F);
    canvas.place({});
    canvas.line({centre, anchor}, 1.2F, chain);
    for (int link = 0; link < 60 && centre.y + 13 * static_cast<float>(link) < anchor.y; ++link) {
        const float share = 13 * static_cast<float>(link) / (anchor.y - centre.y);
        canvas.ellipse(centre + (anchor - centre) * share, {2.2F, 4.2F}, chain);
    }
    canvas.place(anchor);
    canvas.polygon({{-8, -9}, {8, -9}, {12, 3}, {-12, 3}}, lit(chain));
    canvas.place(centre, 1, 1, 0.1F * std::sin(time + at.x));
    for (int spike = 0; spike < 8; ++spike) {
        const Vec2 tip = polar(pi * (static_cast<float>(spike) + 0.5F) / 4, 29);
        canvas.line({tip * 0.6F, tip}, 4.5F, chain);
        canvas.disc(tip, 3.2F, mix(paint.trim, paint.body, 0.35F));
    }
    canvas.disc({}, 22, {mix(paint.body, white, 0.15F), mix(paint.body, pupil, 0.8F)});
    canvas.line({{-22, 0}, {22, 0}}, 3, chain);
    canvas.ellipse({-8, -12}, {7, 3.5F}, {white, 0.25F}, -0.6F);
    const float blink = 0.5F + 0.5F * std::sin(time * 4 + at.x);
    canvas.disc({}, 10, {lamp, 0.35F * blink});
    canvas.disc({}, 5, mix(paint.body, lamp, 0.5F + 0.5F * blink));
}

void draw_burst(Canvas& canvas, Vec2 at, const Burst& burst) {
    const float left = 1 - static_cast<float>(burst.age) / Burst::lifetime;
    const bool blast = burst.points < 0;
    const float radius = (blast ? 115.0F : 48.0F) * (1.05F - left * left * left);
    canvas.place(at);
    if (blast) {
        canvas.disc({}, radius * 0.85F, {{255, 130, 50}, left * 0.8F});
        canvas.disc({}, radius * 0.6F * left + 1, {{255, 240, 170}, left});
    }
    canvas.ring({}, radius, 1 + 3 * left, {white, left * 0.7F});
    for (int spark = 0; spark < 10; ++spark) {
        canvas.disc(polar(2 * pi * static_cast<float>(spark) / 10, radius * (0.7F + 0.6F * scatter(spark, 2))),
                    1 + 3 * left, {{255, 235, 150}, left});
    }
}

} // namespace aquarium
