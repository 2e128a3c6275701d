#pragma once

#include "../rules.hpp"
#include "window.hpp"

namespace aquarium {

/// Draws the world as its Camera sees it.
class Sea {
public:
    /// Edges are smooth unless the renderer is software and the picture has to move.
    Sea(gui::Window& window, bool still);

    /// Moves the camera a share of the way to the entity, if that is there. A panel hides `covered` pixels at the
    /// right.
    void follow(ks::Scene& scene, ks::Entity target, float share, float covered = 0);
    /// Between the window's begin_frame and end_frame.
    void draw(const ks::Scene& scene, float ticks_ahead = 0);
    /// For a save. Between draw() and end_frame, it shows the world without the HUD.
    [[nodiscard]] ks::Thumbnail thumbnail() const;

    /// Where an entity that has a Transform is drawn.
    std::function<Vec2(ks::Entity)> place_of = [](ks::Entity entity) { return entity.get<Transform>().position; };

private:
    void draw_water(float shift);

    gui::Window& window_;
    bool smooth_ = true;
    float left_ = 0;
    std::unique_ptr<void, void (*)(void*)> water_;
};

} // namespace aquarium
