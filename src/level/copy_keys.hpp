#pragma once

#include <cstdint>
#include <map>
#include <string>

// The keys of copies. The game's clone of `coin` is `coin#copy1`, and a tool's is `coin#edit1`. They differ because in
// a save from before copies had keys of their own, `coin` stands for the game's clones too, but for no later edit.

namespace keepsake::detail {

inline constexpr std::string_view copy_mark = "#copy";
inline constexpr std::string_view edit_mark = "#edit";

/// Whether a clone in a game gave the key.
[[nodiscard]] inline bool is_copy_key(std::string_view key) noexcept {
    return key.find(copy_mark) != std::string_view::npos;
}
/// The key as it would be if clones kept theirs.
[[nodiscard]] std::string original_key(std::string_view key);

/// Hands out keys that come after all those that it has been told of.
class KeyNumbers {
public:
    /// Only with `knows_originals` does it remember the keys that have no number.
    KeyNumbers(std::string_view mark, bool knows_originals) : mark_{mark}, knows_originals_{knows_originals} {}

    [[nodiscard]] bool knows_originals() const noexcept { return knows_originals_; }
    void note(std::string_view key);
    /// With `may_keep`, that is the key itself if it is free.
    [[nodiscard]] std::string key_for_copy(std::string_view key, bool may_keep);

private:
    std::string_view mark_;
    bool knows_originals_;
    /// By the key without its number: the first number that is free. The original has 0.
    std::map<std::string, std::uint64_t, std::less<>> next_;
};

} // namespace keepsake::detail
