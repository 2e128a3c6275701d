#pragma once

#include "../components.hpp"
#include "../world.hpp"

#include <string>

namespace bench {

/// Never saved.
struct Mesh {
    std::uint32_t handle = 0;
};

/// What a twin has in place of ks::Placed.
struct LevelKey {
    std::string key;
};

/// The reference world's components and these two.
extern const ks::Schema games_schema;

/// As for_each_component_type, with Mesh.
template <class Visit>
void for_each_part_component_type(Visit visit) {
    for_each_component_type(visit);
    visit.template operator()<Mesh>();
}

} // namespace bench
