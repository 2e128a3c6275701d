#include "window.hpp"

#include "fonts.hpp"
#include "imgui_versions.hpp"
#include "input.hpp"
#include "theme.hpp"

#include <imgui.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <thread>
#include <utility>

namespace gui {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::microseconds frame_time{16'667};
/// ImGui lays some things out, and fades others in, over several frames.
constexpr int frames_to_settle = 12;

ks::Error sdl_failure(std::string_view what) {
    return {ks::ErrorCode::io, std::string{what} + ": " + SDL_GetError()};
}

ks::Error no_display() {
    return {ks::ErrorCode::io, "there is no display to open a window on: check DISPLAY or WAYLAND_DISPLAY"};
}

/// Spares SDL from trying every driver, some of which complain on standard error.
bool surely_lacks_display() {
#ifdef __linux__
    return std::ranges::none_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"},
                                [](const char* name) { return SDL_getenv(name) != nullptr; });
#else
    return false;
#endif
}

void draw_list(SDL_Renderer* renderer, const ImDrawList& list) {
    constexpr int stride = sizeof(ImDrawVert);
    for (const ImDrawCmd& command : list.CmdBuffer) {
        const int left = std::max(0, static_cast<int>(command.ClipRect.x));
        const int top = std::max(0, static_cast<int>(command.ClipRect.y));
        const SDL_Rect clip{left, top, static_cast<int>(command.ClipRect.z) - left,
                            static_cast<int>(command.ClipRect.w) - top};
        if (command.ElemCount == 0 || clip.w <= 0 || clip.h <= 0) {
            continue;
        }
        SDL_RenderSetClipRect(renderer, &clip);
        const ImDrawVert* first = list.VtxBuffer.Data + command.VtxOffset;
        const std::span indices{list.IdxBuffer.Data + command.IdxOffset, command.ElemCount};
        SDL_RenderGeometryRaw(renderer, sdl_texture(command.GetTexID()), &first->pos.x, stride,
                              reinterpret_cast<const SDL_Color*>(&first->col), stride, &first->uv.x, stride,
                              std::ranges::max(indices) + 1, indices.data(), static_cast<int>(indices.size()),
                              sizeof(ImDrawIdx));
    }
    SDL_RenderSetClipRect(renderer, nullptr);
}

} // namespace

struct Window::State {
    State() = default;
    State(const State&) = delete;
    State& operator=(const State&) = delete;
    ~State() {
        fonts.reset();
        input.reset();
        if (context != nullptr) {
            ImGui::DestroyContext(context);
        }
        SDL_DestroyRenderer(renderer);
        SDL_DestroyWindow(window);
        SDL_Quit();
    }

    bool headless = false;
    SDL_Window* window = nullptr;
    SDL_Renderer* renderer = nullptr;
    ImGuiContext* context = nullptr;
    std::optional<Input> input;
    std::optional<Fonts> fonts;
    Clock::time_point frame_start = Clock::now();
    int quiet_frames = 0;
};

ks::Result<std::unique_ptr<Window>> Window::open(const WindowOptions& options) {
    auto state = std::make_unique<State>();
    state->headless = options.headless;
    if (options.headless) {
        SDL_SetHintWithPriority("SDL_VIDEODRIVER", "dummy", SDL_HINT_OVERRIDE);
    } else if (surely_lacks_display()) {
        return no_display();
    }
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    if (SDL_Init(SDL_INIT_VIDEO) != 0) {
        return sdl_failure("there is no display to open a window on");
    }
    // With no display, SDL settles for a driver that shows nothing.
    const std::string_view driver = SDL_GetCurrentVideoDriver();
    if (!options.headless && (driver == "offscreen" || driver == "dummy" || driver == "evdev")) {
        return no_display();
    }
    SDL_Rect room{0, 0, options.width, options.height};
    if (!options.headless) {
        SDL_GetDisplayUsableBounds(0, &room);
    }
    state->window =
        SDL_CreateWindow(options.title.c_str(), SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                         std::min(options.width, room.w), std::min(options.height, room.h), SDL_WINDOW_RESIZABLE);
    if (state->window == nullptr) {
        return sdl_failure("cannot open a window");
    }
    const Uint32 kind = options.headless ? SDL_RENDERER_SOFTWARE : SDL_RENDERER_PRESENTVSYNC;
    state->renderer = SDL_CreateRenderer(state->window, -1, kind);
    if (state->renderer == nullptr) {
        return sdl_failure("cannot draw in the window");
    }

    IMGUI_CHECKVERSION();
    state->context = ImGui::CreateContext();
    ImGuiIO& io = ImGui::GetIO();
    io.IniFilename = nullptr;
    io.BackendFlags |= ImGuiBackendFlags_RendererHasVtxOffset;
    apply_theme(ImGui::GetStyle());
    state->input.emplace();
    state->fonts.emplace(state->renderer);
    return std::unique_ptr<Window>{new Window{std::move(state)}};
}

Window::Window(std::unique_ptr<State> state) : state_{std::move(state)} {}

Window::~Window() = default;

SDL_Renderer* Window::renderer() const {
    return state_->renderer;
}

SDL_Window* Window::handle() const {
    return state_->window;
}

ImFont* Window::title_font() const {
    return state_->fonts->title();
}

void Window::wait_for_input(std::chrono::milliseconds at_most) {
    // What is held down repeats.
    const bool held = ImGui::IsAnyMouseDown() || state_->input->holds_key();
    if (state_->quiet_frames >= frames_to_settle && !held && !state_->fonts->stale()) {
        SDL_WaitEventTimeout(nullptr, static_cast<int>(at_most.count()));
    }
}

std::span<const SDL_Event> Window::begin_frame() {
    const std::span<const SDL_Event> events = state_->input->feed();
    state_->quiet_frames = events.empty() ? std::min(state_->quiet_frames + 1, frames_to_settle) : 0;
    state_->fonts->update();

    ImGuiIO& io = ImGui::GetIO();
    int width = 0;
    int height = 0;
    SDL_GetWindowSize(state_->window, &width, &height);
    io.DisplaySize = {static_cast<float>(width), static_cast<float>(height)};
    const Clock::time_point last = std::exchange(state_->frame_start, Clock::now());
    const std::chrono::duration<float> passed = state_->headless ? frame_time : state_->frame_start - last;
    // Capped, so that one slow frame neither repeats a key nor splits a double click.
    io.DeltaTime = std::clamp(passed.count(), 1e-4F, events.empty() && !state_->input->behind() ? 1.0F : 0.05F);

    const ImVec4 backdrop = ImGui::ColorConvertU32ToFloat4(colour::backdrop);
    const auto byte = [](float part) { return static_cast<Uint8>(part * 255); };
    SDL_SetRenderDrawColor(state_->renderer, byte(backdrop.x), byte(backdrop.y), byte(backdrop.z), 255);
    SDL_RenderClear(state_->renderer);
    ImGui::NewFrame();
    return events;
}

void Window::end_frame(const std::function<void()>& before_present) {
    ImGui::Render();
    ImDrawData& drawn = *ImGui::GetDrawData();
    state_->fonts->prepare(drawn);
    for (const ImDrawList* list : lists_of(drawn)) {
        draw_list(state_->renderer, *list);
    }
    if (before_present) {
        before_present();
    }
    SDL_RenderPresent(state_->renderer);
    if (!state_->headless && !state_->input->behind()) {
        // A little short, so that a display's own 60 Hz sets the pace where there is one.
        std::this_thread::sleep_until(state_->frame_start + frame_time - std::chrono::milliseconds{1});
    }
}

ks::Thumbnail Window::read_pixels() {
    int width = 0;
    int height = 0;
    SDL_GetRendererOutputSize(state_->renderer, &width, &height);
    ks::Thumbnail image{static_cast<std::uint32_t>(width), static_cast<std::uint32_t>(height)};
    image.pixels.resize(std::size_t{4} * image.width * image.height);
    if (SDL_RenderReadPixels(state_->renderer, nullptr, SDL_PIXELFORMAT_RGBA32, image.pixels.data(), width * 4) != 0) {
        return {};
    }
    for (std::size_t alpha = 3; alpha < image.pixels.size(); alpha += 4) {
        image.pixels[alpha] = ks::Bytes::value_type{255};
    }
    return image;
}

void* Window::make_texture(const ks::Thumbnail& image) {
    if (image.pixels.empty() || image.pixels.size() != std::size_t{4} * image.width * image.height) {
        return nullptr;
    }
    const auto width = static_cast<int>(image.width);
    SDL_Texture* texture = SDL_CreateTexture(state_->renderer, SDL_PIXELFORMAT_RGBA32, SDL_TEXTUREACCESS_STATIC, width,
                                             static_cast<int>(image.height));
    if (texture != nullptr) {
        SDL_UpdateTexture(texture, nullptr, image.pixels.data(), width * 4);
        SDL_SetTextureBlendMode(texture, SDL_BLENDMODE_BLEND);
        SDL_SetTextureScaleMode(texture, SDL_ScaleModeLinear);
    }
    return texture;
}

void Window::free_texture(void* texture) {
    SDL_DestroyTexture(static_cast<SDL_Texture*>(texture));
}

} // namespace gui
