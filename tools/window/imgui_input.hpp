#pragma once

#include <SDL.h>

// ImGui's side of the input, which older releases keep as state and newer ones take as events.

namespace gui {

/// Gives the current ImGui context the keyboard's layout, the clipboard and the input method.
void connect_imgui();
/// It takes effect in the next frame.
void tell_imgui(const SDL_Event& event);

/// Whether the key went down in this frame. It knows the letters, and the keys that edit text.
[[nodiscard]] bool is_pressed(SDL_Keycode key, bool repeats = false);

} // namespace gui
