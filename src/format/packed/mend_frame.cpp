#include "format/packed/mend_frame.hpp"

#include "base/checksum.hpp"
#include "format/packed/frame.hpp"

#include <algorithm>
#include <bit>

namespace keepsake::detail {

namespace {

bool frame_holds(ByteView file) noexcept {
    const std::uint64_t size = frame_size(file);
    if (file.size() < size || !file.text().starts_with(packed_magic)) {
        return false;
    }
    const ByteView summed = file.first(static_cast<std::size_t>(size) - sizeof(std::uint64_t));
    return checksum(summed) == load_unaligned<std::uint64_t>(summed.data() + summed.size());
}

/// In format version 1 they are most of a slot's frame. They are found by their key, as the frame may be past parsing.
ByteView pixels_within(ByteView frame) {
    constexpr std::string_view key_and_tag = "\x06pixels\x08";
    ByteReader in{frame};
    in.bytes(frame.text().find(key_and_tag));
    in.bytes(key_and_tag.size());
    const ByteView pixels = in.string();
    return in.ok() ? pixels : ByteView{frame.data(), 0};
}

bool mend_byte(Bytes& file, std::size_t at, bool by_one_bit) {
    for (unsigned flips = 1; flips <= UINT8_MAX; ++flips) {
        if (std::has_single_bit(flips) == by_one_bit) {
            file[at] ^= static_cast<std::byte>(flips);
            if (frame_holds(file)) {
                return true;
            }
            file[at] ^= static_cast<std::byte>(flips);
        }
    }
    return false;
}

} // namespace

std::optional<std::size_t> mend_frame(Bytes& file, std::uint64_t budget) {
    if (file.size() < preamble_size) {
        return std::nullopt;
    }
    // If the frame seems to pass the end of the file, only its size can be at fault.
    const std::size_t size =
        frame_size(file) <= file.size() ? static_cast<std::size_t>(frame_size(file)) : preamble_size;
    const ByteView pixels = pixels_within({file.data(), size});
    const auto pixels_at = static_cast<std::size_t>(pixels.data() - file.data());
    const std::size_t places = size - pixels.size();
    for (const bool by_one_bit : {true, false}) {
        const std::uint64_t tries = by_one_bit ? 8 : UINT8_MAX - 8;
        if (places * tries > budget / size) {
            break;
        }
        for (std::size_t place = 0; place < places; ++place) {
            if (const std::size_t at = place < pixels_at ? place : place + pixels.size();
                mend_byte(file, at, by_one_bit)) {
                return at;
            }
        }
    }
    return std::nullopt;
}

} // namespace keepsake::detail
