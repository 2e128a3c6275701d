#include "headless.hpp"

#include <keepsake/text.hpp>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <thread>
#include <utility>

namespace aquarium {
namespace {

volatile std::sig_atomic_t is_told_to_stop = 0;

void tell_to_stop(int /*signal*/) {
    is_told_to_stop = 1;
}

} // namespace

ks::Result<void> host_headless(Game& game, Network& network, bool paused) {
    std::signal(SIGINT, tell_to_stop);
    std::signal(SIGTERM, tell_to_stop);
    std::printf("Hosting on %s\n", network.address().c_str());
    std::fflush(stdout);

    constexpr auto tick = std::chrono::microseconds{std::chrono::seconds{1}} / ticks_per_second;
    std::string trouble;
    for (auto due = std::chrono::steady_clock::now(); is_told_to_stop == 0;) {
        network.poll();
        if (std::exchange(trouble, network.trouble()) != network.trouble() && !trouble.empty()) {
            std::fprintf(stderr, "%s\n", ks::printable(trouble).c_str());
        }
        if (!paused) {
            // Nobody is here to rewind, so the ticks are not recorded.
            seat_players(game.scene, network.players());
            advance(game.scene);
        }
        // After a stall the game goes on from there, and does not race to catch up.
        due = std::max(due + tick, std::chrono::steady_clock::now());
        std::this_thread::sleep_until(due);
    }
    std::puts("Stopped");
    return {};
}

} // namespace aquarium
