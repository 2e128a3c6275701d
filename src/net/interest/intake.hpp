#pragma once

#include "net/interest/sent_world.hpp"
#include "scene/capture/baseline.hpp"

namespace keepsake::detail {

/// Makes the edits of a tick from what the baseline's last look has found.
void take_in(const Baseline& baseline, SentWorld& world);

} // namespace keepsake::detail
