// What others do meanwhile: programs that write the files, and a running game.

#include "editor.hpp"

#include <algorithm>
#include <cstdio>
#include <utility>

namespace editor {

void Editor::watch_files() {
    const auto now = std::chrono::steady_clock::now();
    if (now < next_look_ || is_asking()) {
        return;
    }
    next_look_ = now + std::chrono::milliseconds{700};
    std::string changed;
    for (const std::unique_ptr<OpenFile>& file : project_->library.files()) {
        changed = file->notice_change_on_disk() ? shown_name(file->path()) : changed;
    }
    // Prefabs that the history does not depend on can follow their files without loss.
    if (!changed.empty() && !project_->library.was_edited()) {
        if (const ks::Result<void> reloaded = project_->library.reload(); !reloaded) {
            notice_ = {"The prefabs stay as they were: " + reloaded.error().message};
        } else {
            announce("Read the prefabs again, since " + changed + " has changed");
        }
        changed.clear();
    }
    if (project_->file && project_->file->notice_change_on_disk()) {
        changed = world_name();
    }
    if (!changed.empty()) {
        notice_ = {"Something else has changed " + changed + ".", true};
    }
}

void Editor::follow_game() {
    tools::Attachment* game = project_->game.get();
    if (game == nullptr) {
        return;
    }
    // The game gives a new entity another id, by which it must be selected again.
    ks::Inspector& inspector = project_->workspace->inspector;
    const std::vector<ks::Entity> selection = inspector.selection();
    const tools::Attachment::News news = game->poll();
    const bool has_lost_selection = inspector.selection() != selection;
    if (has_lost_selection && std::ranges::all_of(selection, &ks::Entity::operator bool)) {
        inspector.set_selection(selection);
    }
    if (news.changed || has_lost_selection) {
        project_->workspace->map.invalidate();
    }
    const auto report = [this](const std::string& message) {
        notice_ = {ks::printable(message)};
        std::fprintf(stderr, "keepsake-editor: %s\n", notice_->text.c_str());
    };
    for (const ks::Error& refusal : news.refusals) {
        report(refusal.message);
    }
    const std::string trouble = game->trouble() ? game->trouble()->message : "";
    if (std::exchange(game_trouble_, trouble) != trouble) {
        if (!trouble.empty()) {
            report(trouble);
        } else if (news.refusals.empty()) {
            notice_.reset();
        }
    }
    if (project_->is_read_only() != project_->workspace->is_read_only()) {
        project_->make_workspace();
    }
}

const char* Editor::game_state() const {
    const tools::Attachment::State state = project_->game->state();
    if (state != tools::Attachment::State::live) {
        return state == tools::Attachment::State::reconnecting ? "lost, trying again" : "lost";
    }
    return project_->is_read_only() ? "live, read-only" : "live";
}

} // namespace editor
