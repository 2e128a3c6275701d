#include "imgui_input.hpp"

#include <imgui.h>

#include <array>
#include <cfloat>
#include <string>
#include <utility>

namespace gui {
namespace {

constexpr std::pair<ImGuiKey, SDL_Keycode> editing_keys[] = {
    {ImGuiKey_Tab, SDLK_TAB},           {ImGuiKey_LeftArrow, SDLK_LEFT}, {ImGuiKey_RightArrow, SDLK_RIGHT},
    {ImGuiKey_UpArrow, SDLK_UP},        {ImGuiKey_DownArrow, SDLK_DOWN}, {ImGuiKey_PageUp, SDLK_PAGEUP},
    {ImGuiKey_PageDown, SDLK_PAGEDOWN}, {ImGuiKey_Home, SDLK_HOME},      {ImGuiKey_End, SDLK_END},
    {ImGuiKey_Insert, SDLK_INSERT},     {ImGuiKey_Delete, SDLK_DELETE},  {ImGuiKey_Backspace, SDLK_BACKSPACE},
    {ImGuiKey_Space, SDLK_SPACE},       {ImGuiKey_Enter, SDLK_RETURN},   {ImGuiKey_Escape, SDLK_ESCAPE}};

bool is_letter(SDL_Keycode key) {
    return key >= SDLK_a && key <= SDLK_z;
}

/// Letters go by the keyboard's layout, so that Ctrl+Z is where the Z is printed, and by their usual places if the
/// layout lacks them.
SDL_Scancode place_of(SDL_Keycode key) {
    const SDL_Scancode place = SDL_GetScancodeFromKey(key);
    return place == SDL_SCANCODE_UNKNOWN && is_letter(key) ? static_cast<SDL_Scancode>(SDL_SCANCODE_A + (key - SDLK_a))
                                                           : place;
}

#if IMGUI_VERSION_NUM >= 18900

ImGuiKey imgui_key(SDL_Keycode key) {
    for (const auto& [name, code] : editing_keys) {
        if (code == key) {
            return name;
        }
    }
    if (is_letter(key)) {
        return static_cast<ImGuiKey>(ImGuiKey_A + (key - SDLK_a));
    }
    return key == SDLK_KP_ENTER ? ImGuiKey_KeypadEnter : ImGuiKey_None;
}

void set_up_keys(ImGuiIO& io) {
    // Input spreads the events over frames already, and the program sees each in the same frame as ImGui.
    io.ConfigInputTrickleEventQueue = false;
}

void set_key(ImGuiIO& io, const SDL_Keysym& key, bool is_down) {
    io.AddKeyEvent(ImGuiMod_Ctrl, (key.mod & KMOD_CTRL) != 0);
    io.AddKeyEvent(ImGuiMod_Shift, (key.mod & KMOD_SHIFT) != 0);
    io.AddKeyEvent(ImGuiMod_Alt, (key.mod & KMOD_ALT) != 0);
    io.AddKeyEvent(ImGuiMod_Super, (key.mod & KMOD_GUI) != 0);
    ImGuiKey name = imgui_key(key.sym);
    if (const SDL_Keycode usual = SDLK_a + (key.scancode - SDL_SCANCODE_A);
        name == ImGuiKey_None && is_letter(usual) && place_of(usual) == key.scancode) {
        name = imgui_key(usual);
    }
    if (name != ImGuiKey_None) {
        io.AddKeyEvent(name, is_down);
    }
}

void move_mouse(ImGuiIO& io, float x, float y) {
    io.AddMousePosEvent(x, y);
}

void set_button(ImGuiIO& io, ImGuiMouseButton button, bool is_down) {
    io.AddMouseButtonEvent(button, is_down);
}

void turn_wheel(ImGuiIO& io, float x, float y) {
    io.AddMouseWheelEvent(x, y);
}

#else

int imgui_key(SDL_Keycode key) {
    return place_of(key);
}

void set_up_keys(ImGuiIO& io) {
    constexpr std::pair<ImGuiKey, SDL_Keycode> other_keys[] = {{ImGuiKey_KeyPadEnter, SDLK_KP_ENTER},
                                                               {ImGuiKey_A, SDLK_a},
                                                               {ImGuiKey_C, SDLK_c},
                                                               {ImGuiKey_V, SDLK_v},
                                                               {ImGuiKey_X, SDLK_x},
                                                               {ImGuiKey_Y, SDLK_y},
                                                               {ImGuiKey_Z, SDLK_z}};
    for (const auto& [name, key] : editing_keys) {
        io.KeyMap[name] = place_of(key);
    }
    for (const auto& [name, key] : other_keys) {
        io.KeyMap[name] = place_of(key);
    }
}

void set_key(ImGuiIO& io, const SDL_Keysym& key, bool is_down) {
    io.KeysDown[key.scancode] = is_down;
    io.KeyCtrl = (key.mod & KMOD_CTRL) != 0;
    io.KeyShift = (key.mod & KMOD_SHIFT) != 0;
    io.KeyAlt = (key.mod & KMOD_ALT) != 0;
    io.KeySuper = (key.mod & KMOD_GUI) != 0;
}

void move_mouse(ImGuiIO& io, float x, float y) {
    io.MousePos = {x, y};
}

void set_button(ImGuiIO& io, ImGuiMouseButton button, bool is_down) {
    io.MouseDown[button] = is_down;
}

void turn_wheel(ImGuiIO& io, float x, float y) {
    io.MouseWheelH += x;
    io.MouseWheel += y;
}

#endif

void place_input_method(ImVec2 caret) {
    SDL_Rect line{static_cast<int>(caret.x), static_cast<int>(caret.y), 1, static_cast<int>(ImGui::GetFontSize())};
    SDL_SetTextInputRect(&line);
}

} // namespace

void connect_imgui() {
    set_up_keys(ImGui::GetIO());

    const auto get_clipboard = [](auto* /*context*/) {
        static std::string kept;
        char* text = SDL_GetClipboardText();
        kept = text != nullptr ? text : "";
        SDL_free(text);
        return kept.c_str();
    };
    const auto set_clipboard = [](auto* /*context*/, const char* text) { SDL_SetClipboardText(text); };
#if IMGUI_VERSION_NUM >= 19110
    ImGuiPlatformIO& hooks = ImGui::GetPlatformIO();
    hooks.Platform_GetClipboardTextFn = get_clipboard;
    hooks.Platform_SetClipboardTextFn = set_clipboard;
#else
    ImGuiIO& hooks = ImGui::GetIO();
    hooks.GetClipboardTextFn = get_clipboard;
    hooks.SetClipboardTextFn = set_clipboard;
#endif

#if IMGUI_VERSION_NUM >= 19110
    hooks.Platform_SetImeDataFn = [](auto*, auto*, auto* caret) { place_input_method(caret->InputPos); };
#elif IMGUI_VERSION_NUM >= 19100
    hooks.PlatformSetImeDataFn = [](auto*, auto*, auto* caret) { place_input_method(caret->InputPos); };
#elif IMGUI_VERSION_NUM >= 18700
    hooks.SetPlatformImeDataFn = [](auto*, auto* caret) { place_input_method(caret->InputPos); };
#else
    hooks.ImeSetInputScreenPosFn = [](int x, int y) {
        place_input_method({static_cast<float>(x), static_cast<float>(y)});
    };
#endif
}

void tell_imgui(const SDL_Event& event) {
    ImGuiIO& io = ImGui::GetIO();
    switch (event.type) {
    case SDL_MOUSEMOTION:
        move_mouse(io, static_cast<float>(event.motion.x), static_cast<float>(event.motion.y));
        break;
    case SDL_MOUSEBUTTONDOWN:
    case SDL_MOUSEBUTTONUP:
        move_mouse(io, static_cast<float>(event.button.x), static_cast<float>(event.button.y));
        if (event.button.button >= SDL_BUTTON_LEFT && event.button.button <= SDL_BUTTON_RIGHT) {
            constexpr std::array buttons{ImGuiMouseButton_Left, ImGuiMouseButton_Middle, ImGuiMouseButton_Right};
            set_button(io, buttons[event.button.button - 1U], event.type == SDL_MOUSEBUTTONDOWN);
        }
        break;
    case SDL_MOUSEWHEEL:
        turn_wheel(io, -event.wheel.preciseX, event.wheel.preciseY);
        break;
    case SDL_TEXTINPUT:
        io.AddInputCharactersUTF8(event.text.text);
        break;
    case SDL_KEYDOWN:
    case SDL_KEYUP:
        set_key(io, event.key.keysym, event.type == SDL_KEYDOWN);
        break;
    case SDL_KEYMAPCHANGED:
        set_up_keys(io);
        break;
    case SDL_WINDOWEVENT:
        if (event.window.event == SDL_WINDOWEVENT_LEAVE && !ImGui::IsAnyMouseDown()) {
            move_mouse(io, -FLT_MAX, -FLT_MAX);
        }
        break;
    default:
        break;
    }
}

bool is_pressed(SDL_Keycode key, bool repeats) {
    // Zero stands for no key in every release.
    const auto name = imgui_key(key);
    return name != 0 && ImGui::IsKeyPressed(name, repeats);
}

} // namespace gui
