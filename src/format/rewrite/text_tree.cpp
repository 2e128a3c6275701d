#include "format/rewrite/text_tree.hpp"

#include "base/checksum.hpp"
#include "format/json/json_reader.hpp"

#include <algorithm>
#include <array>

namespace keepsake::detail {
namespace {

/// 0 unless the text starts with one.
std::size_t comment_size(std::string_view text) {
    if (text.starts_with("//")) {
        return std::min(text.find_first_of(line_breaks), text.size());
    }
    return text.starts_with("/*") ? std::min(text.find("*/", 2), text.size() - 2) + 2 : 0;
}

/// Of the string that the text starts with, with its quotes.
std::size_t literal_size(std::string_view text) {
    std::size_t at = 1;
    while (at < text.size() && text[at] != '"') {
        at += text[at] == '\\' ? 2U : 1U;
    }
    return std::min(at + 1, text.size());
}

std::string unescaped(std::string_view literal) {
    JsonReader in{literal};
    in.mend_text();
    std::string_view text;
    return in.read(text) ? std::string{text} : std::string{};
}

std::uint64_t hash_of_both(std::uint64_t first, std::uint64_t second) {
    const std::array both{first, second};
    return checksum({both.data(), sizeof both});
}

class TreeParser {
public:
    explicit TreeParser(std::string_view text) : text_{text} {}

    bool parse_root(TextNode& root) {
        skip_gap();
        root.start = at_;
        root.indent = indent_;
        return parse(root, 0);
    }

private:
    [[nodiscard]] char next() const { return at_ < text_.size() ? text_[at_] : '\0'; }

    /// Passes over space and comments. Returns where what belongs to the line before ends: at the first line break,
    /// or else after the last comment if `keeps_comments`.
    std::size_t skip_gap(bool keeps_comments = false) {
        std::size_t first_break = nowhere;
        std::size_t on_line = at_;
        while (true) {
            if (const char c = next(); c == '\n' || c == '\r') {
                first_break = std::min(first_break, at_++);
                const std::string_view line = text_.substr(at_);
                indent_ = line.substr(0, line.find_first_not_of(" \t"));
            } else if (c == ' ' || c == '\t') {
                ++at_;
            } else if (const std::size_t size = c == '/' ? comment_size(text_.substr(at_)) : 0; size != 0) {
                at_ += size;
                on_line = keeps_comments ? at_ : on_line;
            } else {
                return first_break != nowhere ? first_break : on_line;
            }
        }
    }

    bool parse(TextNode& node, std::size_t depth) {
        node.begin = at_;
        if (const char c = next(); c == '{' || c == '[') {
            node.shape = c == '{' ? TextNode::Shape::object : TextNode::Shape::array;
            if (depth == TextTree::max_depth || !parse_items(node, depth)) {
                return false;
            }
        } else {
            at_ = c == '"' ? at_ + literal_size(text_.substr(at_))
                           : std::min(text_.find_first_of(" \t\r\n,]}/", at_), text_.size());
            node.hash = checksum(text_.substr(node.begin, at_ - node.begin));
        }
        node.end = at_;
        node.text = text_.substr(node.begin, at_ - node.begin);
        return !node.text.empty();
    }

    bool parse_items(TextNode& node, std::size_t depth) {
        const char close = node.is_object() ? '}' : ']';
        node.hash = static_cast<std::uint64_t>(close);
        ++at_;
        for (std::size_t lead = skip_gap(); next() != close;) {
            TextNode& item = node.items.emplace_back();
            item.lead = lead;
            item.start = at_;
            item.indent = indent_;
            if ((node.is_object() && !parse_key(item)) || !parse(item, depth + 1)) {
                return false;
            }
            lead = skip_gap(true);
            if (next() == ',') {
                item.comma = at_++;
                lead = skip_gap();
            }
            item.tail_end = lead;
            node.has_references = node.has_references || item.has_references || item.key == "__entityRef";
            node.hash = node.is_object() ? node.hash + hash_of_both(checksum(item.key), item.hash)
                                         : hash_of_both(node.hash, item.hash);
        }
        ++at_;
        return true;
    }

    bool parse_key(TextNode& item) {
        const std::string_view literal = text_.substr(at_, literal_size(text_.substr(at_)));
        item.key = unescaped(literal);
        at_ += literal.size();
        skip_gap();
        if (next() != ':') {
            return false;
        }
        ++at_;
        skip_gap();
        return true;
    }

    std::string_view text_;
    std::size_t at_ = 0;
    std::string_view indent_;
};

} // namespace

const TextNode* TextNode::find(std::string_view wanted) const noexcept {
    const auto found = std::ranges::find(items.rbegin(), items.rend(), wanted, &TextNode::key);
    return is_object() && found != items.rend() ? &*found : nullptr;
}

const std::vector<TextNode>& TextNode::list(std::string_view wanted) const noexcept {
    static const std::vector<TextNode> none;
    const TextNode* member = find(wanted);
    return member != nullptr && member->is_array() ? member->items : none;
}

std::string TextNode::string(std::string_view wanted) const {
    const TextNode* member = find(wanted);
    return member != nullptr ? unescaped(member->text) : std::string{};
}

std::optional<std::uint64_t> TextNode::number(std::string_view wanted) const {
    const TextNode* member = find(wanted);
    if (member == nullptr || member->shape != Shape::scalar) {
        return std::nullopt;
    }
    const Result<std::uint64_t> read = JsonReader{member->text}.scalar().as<std::uint64_t>();
    return read ? std::optional{*read} : std::nullopt;
}

const TextNode* TextNode::reference() const noexcept {
    return has_references ? find("__entityRef") : nullptr;
}

std::optional<TextTree> TextTree::parse(std::string_view text) {
    TextTree tree{text, {}};
    return TreeParser{text}.parse_root(tree.root) ? std::optional{std::move(tree)} : std::nullopt;
}

std::vector<std::string_view> comments_in(std::string_view json) {
    std::vector<std::string_view> comments;
    while (!json.empty()) {
        const std::size_t size = comment_size(json);
        if (size != 0) {
            comments.push_back(json.substr(0, size));
        }
        json.remove_prefix(json.front() == '"' ? literal_size(json) : std::max<std::size_t>(size, 1));
    }
    return comments;
}

bool spelled_alike(const TextNode& left, const TextNode& right) {
    if (left.text == right.text) {
        return true;
    }
    if (left.shape != right.shape || left.shape == TextNode::Shape::scalar) {
        return false;
    }
    const auto in_order = [](const TextNode& node) {
        std::vector<const TextNode*> items;
        items.reserve(node.items.size());
        for (const TextNode& item : node.items) {
            items.push_back(&item);
        }
        if (node.is_object()) {
            std::ranges::sort(items, {}, &TextNode::key);
        }
        return items;
    };
    return std::ranges::equal(in_order(left), in_order(right), [](const TextNode* one, const TextNode* other) {
        return one->key == other->key && spelled_alike(*one, *other);
    });
}

} // namespace keepsake::detail
