#pragma once

#include "schema.hpp"

#include <cstddef>
#include <cstdint>

namespace bench {

/// Every foreign id of these worlds has this bit.
inline constexpr std::uint64_t foreign_bit = std::uint64_t{1} << 63;

/// Sums a world up, without its Transient entities, so that worlds with different handles and ids can be compared.
struct Census {
    /// A hash of names, parents, keys, components and what references lead to.
    std::uint64_t content = 0;
    std::size_t instance_parts = 0;
    std::size_t placed = 0;
    std::size_t foreign_ids = 0;

    bool operator==(const Census&) const = default;
};

[[nodiscard]] Census take_census(const ks::Scene& scene);
/// For a game on bare EnTT, with Links and PrefabLink.
[[nodiscard]] Census take_census(const entt::registry& registry);

} // namespace bench
