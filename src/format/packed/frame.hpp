#pragma once

#include "base/byte_io.hpp"

#include <keepsake/detail/function_ref.hpp>
#include <keepsake/limits.hpp>
#include <keepsake/result.hpp>
#include <keepsake/version.hpp>

namespace keepsake::detail {

// What every packed file starts with: the magic, the versions, one block of bytes, and a checksum of it all.

inline constexpr std::string_view packed_magic = "\x89KEEP\r\n\x1a";
/// What comes before the block.
inline constexpr std::size_t preamble_size = 16;
/// The format version of a scene whose thumbnail follows its frame.
inline constexpr std::uint16_t thumbnail_format_version = 2;
/// That of a replay which has edits of bytes.
inline constexpr std::uint16_t edited_replay_version = 2;

/// The numbers are the packed format's.
enum class FileKind : std::uint16_t { scene = 1, plain_data, archive, delta, replay };

/// Such as `a scene`.
[[nodiscard]] std::string describe(FileKind kind);
[[nodiscard]] Error wrong_kind(FileKind expected, FileKind found);

/// The writer must be empty. The block is what it is given between the two calls.
void begin_frame(FileKind kind, ByteWriter& out, std::uint16_t format_version = packed_format_version);
void end_frame(ByteWriter& out);

/// How many bytes the frame has, as far as `start` tells.
[[nodiscard]] std::uint64_t frame_size(ByteView start) noexcept;

struct Frame {
    std::uint16_t format_version = 0;
    FileKind kind = FileKind::scene;
    ByteView block;
};

Result<Frame> read_frame(ByteView file);

/// A file that is a frame and nothing more. On failure `out` is empty.
Result<void> write_whole_frame(FileKind kind, FunctionRef<void(ByteWriter&)> write_content, bool compress,
                               const Limits& limits, Bytes& out, std::uint16_t format_version = packed_format_version);

/// The content of such a file. It lies in `file` or, if it was compressed, in `unpacked`.
Result<ByteView> read_whole_frame(FileKind kind, ByteView file, const Limits& limits, Bytes& unpacked);

} // namespace keepsake::detail
