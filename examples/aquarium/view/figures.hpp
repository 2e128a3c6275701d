#pragma once

// How each thing looks. `time` is in seconds of the world's clock, so that a rewind runs the animations backward.

#include "canvas.hpp"

namespace aquarium {

void draw_scenery(Canvas& canvas, Vec2 at, const Scenery& scenery, Paint paint, float time);
void draw_bubble(Canvas& canvas, Vec2 at, float radius, float alpha);
void draw_pearl(Canvas& canvas, Vec2 at, float time);

void draw_fish(Canvas& canvas, Vec2 at, Vec2 velocity, const Fish& fish, Paint paint, float time);
void draw_submarine(Canvas& canvas, Vec2 at, Vec2 velocity, const Submarine& submarine, Paint paint, Colour lamp,
                    float time);
void draw_mine(Canvas& canvas, Vec2 at, Paint paint, Colour lamp, float time);
void draw_burst(Canvas& canvas, Vec2 at, const Burst& burst);

} // namespace aquarium
