#pragma once

#include <keepsake/bytes.hpp>
#include <keepsake/result.hpp>

#include <array>
#include <cstdint>

namespace keepsake::detail {

// docs/slots.md specifies the bytes.

enum class SealKind : std::uint16_t { signed_only = 1, encrypted = 2 };

using KeyId = std::array<unsigned char, 8>;
using Nonce = std::array<unsigned char, 24>;

/// The preamble of a sealed save. The save's header and its body follow, each with a tag and a checksum of its own.
struct Envelope {
    static constexpr std::size_t size = 68;
    static constexpr std::size_t tag_size = 16;
    static constexpr std::size_t checksum_size = 8;
    static constexpr std::size_t trailer_size = tag_size + checksum_size;

    SealKind kind = SealKind::signed_only;
    std::uint64_t header_size = 0;
    std::uint64_t body_size = 0;
    KeyId key_id = {};
    Nonce nonce = {};

    /// From bytes that start with the magic.
    static Result<Envelope> decode(ByteView start);
    /// The same, once a byte that is wrong, if there is one, has been put right by the checksum.
    static Result<Envelope> decode_mended(ByteView start);
    [[nodiscard]] Bytes encode() const;

    [[nodiscard]] std::uint64_t body_offset() const noexcept { return size + header_size + trailer_size; }
    [[nodiscard]] std::uint64_t file_size() const noexcept { return body_offset() + body_size + trailer_size; }
};

[[nodiscard]] Error seal_cut_short();
[[nodiscard]] Error seal_fails_checksum();

} // namespace keepsake::detail
