#pragma once

#include "format/packed/frame.hpp"
#include "snapshot/snapshot_data.hpp"

#include <string_view>
#include <vector>

// docs/packed-format.md specifies the bytes.

namespace keepsake::detail {

class KnownTypes;

enum class Compression : std::uint8_t { none, zstd };

struct SectionEntry {
    std::uint32_t ids = 0;
    std::uint8_t id_width = 4;
    std::uint32_t gaps = 0;
    std::uint32_t unknown_fields = 0;
    Compression compression = Compression::none;
    std::uint64_t size = 0;
    std::uint64_t stored_size = 0;
    std::uint64_t checksum = 0;
};

/// The entities and the scene values come before the tables.
inline constexpr std::size_t sections_before_tables = 2;

struct PackedHeader {
    std::uint16_t format_version = packed_format_version;
    bool is_plain_data = false;
    std::string name = {};
    std::uint32_t scene_version = 1;
    std::optional<Date> time = {};
    Value metadata = {};
    std::vector<TableTypePtr> types = {};
    std::vector<SectionEntry> sections = {};
    /// Of the thumbnail's pixels, where they follow the frame. For readers: a writer finds them in the metadata.
    std::uint32_t pixels_size = 0;
    std::uint64_t pixels_checksum = 0;
};

/// The pixels of a slot's thumbnail in a save's metadata; null if it has none.
[[nodiscard]] const Bytes* thumbnail_pixels(const Value& metadata);

/// All that comes before the sections. Its size does not depend on the content of the entries, so a writer can leave
/// room for it and fill it in last.
[[nodiscard]] Bytes encode_header(const PackedHeader& header);
/// How many bytes that is, as far as `start` tells.
[[nodiscard]] std::uint64_t header_size(ByteView start) noexcept;

/// Of a scene or of plain data. `expected` is for the message about anything else.
Result<PackedHeader> decode_header(ByteView file, const Limits& limits, FileKind expected = FileKind::scene,
                                   KnownTypes* known = nullptr);
/// Its two steps: what the frame holds, and then the pixels, from the bytes after the frame.
Result<PackedHeader> decode_header_block(const Frame& frame, const Limits& limits, FileKind expected,
                                         KnownTypes* known = nullptr);
Result<void> read_pixels(ByteView rest, PackedHeader& header);

/// The description of a table. Reading gives null if it is not sound.
void write_type(const TableType& type, ByteWriter& out);
[[nodiscard]] TableTypePtr read_type(ByteReader& in, const Limits& limits);

/// An object or a null whose members keep to the limit of nesting; else it fails the reader.
Result<Value> read_checked_object(ByteReader& in, const Limits& limits);

} // namespace keepsake::detail
