#pragma once

#include <exception>
#include <utility>

namespace keepsake::detail {

// The library's only try blocks. Built without exceptions, each is a plain call.

/// Runs `work`. If that throws, `mend` runs before the exception goes on. Unlike a destructor, it may throw too.
template <class Work, class Mend>
decltype(auto) on_exception(Work&& work, [[maybe_unused]] Mend&& mend) {
#ifdef __cpp_exceptions
    try {
        return work();
    } catch (...) {
        mend();
        throw;
    }
#else
    return work();
#endif
}

/// Runs `work`, and gives what it throws, for another thread to throw again. Null if nothing.
template <class Work>
[[nodiscard]] std::exception_ptr attempt(Work&& work) noexcept {
#ifdef __cpp_exceptions
    try {
        work();
    } catch (...) {
        return std::current_exception();
    }
#else
    work();
#endif
    return nullptr;
}

inline void rethrow_if_any(const std::exception_ptr& thrown) {
    if (thrown) {
        std::rethrow_exception(thrown);
    }
}

/// Runs something that cannot throw at the end of a scope, however that ends.
template <class Action>
class AtExit {
public:
    explicit AtExit(Action action) : action_{std::move(action)} {}
    AtExit(const AtExit&) = delete;
    AtExit& operator=(const AtExit&) = delete;
    ~AtExit() { action_(); }

private:
    Action action_;
};

} // namespace keepsake::detail
