#include "input.hpp"

#include "imgui_input.hpp"

#include <algorithm>
#include <utility>

namespace gui {
namespace {

bool is_key(const SDL_Event& event) {
    return (event.type == SDL_KEYDOWN && event.key.repeat == 0) || event.type == SDL_KEYUP;
}

/// Whether what the event does depends on what came just before it: a click, or a key that does more than type.
bool needs_own_frame(const SDL_Event& event) {
    if (!is_key(event)) {
        return event.type == SDL_MOUSEBUTTONDOWN || event.type == SDL_MOUSEBUTTONUP;
    }
    const SDL_Keycode key = event.key.keysym.sym;
    if (key == SDLK_LSHIFT || key == SDLK_RSHIFT || key == SDLK_LCTRL || key == SDLK_RCTRL) {
        return false;
    }
    const bool types = key >= SDLK_SPACE && key != SDLK_DELETE && (key & SDLK_SCANCODE_MASK) == 0;
    return !types || (event.key.keysym.mod & (KMOD_CTRL | KMOD_GUI)) != 0;
}

/// ImGui takes a few frames to give a field the keyboard, and what is typed meanwhile must wait.
constexpr int frames_to_focus = 3;

bool may_move_focus(const SDL_Event& event) {
    if (event.type != SDL_KEYDOWN) {
        return event.type == SDL_MOUSEBUTTONUP;
    }
    const SDL_Keycode key = event.key.keysym.sym;
    return needs_own_frame(event) && (key < SDLK_RIGHT || key > SDLK_UP);
}

bool needs_focus(const SDL_Event& event) {
    return event.type == SDL_TEXTINPUT ||
           (event.type == SDL_KEYDOWN && (event.key.keysym.sym == SDLK_TAB || event.key.keysym.sym == SDLK_RETURN));
}

bool fits_frame(const SDL_Event& event, std::span<const SDL_Event> frame) {
    if (frame.empty()) {
        return true;
    }
    const auto same_key = [&](const SDL_Event& earlier) {
        return is_key(event) && is_key(earlier) && earlier.key.keysym.scancode == event.key.keysym.scancode;
    };
    return !needs_own_frame(event) && !needs_own_frame(frame.back()) && std::ranges::none_of(frame, same_key);
}

} // namespace

Input::Input() {
    connect_imgui();
    ImGui::GetIO().BackendFlags |= ImGuiBackendFlags_HasMouseCursors;
    cursors_[ImGuiMouseCursor_TextInput] = SDL_CreateSystemCursor(SDL_SYSTEM_CURSOR_IBEAM);
    cursors_[ImGuiMouseCursor_ResizeAll] = SDL_CreateSystemCursor(SDL_SYSTEM_CURSOR_SIZEALL);
    cursors_[ImGuiMouseCursor_ResizeNS] = SDL_CreateSystemCursor(SDL_SYSTEM_CURSOR_SIZENS);
    cursors_[ImGuiMouseCursor_ResizeEW] = SDL_CreateSystemCursor(SDL_SYSTEM_CURSOR_SIZEWE);
    cursors_[ImGuiMouseCursor_ResizeNWSE] = SDL_CreateSystemCursor(SDL_SYSTEM_CURSOR_SIZENWSE);
    cursors_[ImGuiMouseCursor_Hand] = SDL_CreateSystemCursor(SDL_SYSTEM_CURSOR_HAND);
}

Input::~Input() {
    for (SDL_Cursor* cursor : cursors_) {
        SDL_FreeCursor(cursor);
    }
}

std::span<const SDL_Event> Input::feed() {
    for (SDL_Event event; SDL_PollEvent(&event) != 0;) {
        waiting_.push_back(event);
    }
    frame_.clear();
    focus_frames_ = std::max(focus_frames_ - 1, 0);
    while (!waiting_.empty() && fits_frame(waiting_.front(), frame_) &&
           (focus_frames_ == 0 || !needs_focus(waiting_.front()))) {
        const SDL_Event& event = frame_.emplace_back(waiting_.front());
        waiting_.pop_front();
        if (is_key(event)) {
            held_keys_[event.key.keysym.scancode] = event.type == SDL_KEYDOWN;
        }
        focus_frames_ = may_move_focus(event) ? frames_to_focus : focus_frames_;
        tell_imgui(event);
    }
    show_cursor();
    return frame_;
}

void Input::show_cursor() {
    const ImGuiMouseCursor wanted = std::max<ImGuiMouseCursor>(ImGui::GetMouseCursor(), ImGuiMouseCursor_Arrow);
    if (std::exchange(cursor_, wanted) != wanted) {
        SDL_Cursor* cursor = cursors_[static_cast<std::size_t>(wanted)];
        SDL_SetCursor(cursor != nullptr ? cursor : SDL_GetDefaultCursor());
    }
}

} // namespace gui
