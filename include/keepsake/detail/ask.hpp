#pragma once

#include <keepsake/detail/is_a.hpp>
#include <keepsake/result.hpp>

#include <functional>
#include <type_traits>
#include <utility>

namespace keepsake::detail {

/// Calls the game's function, which may say no with false or a failed Result.
template <class F, class... Args>
Result<void> ask(const F& function, Args&&... args) {
    using Answer = std::invoke_result_t<const F&, Args...>;
    if constexpr (std::is_same_v<Answer, bool>) {
        return std::invoke(function, std::forward<Args>(args)...) ? Result<void>{} : reject("the value was refused");
    } else if constexpr (std::is_convertible_v<Answer, Result<void>>) {
        return std::invoke(function, std::forward<Args>(args)...);
    } else {
        static_assert(!is_a<Answer, Result>, "Return Result<void>, bool or nothing");
        std::invoke(function, std::forward<Args>(args)...);
        return {};
    }
}

} // namespace keepsake::detail
