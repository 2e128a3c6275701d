#pragma once

#include "base/text.hpp"

#include <keepsake/result.hpp>

#include <chrono>

namespace keepsake::detail {

/// Databases and poll() count milliseconds in an int. `what` leads the message.
inline Result<void> check_waiting_time(std::string_view what, std::chrono::milliseconds time,
                                       std::chrono::milliseconds least = std::chrono::milliseconds{1}) {
    if (time < least || time > std::chrono::days{24}) {
        return Error{ErrorCode::invalid_argument,
                     concat(what, " must be from ", least.count(), " ms to 24 days, and is ", time.count(), " ms")};
    }
    return {};
}

} // namespace keepsake::detail
