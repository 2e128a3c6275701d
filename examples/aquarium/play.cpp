#include "play.hpp"

#include "view/hud.hpp"
#include "view/load_menu.hpp"
#include "view/sea.hpp"

#include <keepsake/inspector.hpp>

#include <imgui.h>

#include <cstdio>
#include <random>

namespace aquarium {
namespace {

constexpr int autosave_ticks = 30 * ticks_per_second;
constexpr float inspector_width = 640;

/// The loop: keys in, ticks, pictures out.
class Play {
public:
    Play(gui::Window& window, Game& game, Network& network, const LoadNotice& first)
        : window_{window}, game_{game}, network_{network}, message_{first.text}, is_error_{first.is_bad_news},
          message_until_{first.text.empty() ? 0.0 : 8.0} {
        sea_.place_of = [&network](ks::Entity entity) { return network.place_of(entity); };
    }

    /// False once the window is closed.
    bool frame() {
        bool open = true;
        const std::span<const SDL_Event> events = window_.begin_frame();
        network_.poll(ImGui::GetIO().DeltaTime);
        simulate();
        sea_.follow(game_.scene, inspector_ ? inspector_->selected() : own_boat(),
                    std::min(5 * ImGui::GetIO().DeltaTime, 1.0F), inspector_ ? inspector_width : 0);
        sea_.draw(game_.scene, network_.ticks_ahead());
        // Saves come after the drawing, which is their thumbnail.
        autosave();
        for (const SDL_Event& event : events) {
            open = open && event.type != SDL_QUIT;
            if (event.type == SDL_KEYDOWN && event.key.repeat == 0) {
                press(event.key.keysym.sym);
            }
        }
        draw_panels();
        window_.end_frame();
        // Panels close only now that ImGui has drawn their pictures.
        if (const std::optional<std::string> slot = std::exchange(chosen_slot_, {})) {
            load(*slot);
        }
        if (!std::exchange(keep_inspector_, true)) {
            close_panels();
        }
        return open;
    }

private:
    void simulate() {
        const Uint8* down = SDL_GetKeyboardState(nullptr);
        const bool has_keys = !paused() && !ImGui::GetIO().WantTextInput;
        const auto held = [&](SDL_Scancode key, SDL_Scancode other) {
            return has_keys && (down[key] != 0 || down[other] != 0) ? 1.0F : 0.0F;
        };
        const Vec2 thrust{held(SDL_SCANCODE_RIGHT, SDL_SCANCODE_D) - held(SDL_SCANCODE_LEFT, SDL_SCANCODE_A),
                          held(SDL_SCANCODE_DOWN, SDL_SCANCODE_S) - held(SDL_SCANCODE_UP, SDL_SCANCODE_W)};
        if (network_.is_guest()) {
            return network_.send_keys(thrust);
        }

        // Ticks have one length, whatever the frame rate.
        due_ = paused() ? 0 : std::min(due_ + ImGui::GetIO().DeltaTime * ticks_per_second, 8.0F);
        const auto ticks = static_cast<std::size_t>(due_);
        due_ -= static_cast<float>(ticks);
        rewinding_ = !menu_ && !inspector_ && down[SDL_GetScancodeFromKey(SDLK_r)] != 0;
        if (rewinding_) {
            succeeded(game_.rewind(2 * ticks), "Cannot rewind");
            return;
        }
        for (std::size_t tick = 0; tick < ticks; ++tick) {
            seat_players(game_.scene, network_.players());
            steer(game_.scene, host_player, thrust);
            succeeded(game_.step(), "Cannot record");
            ++unsaved_ticks_;
        }
    }

    void autosave() {
        if (autosaving_ && autosaving_->ready()) {
            autosaving_.reset();
            if (succeeded(game_.slots.wait(), "The autosave failed") && ImGui::GetTime() > message_until_) {
                tell("Autosaved");
            }
        }
        if (!autosaving_ && unsaved_ticks_ >= autosave_ticks) {
            unsaved_ticks_ = 0;
            autosaving_ = game_.autosave("autosave", sea_.thumbnail());
        }
    }

    void press(SDL_Keycode key) {
        // Letters may be meant for one of the inspector's fields.
        const bool is_letter_key = (key == SDLK_l || key == SDLK_n || key == SDLK_r) && !inspector_;
        if (key == SDLK_F1) {
            inspector_ ? close_panels() : open_inspector();
        } else if (key == SDLK_ESCAPE && !ImGui::GetIO().WantTextInput) {
            close_panels();
        } else if (key != SDLK_F5 && key != SDLK_F9 && !is_letter_key) {
            return;
        } else if (network_.is_guest()) {
            tell("Only the host saves, loads and rewinds");
        } else if (key == SDLK_F5) {
            quick_save();
        } else if (key == SDLK_F9) {
            game_.slots.contains("quick").value_or(true) ? load("quick")
                                                         : tell("There is no quick-save yet; F5 makes one");
        } else if (key == SDLK_l) {
            menu_ ? close_panels() : open_menu();
        } else if (key == SDLK_n) {
            close_panels();
            if (succeeded(game_.new_game(std::random_device{}()), "Cannot start a game") &&
                !game_.level_warnings.empty()) {
                tell("Started", game_.level_warnings);
            }
        }
    }

    void quick_save() {
        if (inspector_) {
            inspector_->finish_edit();
        }
        const auto report = game_.save("quick", "Quick-save", sea_.thumbnail());
        if (succeeded(report, "Cannot save")) {
            tell("Saved", report->warnings);
        }
        if (inspector_) {
            inspector_->refresh_slots();
        }
    }

    void load(const std::string& slot) {
        if (inspector_) {
            inspector_->finish_edit();
        }
        const auto report = game_.load(slot);
        if (succeeded(report, "Cannot load")) {
            close_panels();
            tell_loaded(*report);
        }
    }

    void open_menu() {
        if (auto slots = game_.slots.list(); succeeded(slots, "Cannot list the saves")) {
            menu_.emplace(window_, std::move(*slots));
        }
    }

    /// It pauses the host's game, so that an undo takes back an edit and nothing else.
    void open_inspector() {
        close_panels();
        ks::InspectorOptions options{.read_only = network_.is_guest()};
        if (!network_.is_guest()) {
            succeeded(game_.history.reset(), "Cannot undo");
            options.history = &game_.history;
            options.timeline = &game_.timeline;
            options.slots = &game_.slots;
            options.make_texture = [this](const ks::Thumbnail& image) { return window_.make_texture(image); };
            options.free_texture = gui::Window::free_texture;
            options.describe_save = [this] { return game_.label({}, sea_.thumbnail()); };
            options.on_load = [this](const ks::SlotLoadReport& report) {
                tell_loaded(report);
                succeeded(game_.forget_past(), "Cannot record");
                inspector_->pause();
            };
        }
        inspector_.emplace(game_.scene, std::move(options));
        inspector_->select(own_boat());
        inspector_->pause();
    }

    void close_panels() {
        if (inspector_) {
            inspector_->finish_edit();
        }
        menu_.reset();
        inspector_.reset();
    }

    void draw_panels() {
        if (menu_) {
            chosen_slot_ = menu_->draw();
        }
        if (inspector_) {
            const ImVec2 screen = ImGui::GetIO().DisplaySize;
            ImGui::SetNextWindowPos({screen.x - 14, 72}, ImGuiCond_FirstUseEver, {1, 0});
            ImGui::SetNextWindowSize({inspector_width, screen.y - 180}, ImGuiCond_FirstUseEver);
            inspector_->draw(&keep_inspector_);
        }

        if (std::exchange(trouble_, network_.trouble()) != network_.trouble() && !trouble_.empty()) {
            tell(trouble_, true);
        }
        Hud hud{own_boat(), network_.is_guest(), rewinding_, status()};
        hud.is_covered = menu_ || inspector_;
        if (!trouble_.empty() || ImGui::GetTime() < message_until_) {
            hud.message = trouble_.empty() ? message_ : trouble_;
            hud.is_error = is_error_ || !trouble_.empty();
        }
        draw_hud(window_, game_.scene, hud);
    }

    [[nodiscard]] bool paused() const { return menu_ || (inspector_ && inspector_->paused()); }

    [[nodiscard]] ks::Entity own_boat() {
        // A guest has no number until the host has welcomed it.
        return network_.in_step() ? submarine_of(game_.scene, network_.own_player()) : ks::Entity{};
    }

    [[nodiscard]] std::string status() const {
        std::string text = minutes_and_seconds(tick_of(game_.scene) / ticks_per_second);
        if (!network_.address().empty()) {
            const char* role = !network_.is_guest() ? "Hosting on "
                               : network_.in_step() ? "Guest of "
                                                    : "Connecting to ";
            text = role + network_.address() + "  ·  " + text;
        }
        return paused() ? "Paused  ·  " + text : text;
    }

    void tell_loaded(const ks::SlotLoadReport& report) {
        unsaved_ticks_ = 0;
        const LoadNotice notice = notice_of(report);
        tell(notice.text, notice.is_bad_news);
    }

    void tell(const std::string& text, const std::vector<ks::Warning>& warnings) {
        tell(warnings.empty() ? text : text + ", but: " + warnings.front().message, !warnings.empty());
    }

    /// In the window and on the terminal.
    void tell(std::string text, bool is_error = false) {
        std::FILE* stream = is_error ? stderr : stdout;
        std::fprintf(stream, "%s\n", text.c_str());
        std::fflush(stream);
        message_ = std::move(text);
        is_error_ = is_error;
        message_until_ = ImGui::GetTime() + (is_error ? 8 : 3);
    }

    template <class T>
    bool succeeded(const ks::Result<T>& result, const char* otherwise) {
        if (!result) {
            tell(otherwise + (": " + result.error().message), true);
        }
        return result.has_value();
    }

    gui::Window& window_;
    Game& game_;
    Network& network_;
    Sea sea_{window_, false};
    std::optional<LoadMenu> menu_;
    std::optional<ks::Inspector> inspector_;
    std::optional<ks::PendingSave> autosaving_;
    /// Ticks that the time gone by has not been given yet.
    float due_ = 0;
    int unsaved_ticks_ = 0;
    bool rewinding_ = false;
    bool keep_inspector_ = true;
    std::optional<std::string> chosen_slot_;
    std::string trouble_;
    std::string message_;
    bool is_error_ = false;
    double message_until_ = 0;
};

} // namespace

ks::Result<void> play(gui::Window& window, Game& game, Network& network, const LoadNotice& first) {
    Play loop{window, game, network, first};
    while (loop.frame()) {
    }
    return game.slots.wait();
}

} // namespace aquarium
