#pragma once

#include "layout/layout.hpp"

#include <optional>
#include <string>

namespace keepsake::detail {

/// What a change does to saved numbers.
struct NumberChange {
    /// Else they all load, but some come out changed, or only absurd ones are refused.
    bool breaks = true;
    std::string effect;
};

/// A layout of numbers, durations or dates, and the range that holds for it, if any.
struct Numbers {
    const Layout& layout;
    const Range* range = nullptr;
};

/// Whether the one kind can be read as the other, as far as kinds go.
[[nodiscard]] bool are_numbers(const Layout& before, const Layout& after);

/// Nothing if every number that `before` could load stays as it is.
[[nodiscard]] std::optional<NumberChange> compare_number_types(const Numbers& before, const Numbers& after);

} // namespace keepsake::detail
