#include "inspector/flags.hpp"

#include "inspector/field_type.hpp"

#include <bit>
#include <charconv>

namespace keepsake::detail::panels {
namespace {

std::uint64_t bits_of_number(const Value& number) {
    return number.as<std::uint64_t>().value_or(static_cast<std::uint64_t>(number.as<std::int64_t>().value_or(0)));
}

} // namespace

std::uint64_t bits_of_flags(const Value& values, const Value& flags) {
    std::uint64_t bits = bits_of_number(flags);
    for (std::string_view rest = text_in(flags); !rest.empty();) {
        const std::string_view part = rest.substr(0, rest.find('|'));
        rest.remove_prefix(std::min(part.size() + 1, rest.size()));
        std::uint64_t own = bits_of_number(values[part]["number"]);
        std::from_chars(part.data(), part.data() + (values.contains(part) ? 0 : part.size()), own);
        bits |= own;
    }
    return bits;
}

Value flags_of_bits(const Value& values, std::uint64_t bits) {
    std::string text;
    std::uint64_t left = bits;
    for (const auto& [name, description] : members_in(values)) {
        const Value& number = description["number"];
        // The highest bit of a signed enum is a negative number, all of whose further bits are set.
        const std::uint64_t own = bits_of_number(number);
        if (std::has_single_bit(number.as<std::int64_t>().value_or(0) < 0 ? -own : own) && (own & bits) == own) {
            text += (text.empty() ? "" : "|") + name;
            left &= ~own;
        }
    }
    return text.empty() ? Value{left} : left == 0 ? Value{text} : Value{text + "|" + std::to_string(left)};
}

} // namespace keepsake::detail::panels
