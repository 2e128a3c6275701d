#pragma once

// What the world is made of. These are plain structs; schema.cpp tells Keepsake about them.

#include <keepsake/schema.hpp>

#include <cmath>
#include <cstdint>

namespace ks = keepsake;

namespace aquarium {

/// x grows to the right, and y downward from the surface.
struct Vec2 {
    float x = 0;
    float y = 0;

    friend Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
    friend Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
    friend Vec2 operator*(Vec2 a, float factor) { return {a.x * factor, a.y * factor}; }
    friend bool operator==(Vec2, Vec2) = default;
    [[nodiscard]] float length() const { return std::sqrt(x * x + y * y); }
};

struct Colour {
    std::uint8_t r = 255;
    std::uint8_t g = 255;
    std::uint8_t b = 255;
};

struct Transform {
    Vec2 position;
};

struct Motion {
    Vec2 velocity;
};

struct Paint {
    Colour body;
    Colour trim;
};

inline constexpr int full_hull = 3;
inline constexpr int max_score = 1'000'000;

struct Submarine {
    /// 0 for the host, else the guest's ks::ClientId.
    std::uint64_t player = 0;
    int hull = full_hull;
    int score = 0;
    /// From -1, facing left, to 1.
    float heading = 1;
    /// Ticks until a wreck is replaced.
    int repair = 0;
};

/// What a player's keys ask for.
struct Helm {
    Vec2 thrust;
};

/// A message: a guest's keys have changed.
struct Steer {
    Vec2 thrust;
};

enum class Species : std::uint8_t { clownfish, tang, angelfish, sardine };

struct Fish {
    Species species = Species::clownfish;
    /// A catch is worth ten points for each unit.
    float size = 1;
    float speed = 60;
    Vec2 goal;
};

struct Mine {
    int damage = 1;
};

struct Pearl {
    int points = 100;
};

enum class Kind : std::uint8_t { kelp, coral, anemone, sponge, rock, clam, starfish };

struct Scenery {
    Kind kind = Kind::rock;
    float size = 1;
};

/// The flash of a catch or a blast. It is part of the world, so a rewind plays it backward.
struct Burst {
    static constexpr int lifetime = 50;
    /// Negative for a blast.
    int points = 0;
    int age = 0;
};

/// Transient: never saved, rewound or sent, and it survives a load.
struct Camera {
    float x = 0;
};

/// A resource.
struct Clock {
    std::uint64_t tick = 0;
};

/// A resource, so that a load or a rewind brings back the same future.
struct Random {
    std::uint64_t state = 1;

    float between(float low, float high) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        return low + (high - low) * static_cast<float>(state >> 40) / (1 << 24);
    }
};

const ks::Schema& schema();

} // namespace aquarium
