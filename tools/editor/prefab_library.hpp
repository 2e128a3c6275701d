#pragma once

#include "instances.hpp"
#include "open_file.hpp"

#include <keepsake/game_files.hpp>

#include <filesystem>
#include <memory>
#include <vector>

namespace editor {

/// The open prefab files. Applying an override edits them in memory, in step with the level's history, until they are
/// saved with the level.
class PrefabLibrary {
public:
    /// Adds a file, or those in and below a folder. On failure nothing is added.
    ks::Result<void> open(const std::filesystem::path& path);
    /// Reads every file anew, and drops what was applied. On failure it is as it was.
    ks::Result<void> reload();
    ks::Result<void> use_schema(std::optional<ks::SchemaFile> schema);

    /// One object for the library's life.
    [[nodiscard]] const PrefabsByName& prefabs() const { return prefabs_; }
    /// It grows whenever the prefabs change.
    [[nodiscard]] std::uint64_t revision() const { return revision_; }
    [[nodiscard]] const std::vector<std::unique_ptr<OpenFile>>& files() const { return files_; }
    /// For checking a level. Nothing while no file is open.
    [[nodiscard]] const std::optional<ks::PrefabFiles>& outlines() const { return outlines_; }
    [[nodiscard]] bool has_file(const std::filesystem::path& path) const;
    /// Whether an override was ever applied, so that the level's history depends on it.
    [[nodiscard]] bool was_edited() const { return !steps_.empty(); }

    /// Gives the prefab an override of the entity, which keeps it. It must be one step of the level's history, with a
    /// label that starts with ks::detail::apply_label.
    ks::Result<void> apply(const Instances& level, ks::Entity entity, const std::string& path);
    /// Undoes or redoes what the level's history has. Call it after each change of that.
    ks::Result<void> follow(const ks::History& level);

private:
    ks::Result<void> resolve();
    ks::Result<void> write_override(const Instances& level, ks::Entity entity, const std::string& path,
                                    ks::Entity source);

    std::vector<std::filesystem::path> paths_;
    std::optional<ks::PrefabFiles> outlines_;
    std::vector<std::unique_ptr<OpenFile>> files_;
    std::optional<ks::SchemaFile> schema_;
    PrefabsByName prefabs_;
    std::uint64_t revision_ = 0;
    /// For each override that was applied, the file that has a step for it; null if the prefab had that value.
    std::vector<OpenFile*> steps_;
    std::size_t steps_done_ = 0;
    /// How many such steps the level's history had before and after its position. It forgets its oldest.
    std::size_t seen_done_ = 0;
    std::size_t seen_undone_ = 0;
};

} // namespace editor
