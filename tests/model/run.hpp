#pragma once

#include "model/edits.hpp"

#include <span>

namespace keepsake::test::model {

[[nodiscard]] std::vector<Step> steps_of(std::uint32_t seed);
[[nodiscard]] std::string to_string(const Step& step);

/// Takes the steps in a new game with all that can watch one, and holds each result to the oracle. Returns the first
/// that is wrong; empty if none is.
[[nodiscard]] std::string run(std::span<const Step> steps);

} // namespace keepsake::test::model
