#pragma once

#include "format/decoded.hpp"

namespace keepsake::detail {

class Expansion;
struct PackedHeader;

/// Where the pixels of a slot's thumbnail go. A file has them apart, so that damage to them costs nothing else. That
/// takes format version 2, which a peer that speaks protocol 1 may not read.
enum class Pixels : std::uint8_t { in_header, apart };

/// The snapshot must not dangle. Returns the size of the content before compression.
std::uint64_t write_packed(const SnapshotData& world, bool compress, ByteWriter& out, const Executor& executor = {},
                           Pixels pixels = Pixels::in_header);

[[nodiscard]] Error content_too_large(const Limits& limits);

/// Tables that were not compressed borrow their rows from `file`.
void read_packed(ByteView file, const ReadRequest& request, Decoded& result, Problems& problems);

/// Verifies one section, of which `stored` are the bytes, and gives it to the world. It may borrow from them.
Result<void> read_packed_section(ByteView stored, const PackedHeader& header, std::size_t index, SnapshotData& world,
                                 const Limits& limits, Expansion& expansion);
/// As messages call it.
[[nodiscard]] std::string_view section_name(const PackedHeader& header, std::size_t index);

} // namespace keepsake::detail
