#pragma once

/// @file
/// A cheap look at a save, for load menus and tools.

#include <keepsake/bytes.hpp>
#include <keepsake/date.hpp>
#include <keepsake/format.hpp>
#include <keepsake/result.hpp>
#include <keepsake/value.hpp>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace keepsake {

/// How much a save has of one component type at one version.
struct ComponentInfo {
    /// The name in the file, which may be a former one.
    std::string type;
    /// The version that these were saved at.
    std::uint32_t version = 1;
    /// The entities that have one.
    std::uint64_t count = 0;
    /// What these components take in the file.
    std::uint64_t bytes = 0;
};

/// Where the bytes of a save go. The parts add up to `total`, and are counted as stored, after any compression.
struct SizeInfo {
    /// The whole save.
    std::uint64_t total = 0;
    /// The name, versions, metadata and list of types, and in a document all that lies between the other parts.
    std::uint64_t header = 0;
    /// The pixels of a slot's thumbnail.
    std::uint64_t thumbnail = 0;
    /// Ids, names, guids, the hierarchy and the other properties.
    std::uint64_t entities = 0;
    /// Those of SaveInfo::components.
    std::uint64_t components = 0;
    /// Scene data and resources, or the object of plain data.
    std::uint64_t data = 0;
};

/// What inspect() tells of a save.
struct SaveInfo {
    /// As told by the content.
    Format format = Format::packed;
    /// The packed format's version; 0 for the others, which have none.
    std::uint16_t format_version = 0;
    /// Only a packed save can be.
    bool compressed = false;
    /// For plain data, the name of its type; `scene_version` is then that type's version. Empty for a scene.
    std::string data_type;
    /// Unchecked text from the file: show it through printable().
    std::string scene_name;
    /// The file's, which may differ from the schema's.
    std::uint32_t scene_version = 1;
    /// Only if it was saved with a timestamp.
    std::optional<Date> time;
    /// Children included.
    std::uint64_t entity_count = 0;
    /// By type name, then version.
    std::vector<ComponentInfo> components;
    /// An object.
    Value metadata = Value::Object{};
    /// What each part takes.
    SizeInfo sizes = {};
};

/// Describes a save without building a world. Of a packed save it reads and verifies the header alone.
Result<SaveInfo> inspect(ByteView bytes, const DecodeOptions& options = {});
/// As inspect(), for a file.
Result<SaveInfo> inspect_file(const std::filesystem::path& path, const DecodeOptions& options = {});

} // namespace keepsake
