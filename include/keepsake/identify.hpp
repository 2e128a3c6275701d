#pragma once

/// @file
/// Tells the kinds of Keepsake's files apart by their content.

#include <keepsake/bytes.hpp>
#include <keepsake/format.hpp>
#include <keepsake/result.hpp>

#include <cstdint>
#include <string_view>

namespace keepsake {

/// What a file of Keepsake's holds. Later releases may add kinds.
enum class ContentKind : std::uint8_t {
    scene,       ///< For Scene::load or decode().
    plain_data,  ///< One of the game's objects, saved without a scene. See docs/plain-data.md.
    delta,       ///< For decode() into a Delta.
    archive,     ///< For ArchiveReader or load_archive().
    replay,      ///< For Timeline::load.
    schema_file, ///< For SchemaFile::open.
    sealed_save, ///< For Sealer::unseal, which gives the save inside.
};

/// The kind's name as spelled above.
[[nodiscard]] std::string_view to_string(ContentKind kind) noexcept;

/// Tells which reader some bytes are for. It does not promise that they are valid. For anything else, and for a file
/// that is too broken to tell, it gives the error that a load would.
Result<ContentKind> identify(ByteView bytes, const DecodeOptions& options = {});

} // namespace keepsake
