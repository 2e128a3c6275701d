#include "project.hpp"

#include <algorithm>

namespace editor {

void Project::make_workspace() {
    auto next = std::make_unique<Workspace>(scene(), file.get(), library, types(), is_read_only());
    if (workspace) {
        next->take_place_of(*workspace);
    }
    workspace = std::move(next);
}

bool Project::is_read_only() const {
    return game && (!game->may_edit() || game->state() != tools::Attachment::State::live);
}

std::vector<OpenFile*> Project::files_to_save() const {
    std::vector<OpenFile*> files;
    for (const std::unique_ptr<OpenFile>& prefabs : library.files()) {
        if (prefabs->has_changes()) {
            files.push_back(prefabs.get());
        }
    }
    if (file) {
        files.push_back(file.get());
    }
    return files;
}

bool Project::has_changes() const {
    return std::ranges::any_of(files_to_save(), &OpenFile::has_changes);
}

} // namespace editor
