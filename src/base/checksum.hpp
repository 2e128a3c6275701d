#pragma once

#include <keepsake/bytes.hpp>

#include <array>
#include <cstdint>
#include <memory>

namespace keepsake::detail {

/// XXH3 of 64 bits.
[[nodiscard]] std::uint64_t checksum(ByteView bytes) noexcept;
/// XXH3 of 128 bits, most significant byte first.
[[nodiscard]] std::array<std::uint8_t, 16> wide_hash(ByteView bytes) noexcept;

/// checksum() of bytes that come in pieces, so that each can be summed while it is in cache.
class RunningChecksum {
public:
    RunningChecksum();

    void add(ByteView bytes) noexcept;
    /// The sum so far. Starts a new one.
    [[nodiscard]] std::uint64_t finish() noexcept;

private:
    /// An XXH3_state_t, which cannot be declared here: XXH_INLINE_ALL renames it.
    std::unique_ptr<void, void (*)(void*)> state_;
};

} // namespace keepsake::detail
