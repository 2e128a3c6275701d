#pragma once

#include "base/problems.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace keepsake::detail {

/// A value in JSON text. As an item of a container it also owns the comments before it, and those after it on its line:
///
///     lead   start   begin   end   comma   tail_end
///     | // a | "key": | value |     |, // b |
struct TextNode {
    enum class Shape : std::uint8_t { scalar, array, object };

    Shape shape = Shape::scalar;
    /// It is an entity reference, or has one inside.
    bool has_references = false;
    /// Without escapes.
    std::string key;
    /// Of the value alone.
    std::string_view text;
    /// Of the line on which the item starts.
    std::string_view indent;
    std::size_t lead = 0;
    std::size_t start = 0;
    std::size_t begin = 0;
    std::size_t end = 0;
    std::size_t comma = nowhere;
    std::size_t tail_end = 0;
    /// Equal for values that are spelled alike, whatever their layout and the order of their keys.
    std::uint64_t hash = 0;
    std::vector<TextNode> items;

    [[nodiscard]] bool is_array() const noexcept { return shape == Shape::array; }
    [[nodiscard]] bool is_object() const noexcept { return shape == Shape::object; }
    /// The last member with this key, or null. It takes linear time.
    [[nodiscard]] const TextNode* find(std::string_view wanted) const noexcept;
    /// The elements of a member; none if it is absent or null.
    [[nodiscard]] const std::vector<TextNode>& list(std::string_view wanted) const noexcept;
    /// A member as a string; empty if it is none.
    [[nodiscard]] std::string string(std::string_view wanted) const;
    /// A member as an unsigned integer, in any spelling.
    [[nodiscard]] std::optional<std::uint64_t> number(std::string_view wanted) const;
    /// What is under the key that makes this an entity reference; else null.
    [[nodiscard]] const TextNode* reference() const noexcept;
};

/// JSON text with the place of everything in it. It borrows the text.
struct TextTree {
    /// The work on a tree is recursive, so its depth must suit a small stack.
    static constexpr std::size_t max_depth = 400;

    std::string_view text;
    TextNode root;

    /// The text must have passed a JsonReader. Nothing if it is nested too deeply.
    [[nodiscard]] static std::optional<TextTree> parse(std::string_view text);
};

/// In order, as views of the text.
[[nodiscard]] std::vector<std::string_view> comments_in(std::string_view json);

/// Whether two values are spelled alike, apart from layout and the order of keys.
[[nodiscard]] bool spelled_alike(const TextNode& left, const TextNode& right);

inline constexpr std::string_view json_space = " \t\r\n";
inline constexpr std::string_view line_breaks = "\r\n";

[[nodiscard]] inline bool has_line_break(std::string_view text) noexcept {
    return text.find_first_of(line_breaks) != std::string_view::npos;
}

} // namespace keepsake::detail
