#pragma once

/// @file
/// Owned and borrowed bytes, which every reader and writer takes.

#include <concepts>
#include <cstddef>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace keepsake {

/// A buffer that the caller owns. Reusing one for every save spares the allocation and its page faults.
using Bytes = std::vector<std::byte>;

namespace detail {

template <class T>
concept ByteLike =
    std::same_as<T, std::byte> || std::same_as<T, char> || std::same_as<T, unsigned char> || std::same_as<T, char8_t>;

template <class Range>
concept ByteRange = requires(const Range& range) {
    range.size();
    requires ByteLike<std::remove_cvref_t<decltype(*range.data())>>;
};

} // namespace detail

/// Bytes that someone else owns: Bytes, a string, a span or a literal.
class ByteView : public std::span<const std::byte> {
public:
    /// No bytes.
    constexpr ByteView() noexcept = default;
    /// The `size` bytes at `data`, which must outlive the view.
    ByteView(const void* data, std::size_t size) noexcept : span{static_cast<const std::byte*>(data), size} {}
    /// Up to the null character, which is left out. `text` must not be null.
    ByteView(const char* text) noexcept : ByteView{std::string_view{text}} {}

    /// Any contiguous range of bytes or characters. It must outlive the view.
    template <detail::ByteRange Range>
    ByteView(const Range& range) noexcept : ByteView{range.data(), range.size()} {}

    /// The same bytes as characters.
    [[nodiscard]] std::string_view text() const noexcept { return {reinterpret_cast<const char*>(data()), size()}; }
};

} // namespace keepsake
