#pragma once

#include "schema.hpp"

#include <keepsake/prefabs.hpp>

#include <string>
#include <vector>

namespace bench {

struct Part {
    std::string name;
    /// An earlier part. The root, which is the first, has none.
    std::size_t parent = 0;
    /// Has the part's components, in Catalog::models(). A Target among them stands for Blueprint::target_of.
    entt::entity model = entt::null;
};

/// A prefab as plain data.
struct Blueprint {
    [[nodiscard]] const std::string& name() const { return parts.front().name; }
    [[nodiscard]] std::size_t target_of(std::size_t part) const { return (part + 1) % parts.size(); }

    std::vector<Part> parts;
};

/// Eight prefabs of one to five named parts: as a library for Keepsake, and as data for those who do without.
class Catalog {
public:
    static constexpr std::size_t part_count = 24;

    /// Every component is saved, so a twin loses nothing in a load.
    [[nodiscard]] static const Catalog& without_meshes();
    /// Every other part has a Mesh.
    [[nodiscard]] static const Catalog& with_meshes();

    [[nodiscard]] const ks::Prefabs& prefabs() const noexcept { return prefabs_; }
    [[nodiscard]] const std::vector<Blueprint>& blueprints() const noexcept { return blueprints_; }
    [[nodiscard]] const entt::registry& models() const noexcept { return models_; }

    /// The entities that spawning the prefab gives, but plain. Returns the root.
    ks::Entity build_by_hand(ks::Scene& scene, const Blueprint& blueprint) const;

private:
    explicit Catalog(bool has_meshes);

    entt::registry models_;
    std::vector<Blueprint> blueprints_;
    ks::Prefabs prefabs_{games_schema};
};

} // namespace bench
