#pragma once

#include "format/rewrite/text_writer.hpp"

// Which items of a container are the same item in the three documents, and in what order the result has them.

namespace keepsake::detail {

using KeyOfItem = FunctionRef<std::string(const TextNode&)>;

/// For containers whose order means nothing. Every written item is listed, in its order, and each that only the new
/// content has follows the one that it follows there. Any of the containers may be null.
[[nodiscard]] std::vector<Counterparts> match_by_key(const Counterparts& containers, KeyOfItem key_of);
[[nodiscard]] std::vector<Counterparts> match_members(const Counterparts& objects);

/// The elements of the new array. The written one must be as long as the one before.
[[nodiscard]] std::vector<Counterparts> match_elements(const Counterparts& arrays);

/// Whether an item was in the content, and no longer is.
[[nodiscard]] inline bool is_removed(const Counterparts& item) noexcept {
    return item.before != nullptr && item.after == nullptr;
}

[[nodiscard]] inline bool is_unchanged(const Counterparts& item) noexcept {
    return item.before != nullptr && item.after != nullptr && item.before->hash == item.after->hash;
}

/// Whether the result does without a member: it is removed, or is a default that was left out.
[[nodiscard]] inline bool is_left_out(const Counterparts& member) noexcept {
    return is_removed(member) || (member.written == nullptr && is_unchanged(member));
}

/// `kept` in its order, with each of `wanted` that it lacks put after the one that it follows in `wanted`.
/// Items are the same if their `after` is.
[[nodiscard]] std::vector<Counterparts> interleave(std::span<const Counterparts> kept,
                                                   std::span<const Counterparts> wanted);

} // namespace keepsake::detail
