#include <keepsake/interpolator.hpp>

#include <algorithm>
#include <cmath>

namespace keepsake::detail {

bool PlaybackClock::advance(float dt, std::optional<double> heard) noexcept {
    const double passed = dt > 0 ? static_cast<double>(dt) : 0;
    // It runs a little fast or slow rather than jump.
    const double correction = std::clamp(error_, -passed / 10, passed / 10);
    error_ -= correction;
    now_ += passed + correction;
    if (!heard) {
        return true;
    }
    const double error = *heard - delay_ - now_;
    const bool goes_on = latest_ && *heard >= *latest_;
    latest_ = heard;
    if (!goes_on || std::abs(error) > std::max(2 * delay_, 0.25)) {
        now_ += error;
        error_ = 0;
    } else {
        // Half of it, as some is the jitter of this one message.
        error_ = error / 2;
    }
    return goes_on;
}

} // namespace keepsake::detail
