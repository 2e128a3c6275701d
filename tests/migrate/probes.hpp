#pragma once

#include <keepsake/archive.hpp>

#include <array>
#include <string>
#include <vector>

namespace keepsake::test {

inline const Guid lighting = Guid::parse("6f1c2a9e-3b7d-4c58-9e0a-d41b8f27c365").value();

/// Of the subsystem Lighting.
enum LightingVersion : std::int32_t { four_coefficients, nine_coefficients };

template <std::size_t Coefficients>
struct Probe {
    std::array<float, Coefficients> harmonics{};
    friend bool operator==(const Probe&, const Probe&) = default;
};

template <std::size_t Coefficients>
struct Bake {
    std::string sky;
    std::vector<Probe<Coefficients>> probes;
    friend bool operator==(const Bake&, const Bake&) = default;
};

using OldBake = Bake<4>;
using NewBake = Bake<9>;

inline void serialize(Archive& archive, Probe<4>& probe) {
    archive.use_version(lighting);
    archive << probe.harmonics;
}

inline void serialize(Archive& archive, Probe<9>& probe) {
    archive << std::span{probe.harmonics}.first(archive.version(lighting) < nine_coefficients ? 4 : 9);
}

template <std::size_t Coefficients>
void serialize(Archive& archive, Bake<Coefficients>& bake) {
    archive << bake.sky << bake.probes;
}

inline const OldBake old_bake{"dusk", {{{1, 0.5F, -2, 0.1F}}, {{5, 6, 7, 8}}}};
/// The same, once it has loaded in the new program.
inline const NewBake widened_bake{"dusk", {{{1, 0.5F, -2, 0.1F}}, {{5, 6, 7, 8}}}};
inline const NewBake new_bake{"noon", {{{1, 2, 3, 4, 5, 6, 7, 8, 9}}}};

} // namespace keepsake::test
