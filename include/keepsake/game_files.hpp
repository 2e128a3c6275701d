#pragma once

/// @file
/// Tells whether a game would load a file, from the game's own files and without its code.

#include <keepsake/bytes.hpp>
#include <keepsake/format.hpp>
#include <keepsake/result.hpp>
#include <keepsake/schema_file.hpp>
#include <keepsake/validate.hpp>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace keepsake {

namespace detail {
struct PrefabOutlines;
} // namespace detail

/// The names and parts of the prefabs in a game's files. Immutable and cheap to copy, so any threads may share it.
class PrefabFiles {
public:
    /// Reads each file as Prefabs::load_file does, in any order. A folder stands for the files in and below it that end
    /// in `.prefab` or as format_for_path() knows. It fails on a file that is not valid, a cycle, or a folder without
    /// any.
    static Result<PrefabFiles> open(const std::vector<std::filesystem::path>& paths, const Limits& limits = {});

    /// Sorted.
    [[nodiscard]] std::vector<std::string> names() const;

private:
    friend struct detail::PrefabOutlines;
    explicit PrefabFiles(std::shared_ptr<const detail::PrefabOutlines> outlines) noexcept
        : outlines_{std::move(outlines)} {}

    std::shared_ptr<const detail::PrefabOutlines> outlines_;
};

/// What a tool has of a game. The more it has, the more validate() can check.
struct GameFiles {
    /// For the types, versions and ranges of the game's components and resources.
    std::optional<SchemaFile> schema = {};
    /// For the prefabs and parts that instances name.
    std::optional<PrefabFiles> prefabs = {};
};

/// Checks a scene or plain data for all that a load would refuse, as far as the files can tell. The library's own
/// types, such as `ks.Placed` and `ks.Prefab`, are checked even with no files.
///
/// Unless the file is a save game, it also reports mistakes that a load lets pass. A Placed key that comes twice is a
/// warning. An instance of a prefab or part that `prefabs` lacks is an error, if the file has no record of its prefabs.
ValidationReport validate(ByteView bytes, const GameFiles& game, const DecodeOptions& options = {});

} // namespace keepsake
