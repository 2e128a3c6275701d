#include "layout/flags.hpp"

#include "base/text.hpp"

#include <bit>
#include <charconv>

namespace keepsake::detail {

std::uint64_t flag_bits(const Layout& layout) noexcept {
    return ~std::uint64_t{0} >> (64 - 8 * layout.fixed_size);
}

std::string flags_text(const Layout& layout, std::uint64_t bits) {
    std::string text;
    std::uint64_t left = bits & flag_bits(layout);
    // Single bits first: a name for several may come to mean more of them.
    for (const bool singles : {true, false}) {
        for (const Enumerator& flag : layout.enumerators) {
            const std::uint64_t own = flag.bits & flag_bits(layout);
            if (std::has_single_bit(own) == singles && (own & ~bits) == 0 && (own & left) != 0) {
                text += concat(text.empty() ? "" : "|", flag.name);
                left &= ~own;
            }
        }
    }
    return text.empty() || left == 0 ? text : concat(text, "|", left);
}

std::vector<std::string_view> split_flags(std::string_view text) {
    std::vector<std::string_view> parts;
    for (std::size_t start = 0; start <= text.size() && !text.empty();) {
        std::string_view part = text.substr(start, text.find('|', start) - start);
        start += part.size() + 1;
        part.remove_prefix(std::min(part.find_first_not_of(' '), part.size()));
        parts.push_back(part.substr(0, part.find_last_not_of(' ') + 1));
    }
    return parts;
}

std::optional<std::uint64_t> unnamed_flags(std::string_view part) {
    std::uint64_t bits = 0;
    const auto [end, failure] = std::from_chars(part.data(), part.data() + part.size(), bits);
    return failure == std::errc{} && end == part.data() + part.size() ? std::optional{bits} : std::nullopt;
}

bool is_flag_name(std::string_view name) {
    return split_flags(name) == std::vector{name} && !unnamed_flags(name);
}

} // namespace keepsake::detail
