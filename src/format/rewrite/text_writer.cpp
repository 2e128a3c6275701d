#include "format/rewrite/text_writer.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace keepsake::detail {
namespace {

bool starts_a_line(const TextTree& tree, const TextNode& item) {
    return has_line_break(tree.text.substr(item.lead, item.start - item.lead));
}

bool has_a_line_for_each_item(const TextTree& tree, const TextNode& node) {
    return std::ranges::all_of(node.items, [&](const TextNode& item) {
        return starts_a_line(tree, item) && has_a_line_for_each_item(tree, item);
    });
}

/// What the first item that is indented further than its container adds.
std::optional<std::string_view> indent_step(const TextNode& node) {
    for (const TextNode& item : node.items) {
        if (item.indent.size() > node.indent.size()) {
            return item.indent.substr(node.indent.size());
        }
        if (const std::optional<std::string_view> step = indent_step(item)) {
            return step;
        }
    }
    return std::nullopt;
}

} // namespace

TextStyle TextStyle::of(const TextTree& tree) {
    TextStyle style;
    const std::string_view text = tree.root.text;
    if (const std::size_t at = text.find_first_of(line_breaks); at != std::string_view::npos) {
        style.line_end = text.substr(at, text.substr(at).starts_with("\r\n") ? 2 : 1);
        style.indent = indent_step(tree.root).value_or("");
        style.is_expanded = has_a_line_for_each_item(tree, tree.root);
    }
    if (!tree.root.items.empty() && tree.text[tree.root.items.front().begin - 1] == ':') {
        style.space = "";
    }
    return style;
}

TextWriter::TextWriter(const TextTree& original)
    : original_{original.text}, style_{TextStyle::of(original)}, comments_{comments_in(original.text)},
      is_kept_(comments_.size()) {}

void TextWriter::put(std::string_view text) {
    if (text.empty()) {
        return;
    }
    if (std::exchange(in_comment_, false) && !has_line_break(text.substr(0, 1))) {
        new_line(line_indent());
    }
    if (const std::size_t last = text.find_last_of(line_breaks); last != std::string_view::npos) {
        line_start_ = out_.size() + last + 1;
    }
    out_ += text;
}

void TextWriter::put_shifted(std::string_view text) {
    while (shift_.from != shift_.to && has_line_break(text)) {
        const std::size_t size = text.find_first_of(line_breaks) + 1;
        put(text.substr(0, size));
        text.remove_prefix(size);
        if (text.starts_with(shift_.from) && !has_line_break(text.substr(0, 1))) {
            put(shift_.to);
            text.remove_prefix(shift_.from.size());
        }
    }
    put(text);
}

void TextWriter::new_line(std::string_view indent) {
    put(style_.line_end.empty() ? "\n" : style_.line_end);
    put(indent);
}

std::string TextWriter::line_indent() const {
    return out_.substr(line_start_, out_.find_first_not_of(" \t", line_start_) - line_start_);
}

void TextWriter::copy(std::size_t from, std::size_t to) {
    const std::string_view text = original_.substr(from, to - from);
    put_shifted(text);
    const char* end = text.data() + text.size();
    auto comment = std::ranges::lower_bound(comments_, text.data(), {}, [](std::string_view c) { return c.data(); });
    for (; comment != comments_.end() && comment->data() < end; ++comment) {
        is_kept_[static_cast<std::size_t>(comment - comments_.begin())] = true;
        in_comment_ = comment->starts_with("//") && comment->data() + comment->size() == end;
    }
}

void TextWriter::write_new(const TextNode& after) {
    if (after.items.empty()) {
        put(after.text);
        return;
    }
    std::vector<Counterparts> items;
    items.reserve(after.items.size());
    for (const TextNode& item : after.items) {
        items.push_back({.after = &item});
    }
    write_new_items(after.is_object(), items, false, [&](const Counterparts& item) { write_new(*item.after); });
}

std::string_view TextWriter::space_before(const TextNode& item) const {
    return original_.substr(item.lead, original_.find_first_not_of(json_space, item.lead) - item.lead);
}

/// The space before an item that has none of its own for a place after the first.
std::string_view TextWriter::separator(const TextNode& written) const {
    const std::string_view space = space_before(written.items[written.items.size() > 1 ? 1 : 0]);
    const std::size_t last = space.find_last_of(line_breaks);
    if (last == std::string_view::npos) {
        return written.items.size() > 1 ? space : style_.space;
    }
    return space.substr(space.substr(0, last + 1).ends_with("\r\n") ? last - 1 : last); // Without blank lines.
}

void TextWriter::write_item(const Counterparts& item, bool is_member, bool is_moved, bool has_comma,
                            WriteValue write_value) {
    if (item.written == nullptr) {
        if (is_member) {
            // The new content is compact, so its key and colon lie right before the value.
            const std::size_t size = item.after->begin - item.after->start;
            put({item.after->text.data() - size, size});
            put(style_.space);
        }
        write_value(item);
        put(has_comma ? "," : "");
        return;
    }
    const TextNode& written = *item.written;
    std::optional<Shift> outer;
    if (is_moved) {
        outer = std::exchange(shift_, {written.indent, line_indent()});
    }
    copy(written.lead + space_before(written).size(), written.begin);
    write_value(item);
    const bool had_comma = written.comma != nowhere;
    if (had_comma) {
        copy(written.end, written.comma);
    }
    put(has_comma ? "," : "");
    copy(had_comma ? written.comma + 1 : written.end, written.tail_end);
    if (outer) {
        shift_ = std::move(*outer);
    }
}

void TextWriter::write_lines(std::span<const Counterparts> items, bool is_object, bool one_to_a_line,
                             WriteValue write_value) {
    const bool has_lines = style_.is_expanded || (one_to_a_line && !style_.line_end.empty());
    const std::string outer = has_lines ? line_indent() : "";
    for (const Counterparts& item : items) {
        has_lines ? new_line(outer + std::string{style_.indent}) : put(&item != items.data() ? style_.space : "");
        write_item(item, is_object, true, &item != &items.back(), write_value);
    }
    if (has_lines && !items.empty()) {
        new_line(outer);
    }
}

void TextWriter::write_new_items(bool is_object, std::span<const Counterparts> items, bool one_to_a_line,
                                 WriteValue write_value) {
    put(is_object ? "{" : "[");
    write_lines(items, is_object, one_to_a_line, write_value);
    put(is_object ? "}" : "]");
}

void TextWriter::write_items(const TextNode& written, std::span<const Counterparts> items, bool one_to_a_line,
                             WriteValue write_value) {
    const std::size_t close = written.end - 1;
    if (written.items.empty()) {
        copy(written.begin, items.empty() ? close : original_.find_last_not_of(json_space, close - 1) + 1);
        write_lines(items, written.is_object(), one_to_a_line, write_value);
        copy(close, written.end);
        return;
    }
    const TextNode& first = written.items.front();
    const TextNode& last = written.items.back();
    const std::string_view between = separator(written);
    copy(written.begin, first.lead);
    for (const Counterparts& item : items) {
        const bool is_own = std::less_equal<const TextNode*>{}(&first, item.written) &&
                            std::less_equal<const TextNode*>{}(item.written, &last);
        const bool has_own_space = is_own && item.written != &first;
        put_shifted(&item == items.data() ? space_before(first)
                    : has_own_space       ? space_before(*item.written)
                                          : between);
        write_item(item, written.is_object(), !is_own, &item != &items.back() || last.comma != nowhere, write_value);
    }
    const bool is_bare = items.empty() && first.lead == written.begin + 1 &&
                         original_.find_first_not_of(json_space, last.tail_end) == close;
    copy(is_bare ? close : last.tail_end, written.end);
}

std::vector<std::string_view> TextWriter::dropped_comments() const {
    std::vector<std::string_view> dropped;
    for (std::size_t i = 0; i < comments_.size(); ++i) {
        if (!is_kept_[i]) {
            dropped.push_back(comments_[i]);
        }
    }
    return dropped;
}

} // namespace keepsake::detail
