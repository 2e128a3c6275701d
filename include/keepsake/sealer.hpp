#pragma once

/// @file
/// The interface through which slots seal saves, so that the core needs no cryptography library.

#include <keepsake/bytes.hpp>
#include <keepsake/result.hpp>

#include <cstdint>
#include <string_view>

namespace keepsake {
namespace detail {
inline constexpr std::string_view sealed_magic = "\x89SEAL\r\n\x1a";
} // namespace detail

/// Signs or encrypts saves. make_sealer(), in <keepsake/seal.hpp>, gives one. Any threads may use it at once.
///
/// Opening fails with `damaged` for what a disk could have done, and only then does a slot fall back to a backup.
/// Any other save that was not sealed with this key gives `wrong_key`.
class Sealer {
public:
    Sealer() = default;
    Sealer(const Sealer&) = delete;
    Sealer& operator=(const Sealer&) = delete;
    virtual ~Sealer() = default;

    /// Wraps a save so that unseal() notices any edit.
    virtual Result<Bytes> seal(ByteView save) const = 0;
    /// Verifies the seal, and gives the save back. Fails with `damaged` or `wrong_key`.
    virtual Result<Bytes> unseal(ByteView sealed) const = 0;

    /// How many bytes unseal_header() needs, as far as `start` tells.
    [[nodiscard]] virtual std::uint64_t header_size(ByteView start) const = 0;
    /// From the start of a sealed save, as much of the save as inspect() needs.
    virtual Result<Bytes> unseal_header(ByteView start) const = 0;

    /// For salvage(): what is there of a sealed save that may be damaged or cut short. No seal vouches for the result,
    /// so it may as well have been edited. Unless overridden, it is unseal().
    virtual Result<Bytes> unseal_unverified(ByteView sealed) const { return unseal(sealed); }
};

/// Whether the bytes begin as those from make_sealer() do. It proves nothing about them.
[[nodiscard]] bool is_sealed(ByteView start) noexcept;

} // namespace keepsake
