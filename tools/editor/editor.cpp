#include "editor.hpp"

#include <cstdio>
#include <utility>

namespace editor {

void Editor::frame(std::span<const SDL_Event> events) {
    quiet_frames_ = events.empty() ? quiet_frames_ + 1 : 0;
    follow_game();
    watch_files();
    for (const SDL_Event& event : events) {
        handle(event);
    }
    draw_menus();
    draw_window();
    if (Workspace* space = project_->workspace.get()) {
        if (const std::optional<Failure> failure = std::exchange(space->failure, {})) {
            tell(failure->title, failure->error);
        }
        if (!space->news.empty()) {
            announce(std::exchange(space->news, {}));
        }
    }
    draw_notice();
    draw_dialogs();
}

void Editor::tell(std::string title, const ks::Error& error) {
    std::fprintf(stderr, "keepsake-editor: %s\n", error.message.c_str());
    dialogs_.push_back({std::move(title), error.message});
}

void Editor::announce(std::string status) {
    status_ = std::move(status);
    status_step_ = step();
}

std::size_t Editor::step() const {
    return project_->file ? project_->file->history().position() : 0;
}

std::filesystem::path Editor::folder() const {
    return project_->file ? project_->file->path().parent_path() / "" : "";
}

std::string Editor::title() const {
    std::string title;
    if (project_->workspace) {
        title = (project_->has_changes() ? "*" : "") + world_name() +
                (project_->game ? std::string{" ("} + game_state() + ")" : "") + " - ";
    }
    title += "Keepsake Editor";
    if (is_asking()) {
        title += " - " + (!dialogs_.empty() ? dialogs_.front().title : opening_ ? opening_->title() : picker_->title());
    }
    return title;
}

std::chrono::milliseconds Editor::patience() const {
    using namespace std::chrono_literals;
    const Workspace* space = project_->workspace.get();
    if (opening_ || (project_->game && project_->game->state() == tools::Attachment::State::live)) {
        return 30ms;
    }
    // The tree lists and searches a few thousand entities in each frame.
    if (space != nullptr && quiet_frames_ < project_->scene().entity_count() / 1024) {
        return 0ms;
    }
    return space != nullptr && space->problems.checking() ? 50ms : 400ms;
}

} // namespace editor
