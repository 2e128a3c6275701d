#pragma once

#include <keepsake/result.hpp>
#include <keepsake/slots.hpp>

#include <SDL.h>

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>

struct ImFont;

namespace ks = keepsake;

namespace gui {

struct WindowOptions {
    std::string title;
    /// Less if the display is smaller.
    int width = 1280;
    int height = 720;
    /// Draws in software, needs no display, and takes every frame for a sixtieth of a second.
    bool headless = false;
};

/// An SDL window and renderer with Dear ImGui on top. A program has one at a time.
class Window {
public:
    /// ErrorCode::io if there is no display.
    static ks::Result<std::unique_ptr<Window>> open(const WindowOptions& options);
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;
    ~Window();

    [[nodiscard]] SDL_Renderer* renderer() const;
    [[nodiscard]] SDL_Window* handle() const;

    /// Sleeps until there is input, for a program that draws only when something happens.
    void wait_for_input(std::chrono::milliseconds at_most);
    /// Feeds ImGui, clears, and starts ImGui's frame. Gives this frame's events, which last until the next call.
    std::span<const SDL_Event> begin_frame();
    /// Draws ImGui and presents. Holds about 60 frames a second, unless headless.
    void end_frame(const std::function<void()>& before_present = {});

    /// What has been drawn so far. Empty if the renderer cannot tell.
    ks::Thumbnail read_pixels();
    /// An SDL_Texture*, of which texture_id() makes an ImTextureID. Null if the image is empty or lacks pixels.
    void* make_texture(const ks::Thumbnail& image);
    static void free_texture(void* texture);

    /// Large, for headings. It lasts for this frame.
    [[nodiscard]] ImFont* title_font() const;

private:
    struct State;
    explicit Window(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

ks::Result<void> save_png(const ks::Thumbnail& image, const std::filesystem::path& path);

} // namespace gui
