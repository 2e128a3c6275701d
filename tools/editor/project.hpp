#pragma once

#include "attachment.hpp"
#include "open_file.hpp"
#include "prefab_library.hpp"
#include "sources.hpp"
#include "workspace.hpp"

#include <memory>
#include <optional>

namespace editor {

/// All that is open: a file or a running game or neither, with the schema and the prefabs.
struct Project {
    /// Builds the panels anew, for another schema or other rights. The view and the selection stay.
    void make_workspace();

    [[nodiscard]] ks::Scene& scene() const { return file ? file->scene() : game->scene(); }
    /// The user's choice, or else the running game's own.
    [[nodiscard]] const std::optional<ks::SchemaFile>& types() const {
        return schema || !game ? schema : game->schema_file();
    }
    [[nodiscard]] bool is_read_only() const;
    /// The prefab files with changes, and then the open file. That is the order to save them in, since an applied
    /// override must reach its prefab before it leaves the level.
    [[nodiscard]] std::vector<OpenFile*> files_to_save() const;
    [[nodiscard]] bool has_changes() const;

    Sources sources;
    std::optional<ks::SchemaFile> schema;
    PrefabLibrary library;
    std::unique_ptr<OpenFile> file;
    std::unique_ptr<tools::Attachment> game;
    /// Null with neither a file nor a game.
    std::unique_ptr<Workspace> workspace;
};

} // namespace editor
