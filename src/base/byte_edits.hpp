#pragma once

#include "base/byte_io.hpp"

#include <optional>

namespace keepsake::detail {

// The way from one run of bytes to another that is nearly the same. It is a list of edits, each a varint count of bytes
// to keep, a varint count to drop, and a string to put in. What follows the last edit is kept.

/// Fewer bytes than this are not worth editing.
inline constexpr std::size_t least_edited_size = 1024;

/// Nothing if the edits would take more than `most` bytes. Its time is linear in the sizes.
[[nodiscard]] std::optional<Bytes> find_edits(ByteView before, ByteView after, std::size_t most);

/// Whether the bytes are a list of edits that reaches no further than `size`.
[[nodiscard]] bool edits_fit(ByteView edits, std::uint64_t size) noexcept;

// For all that follows, the edits must fit.

void write_edited(ByteView before, ByteView edits, ByteWriter& out);
[[nodiscard]] Bytes edited(ByteView before, ByteView edits);
/// False, with nothing changed, if an edit would move what follows it.
[[nodiscard]] bool edit_in_place(std::span<std::byte> bytes, ByteView edits) noexcept;

/// The edits that lead back.
[[nodiscard]] Bytes reversed_edits(ByteView before, ByteView edits);
/// The edits that do what these two do in turn.
[[nodiscard]] Bytes joined_edits(ByteView first, ByteView second);

} // namespace keepsake::detail
