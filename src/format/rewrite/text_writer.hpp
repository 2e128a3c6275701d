#pragma once

#include "format/rewrite/text_tree.hpp"

#include <keepsake/detail/function_ref.hpp>

#include <span>

namespace keepsake::detail {

/// An item of the result, in each of the three documents that has it.
struct Counterparts {
    /// As the person wrote it.
    const TextNode* written = nullptr;
    /// As we would write that.
    const TextNode* before = nullptr;
    /// As we would write the new content.
    const TextNode* after = nullptr;
};

/// How a file is laid out, so that new text looks like the old.
struct TextStyle {
    /// Empty if the file is on one line.
    std::string_view line_end;
    std::string_view indent = "  ";
    /// After a colon or a comma.
    std::string_view space = " ";
    /// Every item has a line of its own.
    bool is_expanded = false;

    [[nodiscard]] static TextStyle of(const TextTree& tree);
};

/// Puts a text together from pieces of the original and new ones. It knows commas, comments and indentation, and
/// nothing of scenes.
class TextWriter {
public:
    using WriteValue = FunctionRef<void(const Counterparts&)>;

    explicit TextWriter(const TextTree& original);

    [[nodiscard]] const TextStyle& style() const noexcept { return style_; }

    void copy(std::size_t from, std::size_t to);
    void copy(const TextNode& written) { copy(written.begin, written.end); }
    /// A value of the new content.
    void write_new(const TextNode& after);

    /// A container of the original with these items, which may be new or come from elsewhere in it.
    /// If it had none, `one_to_a_line` says how to lay them out.
    void write_items(const TextNode& written, std::span<const Counterparts> items, bool one_to_a_line,
                     WriteValue write_value);
    /// The same for a container that the original lacks.
    void write_new_items(bool is_object, std::span<const Counterparts> items, bool one_to_a_line,
                         WriteValue write_value);

    [[nodiscard]] std::string take_text() noexcept { return std::move(out_); }
    [[nodiscard]] std::vector<std::string_view> dropped_comments() const;

private:
    /// Copied lines that start with `from` start with `to` in its place.
    struct Shift {
        std::string_view from;
        std::string to;
    };

    void put(std::string_view text);
    void put_shifted(std::string_view text);
    void new_line(std::string_view indent);
    [[nodiscard]] std::string line_indent() const;
    [[nodiscard]] std::string_view space_before(const TextNode& item) const;
    [[nodiscard]] std::string_view separator(const TextNode& written) const;
    void write_item(const Counterparts& item, bool is_member, bool is_moved, bool has_comma, WriteValue write_value);
    void write_lines(std::span<const Counterparts> items, bool is_object, bool one_to_a_line, WriteValue write_value);

    std::string_view original_;
    TextStyle style_;
    std::vector<std::string_view> comments_;
    std::vector<bool> is_kept_;
    std::string out_;
    std::size_t line_start_ = 0;
    /// The text ends in a `//` comment, so that what follows needs a new line.
    bool in_comment_ = false;
    Shift shift_;
};

} // namespace keepsake::detail
