#pragma once

#include "game.hpp"
#include "network.hpp"
#include "window.hpp"

namespace aquarium {

/// Runs the game until its window is closed. It fails if an autosave that was still being written does.
/// `first` is shown at the start, unless it is empty.
ks::Result<void> play(gui::Window& window, Game& game, Network& network, const LoadNotice& first);

} // namespace aquarium
