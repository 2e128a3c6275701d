#pragma once

#include <keepsake/detail/binding.hpp>

#include <algorithm>
#include <string_view>

namespace keepsake::detail {

/// For Bindings and CloneBindings; either may be null. A program and its shared libraries may each have their own for
/// one type, and then the name decides, as in EnTT.
template <class AnyBinding>
[[nodiscard]] bool is_same_type(const AnyBinding* left, const AnyBinding* right) noexcept {
    if (left == right || left == nullptr || right == nullptr || left->home == right->home) {
        return left == right;
    }
    const std::string_view name = left->cpp_name();
    const auto has = [name](std::string_view part) { return name.find(part) != std::string_view::npos; };
    return name == right->cpp_name() && !has("anonymous namespace") && !has("{anonymous}");
}

template <class Range, class AnyBinding, class BindingOfEntry>
[[nodiscard]] auto find_same_type(Range& entries, const AnyBinding* type, BindingOfEntry binding_in) {
    return std::ranges::find_if(entries,
                                [&](const auto& entry) { return is_same_type<AnyBinding>(binding_in(entry), type); });
}

} // namespace keepsake::detail
