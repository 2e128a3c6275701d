#pragma once

#include <keepsake/value.hpp>

#include <cstdint>

// Between the bits of an enum of flags and its text, such as `ground|water`. `values` are those of its declaration.

namespace keepsake::detail::panels {

[[nodiscard]] std::uint64_t bits_of_flags(const Value& values, const Value& flags);
[[nodiscard]] Value flags_of_bits(const Value& values, std::uint64_t bits);

} // namespace keepsake::detail::panels
