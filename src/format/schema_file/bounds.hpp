#pragma once

#include "layout/layout.hpp"

#include <map>
#include <set>

namespace keepsake::detail {

/// Makes sure that layouts from a file are ones that C++ types could have, and that walking them takes bounded time
/// and stack.
class LayoutBounds {
public:
    /// Measures a layout, after the parts that it holds by value. All must be from one LayoutSet, and in place.
    Result<void> measure(const Layout& layout) { return measure(layout, max_depth); }
    /// Walks a layout as encode_layout would. The work of all calls counts against one budget.
    Result<void> admit(const Layout& root);

private:
    /// As deep as a packed file may describe a type.
    static constexpr std::size_t max_depth = 512;
    static constexpr std::size_t max_description_bytes = std::size_t{256} << 20;

    Result<void> measure(const Layout& layout, std::size_t levels);
    Result<void> walk(const Layout& layout, std::size_t levels);
    [[nodiscard]] static Error too_deep();

    /// False while it is under way.
    std::map<const Layout*, bool> measured_;
    std::set<const Layout*> walked_;
    std::size_t bytes_ = 0;
};

} // namespace keepsake::detail
