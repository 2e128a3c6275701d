#include "level/copy_keys.hpp"

#include <algorithm>
#include <charconv>

namespace keepsake::detail {

namespace {

struct NumberedKey {
    std::string_view stem;
    std::uint64_t number = 0;
};

NumberedKey split_number(std::string_view key, std::string_view mark) {
    const std::size_t at = key.rfind(mark);
    if (at == std::string_view::npos) {
        return {key};
    }
    const std::string_view digits = key.substr(at + mark.size());
    std::uint32_t number = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return error == std::errc{} && end == digits.data() + digits.size() ? NumberedKey{key.substr(0, at), number}
                                                                        : NumberedKey{key};
}

} // namespace

std::string original_key(std::string_view key) {
    // The game may have added to the key that it got.
    std::string original{key};
    for (std::size_t at = 0; (at = original.find(copy_mark, at)) != std::string::npos;) {
        original.erase(at, original.find_first_not_of("0123456789", at + copy_mark.size()) - at);
    }
    return original;
}

void KeyNumbers::note(std::string_view key) {
    if (const auto [stem, number] = split_number(key, mark_); number != 0 || knows_originals_) {
        std::uint64_t& next = next_[std::string{stem}];
        next = std::max(next, number + 1);
    }
}

std::string KeyNumbers::key_for_copy(std::string_view key, bool may_keep) {
    const auto [stem, number] = split_number(key, mark_);
    std::uint64_t& next = next_[std::string{stem}];
    if (may_keep && next <= number) {
        next = number + 1;
        return std::string{key};
    }
    next = std::max(next, number + 1);
    return std::string{stem}.append(mark_).append(std::to_string(next++));
}

} // namespace keepsake::detail
