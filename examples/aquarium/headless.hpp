#pragma once

#include "game.hpp"
#include "network.hpp"

namespace aquarium {

/// Prints the address, and runs a hosted game without a window until SIGINT or SIGTERM. It writes no saves.
ks::Result<void> host_headless(Game& game, Network& network, bool paused);

} // namespace aquarium
