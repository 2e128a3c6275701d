#pragma once

/// @file
/// Options of Scene::save and Scene::capture. See docs/saving.md.

#include <keepsake/entity.hpp>
#include <keepsake/format.hpp>
#include <keepsake/limits.hpp>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace keepsake {

/// What Scene::save writes, and how. The defaults save the whole world.
struct SaveOptions {
    /// Unless set: what the extension asks for in save_file, and otherwise packed.
    std::optional<Format> format = {};
    /// Indents JSON.
    bool pretty = false;
    /// zstd, for packed only.
    bool compress = false;
    /// Whether Scene::metadata() is saved.
    bool metadata = true;
    /// Adds the time and, to the metadata, `entityCount` and `componentTypeCount`. Without it equal worlds give equal
    /// bytes.
    bool timestamp = false;
    /// First gives a guid to each saved entity that has none. The entities keep them.
    bool assign_guids = false;
    /// Only these component types, by name, and only the entities that have one of them. Empty means all.
    std::vector<std::string> components = {};
    /// Only the entities for which this is true. One whose parent is left out is saved as a root.
    std::function<bool(Entity)> entities = {};
    /// Whether scene data and resources are saved.
    bool scene_data = true;
    /// Fails on any warning.
    bool strict = false;
    /// Checked on writing too, so that a reader with the same limits accepts the result.
    Limits limits = {};
};

/// How Scene::capture checks the world.
struct CaptureOptions {
    /// A world that is nested deeper than these allow fails the capture.
    Limits limits = {};
};

} // namespace keepsake
