#pragma once

#include <keepsake/bytes.hpp>
#include <keepsake/limits.hpp>
#include <keepsake/value.hpp>

#include <cstdint>

namespace keepsake::detail {

/// How many bytes of a save inspect() needs, as far as `start` tells. A document has no header, so it needs them all.
[[nodiscard]] std::uint64_t size_to_inspect(ByteView start) noexcept;

/// Whether no program could read the save. One that this program refuses, for its version or a value, is not damaged.
/// If it can be read, `metadata` gets its own.
[[nodiscard]] bool is_damaged(ByteView save, const Limits& limits, Value* metadata = nullptr);
/// The same, from the first size_to_inspect() bytes.
[[nodiscard]] bool has_damaged_header(ByteView start, const Limits& limits);

} // namespace keepsake::detail
