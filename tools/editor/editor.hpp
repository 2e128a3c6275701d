#pragma once

#include "dialog.hpp"
#include "file_picker.hpp"
#include "opening.hpp"
#include "project.hpp"
#include "recent_files.hpp"

#include <SDL.h>

#include <chrono>
#include <deque>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace editor {

/// The program: one project, its menus and keys, and the questions that keep changes from being lost.
class Editor {
public:
    /// It shows a message if it fails, and keeps the world that it had.
    void open(const Sources& sources, bool is_new = false);

    /// Call it inside an ImGui frame.
    void frame(std::span<const SDL_Event> events);
    [[nodiscard]] std::string title() const;
    /// How long the next frame can wait, if no input comes.
    [[nodiscard]] std::chrono::milliseconds patience() const;
    [[nodiscard]] bool done() const { return done_; }

private:
    using Action = std::function<void()>;

    struct Key {
        SDL_Keycode code = SDLK_UNKNOWN;
        bool ctrl = false;
        bool shift = false;

        friend bool operator==(const Key&, const Key&) = default;
    };
    struct Command {
        std::string_view menu;
        std::string label;
        /// The menu shows the first.
        std::vector<Key> keys;
        bool enabled = true;
        Action action;
        bool starts_group = false;
        bool checked = false;
    };
    /// A line above the view, which does not stop the work.
    struct Notice {
        std::string text;
        bool offers_reload = false;
    };

    // commands.cpp: menus and keys.
    std::vector<Command> commands();
    std::vector<Command> file_commands();
    std::vector<Command> world_commands();
    void handle(const SDL_Event& event);
    void nudge(const Key& key, bool repeats);
    void copy(bool cuts);
    void paste(bool in_place);
    void run(const Command& command);
    void draw_menus();

    // editor_files.cpp: opening and saving.
    void finish_opening();
    void use_schema(const std::filesystem::path& path);
    void use_prefabs(const std::filesystem::path& path);
    void start_new(const std::filesystem::path& path);
    void reload();
    /// Opens it once nothing is left to lose.
    void switch_to(const Sources& sources, bool is_new = false);
    /// Does it at once if there is nothing to lose, and else asks.
    void leave(const Action& then);
    void save(const Action& then);
    void overwrite(const Action& then);
    void ask_for_export();
    void export_to(const std::filesystem::path& path, const Encoding& encoding);

    // editor_watch.cpp: what others do meanwhile.
    void watch_files();
    void follow_game();
    [[nodiscard]] const char* game_state() const;

    // editor_drawing.cpp
    void draw_window();
    void draw_start();
    void draw_notice();
    void draw_status();
    void draw_dialogs();

    // editor.cpp
    void tell(std::string title, const ks::Error& error);
    void announce(std::string status);
    [[nodiscard]] std::size_t step() const;
    [[nodiscard]] std::filesystem::path folder() const;
    [[nodiscard]] std::string world_name() const { return shown_name(project_->sources.world); }
    [[nodiscard]] bool is_asking() const { return picker_ || opening_ || !dialogs_.empty(); }

    std::unique_ptr<Project> project_ = std::make_unique<Project>();
    std::optional<Opening> opening_;
    /// What `opening_` was asked for.
    Sources wanted_;
    RecentFiles recent_{RecentFiles::usual_place()};
    Layout layout_;
    std::deque<Dialog> dialogs_;
    std::optional<FilePicker> picker_;
    std::optional<Notice> notice_;
    /// What the attachment last said was wrong.
    std::string game_trouble_;
    std::chrono::steady_clock::time_point next_look_;
    /// What was last done, and the step of the history that it holds for.
    std::string status_;
    std::size_t status_step_ = 0;
    std::size_t quiet_frames_ = 0;
    bool done_ = false;
};

} // namespace editor
