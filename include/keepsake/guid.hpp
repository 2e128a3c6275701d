#pragma once

/// @file
/// Names for entities and subsystems that last across files.

#include <keepsake/result.hpp>

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace keepsake {

/// A 128-bit name that stays the same across files. As a component, it is its entity's guid.
struct Guid {
    /// In the order that to_string() prints them.
    std::array<std::uint8_t, 16> bytes{};

    /// A new version 4 UUID.
    [[nodiscard]] static Guid random();
    /// Reads 32 hex digits in either case, with or without a UUID's hyphens and braces.
    [[nodiscard]] static Result<Guid> parse(std::string_view text);
    /// The guid of an entity that a file calls `text`: the UUID if it is one, else a hash of the text.
    [[nodiscard]] static Guid from_text(std::string_view text);

    /// Lower case, with hyphens.
    [[nodiscard]] std::string to_string() const;
    /// False for the all-zero guid, which names nothing.
    explicit operator bool() const noexcept { return *this != Guid{}; }

    friend auto operator<=>(const Guid&, const Guid&) = default;
};

} // namespace keepsake

/// Lets a Guid be the key of an unordered container.
template <>
struct std::hash<keepsake::Guid> {
    /// It differs between standard libraries, so do not save it.
    std::size_t operator()(const keepsake::Guid& guid) const noexcept {
        return std::hash<std::string_view>{}({reinterpret_cast<const char*>(guid.bytes.data()), guid.bytes.size()});
    }
};
