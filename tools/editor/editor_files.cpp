// Opening and saving, and the questions on the way.

#include "editor.hpp"

#include <algorithm>
#include <utility>

namespace editor {
namespace {

std::string names_of(const std::vector<OpenFile*>& files) {
    std::string names;
    for (const OpenFile* file : files) {
        names += (names.empty() ? "" : file == files.back() ? " and " : ", ") + shown_name(file->path());
    }
    return names;
}

} // namespace

void Editor::open(const Sources& sources, bool is_new) {
    wanted_ = sources;
    if (!project_->workspace) {
        // So that the next file gets the schema and the prefabs, if this one is cancelled.
        project_->sources = wanted_.with({});
    }
    opening_.emplace(wanted_, is_new);
    finish_opening();
}

void Editor::finish_opening() {
    if (!opening_ || !opening_->is_done()) {
        return;
    }
    Opening::Outcome outcome = opening_->take();
    opening_.reset();
    for (const Failure& failure : outcome.failures) {
        tell(failure.title, failure.error);
    }
    if (outcome.error) {
        tell((wanted_.is_game() ? "Cannot attach to " : "Cannot open ") + shown_name(wanted_.world), *outcome.error);
        if (outcome.error->code == ks::ErrorCode::not_found && !wanted_.is_game()) {
            const auto start = [this, sources = outcome.project->sources.with(wanted_.world)] { open(sources, true); };
            dialogs_.back().choices = {{"New scene there", start}, {"Cancel"}};
        }
        if (project_->workspace) {
            return;
        }
    } else if (project_->workspace && outcome.project->workspace && project_->sources.world == wanted_.world) {
        outcome.project->workspace->take_place_of(*project_->workspace);
    }
    project_ = std::move(outcome.project);
    if (std::error_code ignored; std::filesystem::is_regular_file(project_->sources.world, ignored)) {
        recent_.note(project_->sources);
    }
    status_.clear();
    game_trouble_.clear();
    notice_.reset();
}

void Editor::use_schema(const std::filesystem::path& path) {
    ks::Result<ks::SchemaFile> schema = ks::SchemaFile::open_file(path);
    if (const ks::Result<void> used = schema ? project_->library.use_schema(*schema) : schema.error(); !used) {
        tell("Cannot use the schema " + shown_name(path), used.error());
        return;
    }
    project_->schema = std::move(*schema);
    project_->sources.schema = path;
    recent_.note(project_->sources);
    if (project_->workspace) {
        project_->make_workspace();
    }
}

void Editor::use_prefabs(const std::filesystem::path& path) {
    if (const ks::Result<void> opened = project_->library.open(path); !opened) {
        tell("Cannot open the prefabs " + shown_name(path), opened.error());
        return;
    }
    if (std::vector<std::filesystem::path>& paths = project_->sources.prefabs;
        std::ranges::find(paths, path) == paths.end()) {
        paths.push_back(path);
    }
    recent_.note(project_->sources);
    if (project_->workspace) {
        project_->workspace->inspector.refresh();
    }
}

void Editor::start_new(const std::filesystem::path& path) {
    if (std::error_code ignored; std::filesystem::exists(path, ignored)) {
        dialogs_.push_back(
            {"File exists", "There is a " + shown_name(path) + " already. Open it, or choose another name."});
    } else {
        switch_to(project_->sources.with(path), true);
    }
}

void Editor::reload() {
    const auto again = [this] { open(project_->sources); };
    if (!project_->has_changes()) {
        again();
        return;
    }
    dialogs_.push_back({"Reload",
                        "Reloading loses your changes to " + names_of(project_->files_to_save()) + ".",
                        {{"Export a copy…", [this] { ask_for_export(); }}, {"Reload", again}, {"Cancel"}}});
}

void Editor::switch_to(const Sources& sources, bool is_new) {
    leave([this, sources, is_new] { open(sources, is_new); });
}

void Editor::leave(const Action& then) {
    if (project_->workspace) {
        project_->workspace->inspector.finish_edit();
    }
    if (project_->game && !project_->is_read_only()) {
        if (const ks::Result<void> sent = project_->game->send_edits(); !sent) {
            tell("The game lacks your last edit", sent.error());
            dialogs_.back().choices = {{"Stay"}, {"Leave", then}, {"Cancel"}};
            return;
        }
    }
    if (!project_->has_changes()) {
        then();
        return;
    }
    dialogs_.push_back({"Unsaved changes",
                        "Save the changes to " + names_of(project_->files_to_save()) + "?",
                        {{"Save", [this, then] { save(then); }}, {"Discard", then}, {"Cancel"}}});
}

void Editor::save(const Action& then) {
    std::vector<OpenFile*> changed = project_->files_to_save();
    std::erase_if(changed, [](const OpenFile* file) { return !file->changed_on_disk(); });
    if (changed.empty()) {
        overwrite(then);
        return;
    }
    dialogs_.push_back({"Changed on disk",
                        "Something else has changed " + names_of(changed) +
                            " since you opened or saved it. Overwriting loses its changes, and reloading loses yours.",
                        {{"Export a copy…", [this] { ask_for_export(); }},
                         {"Overwrite", [this, then] { overwrite(then); }},
                         {"Reload", [this] { open(project_->sources); }},
                         {"Cancel"}}});
}

void Editor::overwrite(const Action& then) {
    const std::vector<OpenFile*> files = project_->files_to_save();
    for (OpenFile* file : files) {
        if (const ks::Result<void> saved = file->save(); !saved) {
            tell("Cannot save", saved.error());
            dialogs_.back().text += "\n\nYour changes are still here. File > Export can write them elsewhere.";
            return;
        }
        // The problem list speaks only of the open file.
        for (const ks::Warning& warning : file->problems_on_disk()) {
            if (file != files.back() && warning.code == ks::ErrorCode::not_saved) {
                tell("Saved, but for a comment", warning);
            }
        }
    }
    announce("Saved " + names_of(files));
    notice_.reset();
    project_->workspace->problems.invalidate();
    recent_.note(project_->sources);
    then();
}

void Editor::ask_for_export() {
    const OpenFile& file = *project_->file;
    std::filesystem::path path = file.path();
    path.replace_extension(file.encoding().format == ks::Format::json ? ".keep" : ".json");
    const auto check = [this](const std::filesystem::path& target, const Encoding& encoding) {
        std::error_code ignored;
        if (std::filesystem::equivalent(target, project_->file->path(), ignored)) {
            dialogs_.push_back({"Cannot export", world_name() + " is the open file. Save it, or choose another name."});
        } else if (std::filesystem::exists(target, ignored)) {
            dialogs_.push_back({"File exists",
                                "There is a " + shown_name(target) + " already. Replace it?",
                                {{"Other name…", [this] { ask_for_export(); }},
                                 {"Replace", [this, target, encoding] { export_to(target, encoding); }},
                                 {"Cancel"}}});
        } else {
            export_to(target, encoding);
        }
    };
    picker_.emplace("Export", path, FilePicker::Purpose::export_file, check);
}

void Editor::export_to(const std::filesystem::path& path, const Encoding& encoding) {
    if (const ks::Result<void> written = project_->file->export_to(path, encoding); !written) {
        tell("Cannot export", written.error());
        return;
    }
    announce("Exported " + shown_name(path) +
             (project_->files_to_save().size() > 1 ? ", without what was applied to prefabs" : ""));
}

} // namespace editor
