#pragma once

#include <keepsake/bytes.hpp>

#include <cstdint>
#include <optional>

namespace keepsake::detail {

/// Finds the one byte that keeps a packed file's frame from passing its checksum, puts it right, and gives its offset.
/// It does not look among the pixels of a thumbnail. It first tries flipped bits and then all values, and leaves out
/// either search if that would sum more than `budget` bytes.
[[nodiscard]] std::optional<std::size_t> mend_frame(Bytes& file, std::uint64_t budget);

} // namespace keepsake::detail
