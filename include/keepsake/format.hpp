#pragma once

/// @file
/// The formats of a save, and conversion between bytes and snapshots without the game's types.

#include <keepsake/bytes.hpp>
#include <keepsake/limits.hpp>
#include <keepsake/result.hpp>
#include <keepsake/snapshot.hpp>
#include <keepsake/value.hpp>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace keepsake {

/// How a save or a delta is written. Later releases may add formats.
enum class Format : std::uint8_t {
    packed,  ///< Binary and checksummed, and the fastest. See docs/packed-format.md.
    json,    ///< Text, for level files and version control. See docs/scene-document.md.
    msgpack, ///< The same document as MessagePack, for other languages.
};

/// "packed", "json" or "msgpack".
[[nodiscard]] std::string_view to_string(Format format) noexcept;

/// What a file's extension asks for, in either case: `.keep`; `.json`, `.ecs`; `.msgpack`.
/// It only chooses what to write. Readers go by content.
[[nodiscard]] std::optional<Format> format_for_path(const std::filesystem::path& path);

/// How encode() writes a snapshot.
struct EncodeOptions {
    /// Readers tell the format by the content.
    Format format = Format::packed;
    /// Indents JSON.
    bool pretty = false;
    /// zstd, for packed only.
    bool compress = false;
    /// Fails on any warning.
    bool strict = false;
    /// Checked on writing too, so that a reader with the same limits accepts the result.
    Limits limits = {};
};

/// What a save or an encode() wrote.
struct SaveReport {
    /// What did not stop the call, but would have with `strict`.
    std::vector<Warning> warnings;
    /// Children included.
    std::size_t entity_count = 0;
    /// The size of the output, after any compression.
    std::size_t bytes = 0;
};

/// Replaces the content of `out` with the snapshot as a save. On failure `out` is empty.
Result<SaveReport> encode(const Snapshot& snapshot, Bytes& out, const EncodeOptions& options = {});

/// How input is read and checked.
struct DecodeOptions {
    /// What messages call the input, such as its file name.
    std::string source = {};
    /// Fails on any warning.
    bool strict = false;
    /// Input that is past them fails with `limit_exceeded`.
    Limits limits = {};
};

/// What a read found besides the content.
struct DecodeReport {
    /// What did not stop the call, but would have with `strict`.
    std::vector<Warning> warnings;
    /// As told by the content.
    Format format = Format::packed;
};

/// Reads a scene or plain data in any format, with all its content and without the game's types. On failure `out` is
/// unchanged.
Result<DecodeReport> decode(ByteView bytes, Snapshot& out, const DecodeOptions& options = {});

/// A value as JSON text, as scene documents hold it.
[[nodiscard]] std::string to_json(const Value& value, bool pretty = false);

/// The way back, as leniently as a scene is read.
Result<Value> from_json(ByteView text, const DecodeOptions& options = {});

} // namespace keepsake
