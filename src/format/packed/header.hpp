#pragma once

#include "format/packed/frame.hpp"
#include "snapshot/snapshot_data.hpp"

#include <string_view>
#include <vector>

// docs/packed-format.md specifies the bytes.

namespace keepsake::detail {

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
    std::uint16_t format_version = 0;
    bool is_plain_data = false;
    std::string name = {};
    std::uint32_t scene_version = 1;
    std::optional<Date> time = {};
    Value metadata = {};
    std::vector<TableTypePtr> types = {};
    std::vector<SectionEntry> sections = {};
};

/// From the magic to the header's checksum. Its size does not depend on the content of the entries, so a writer can
/// leave room for it and fill it in last.
[[nodiscard]] Bytes encode_header(const PackedHeader& header);

/// Of a scene or of plain data. `expected` is for the message about anything else.
Result<PackedHeader> decode_header(ByteView file, const Limits& limits, FileKind expected = FileKind::scene);

/// The description of a table. Reading gives null if it is not sound.
void write_type(const TableType& type, ByteWriter& out);
[[nodiscard]] TableTypePtr read_type(ByteReader& in, const Limits& limits);

/// An object or a null whose members keep to the limit of nesting; else it fails the reader.
Result<Value> read_checked_object(ByteReader& in, const Limits& limits);

} // namespace keepsake::detail
