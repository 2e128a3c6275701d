#pragma once

#include "spawner.hpp"

#include <array>

namespace bench {

/// How to make one of the worlds that docs/benchmark.md defines.
struct Recipe {
    const char* name;
    void (*fill)(ks::Scene& scene, std::size_t size, Side side);
    /// Where its instances come from.
    const Catalog& (*catalog)() = Catalog::without_meshes;
    /// Whether churn destroys and makes whole instances.
    bool churns_instances = false;
};

/// Worlds with one feature each.
extern const std::array<Recipe, 6> feature_recipes;
/// The world with all of them. It has no twin.
extern const Recipe game_recipe;

} // namespace bench
