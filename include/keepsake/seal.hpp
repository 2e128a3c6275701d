#pragma once

/// @file
/// Keys and sealers that sign or encrypt saves. All in this header needs the CMake target keepsake::seal.

#include <keepsake/result.hpp>
#include <keepsake/sealer.hpp>

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace keepsake {

/// The game's secret.
class SealKey {
public:
    /// A key's 256 bits.
    using Array = std::array<std::uint8_t, 32>;

    /// The bytes should be random, as from random(), and not a password.
    explicit SealKey(const Array& bytes) noexcept : bytes_{bytes} {}

    /// From the system's secure generator. Keep it: no other key opens what it seals.
    [[nodiscard]] static SealKey random();
    /// Reads 64 hex digits, with any white space around them.
    [[nodiscard]] static Result<SealKey> parse(std::string_view text);
    /// A key file holds what parse() reads, or exactly the 32 bytes.
    [[nodiscard]] static Result<SealKey> read_file(const std::filesystem::path& path);

    /// The secret itself, so keep it out of logs.
    [[nodiscard]] const Array& bytes() const noexcept { return bytes_; }
    /// 64 hex digits.
    [[nodiscard]] std::string to_string() const;

private:
    Array bytes_;
};

/// What a sealer from make_sealer() writes.
struct SealOptions {
    /// A seal always shows edits. This also hides the content.
    bool encrypt = false;
};

/// The options choose what it writes. It opens both kinds.
[[nodiscard]] std::shared_ptr<const Sealer> make_sealer(const SealKey& key, const SealOptions& options = {});

/// The options with which a save was sealed, to seal it in the same way again. It needs no key, so it does not show
/// that the save is genuine. Fails with `wrong_kind` if there is no seal, and with `damaged` if its start is not sound.
Result<SealOptions> seal_options_of(ByteView sealed);

} // namespace keepsake
