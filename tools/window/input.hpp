#pragma once

#include <SDL.h>
#include <imgui.h>

#include <array>
#include <bitset>
#include <deque>
#include <span>
#include <vector>

namespace gui {

/// Hands SDL's events to ImGui. ImGui sees only the state at each frame, so a burst of input is spread over as many
/// frames as it takes to keep every press, and their order.
class Input {
public:
    Input();
    Input(const Input&) = delete;
    Input& operator=(const Input&) = delete;
    ~Input();

    /// Feeds ImGui one frame's share of the events, and returns that.
    std::span<const SDL_Event> feed();
    [[nodiscard]] bool behind() const { return !waiting_.empty(); }
    [[nodiscard]] bool holds_key() const { return held_keys_.any(); }

private:
    void show_cursor();

    std::deque<SDL_Event> waiting_;
    std::vector<SDL_Event> frame_;
    std::bitset<SDL_NUM_SCANCODES> held_keys_;
    int focus_frames_ = 0;
    std::array<SDL_Cursor*, ImGuiMouseCursor_COUNT> cursors_{};
    ImGuiMouseCursor cursor_ = ImGuiMouseCursor_Arrow;
};

} // namespace gui
