#pragma once

#include "catalog.hpp"

#include <span>
#include <vector>

namespace bench {

/// A twin has the same entities, names, hierarchy and values as its world, made without the feature.
enum class Side { keepsake, twin };

/// Makes instances of each prefab in turn, or for a twin their like. Each part gets a position of its own, and a
/// quarter get their own health.
class Spawner {
public:
    Spawner(ks::Scene& scene, const Catalog& catalog, Side side);

    /// Makes just that many entities. Returns the roots.
    std::vector<ks::Entity> spawn(std::size_t entities);
    /// Destroys random ones of `roots` until at least that many entities are gone, and makes as many.
    void renew(std::span<const ks::Entity> roots, std::size_t entities);

private:
    void override_fields(ks::Entity part);

    ks::Scene& scene_;
    const Catalog& catalog_;
    Side side_;
    Random random_{4};
    std::size_t turn_ = 0;
};

} // namespace bench
