#include "base/checksum.hpp"
#include "base/text.hpp"
#include "format/decode.hpp"
#include "format/rewrite/original_text.hpp"
#include "format/rewrite/text_writer.hpp"

#include <keepsake/rewrite.hpp>

#include <map>
#include <set>

namespace keepsake {
namespace {

using namespace detail;

/// A hash of the way to an item. It is the same in each version of a document, wherever its entity has moved.
using Anchor = std::uint64_t;

struct AnchoredComment {
    std::string_view text;
    /// Without white space, which changes with the indentation and the line ends.
    std::string wording;
    std::optional<Anchor> anchor = {};
    bool follows_item = false;
};

/// A document's comments, and the items that comments can stand beside.
class CommentedText {
public:
    explicit CommentedText(ByteView bytes) : text_{json_text_of(bytes, converted_)} {
        for (const std::string_view comment : comments_in(text_)) {
            std::string wording{comment};
            std::erase_if(wording, [](char c) { return json_space.find(c) != std::string_view::npos; });
            comments_.push_back({comment, std::move(wording)});
        }
        Problems problems{{}};
        ids_ = read_save(text_, {.accepts_plain_data = true}, problems).world.entities;
        if (tree_ = problems.failed() ? std::nullopt : TextTree::parse(text_); tree_) {
            const TextNode& root = tree_->root;
            items_[0] = &root;
            add_items(root, 0, Level::document);
            claim_comments(text_.size(), root, 0);
        }
    }
    CommentedText(const CommentedText&) = delete;
    CommentedText& operator=(const CommentedText&) = delete;

    [[nodiscard]] std::string_view text() const noexcept { return text_; }
    [[nodiscard]] const std::vector<AnchoredComment>& comments() const noexcept { return comments_; }
    /// The text must have an item.
    [[nodiscard]] TextStyle style() const { return TextStyle::of(*tree_); }
    [[nodiscard]] const TextNode* find(std::optional<Anchor> anchor) const {
        const auto found = anchor ? items_.find(*anchor) : items_.end();
        return found != items_.end() ? found->second : nullptr;
    }

private:
    enum class Level : std::uint8_t { document, entities, entity, components, other };

    static Level level_below(Level level, std::string_view key) {
        if (level == Level::entities) {
            return Level::entity;
        }
        if ((level == Level::document && key == "entities") || (level == Level::entity && key == "children")) {
            return Level::entities;
        }
        return level == Level::entity && key == "components" ? Level::components : Level::other;
    }

    Anchor anchor_of(const TextNode& container, const TextNode& item, Anchor outer, Level level) {
        if (level == Level::entities) {
            // Both sides may have added an entity under one id, so that alone does not do.
            const Id id = ids_[next_entity_++];
            const std::string guid = item.string("guid");
            return checksum(guid.empty() ? concat("#", id, " ", item.string("name")) : "guid " + guid);
        }
        const std::string step = container.is_object()        ? item.key
                                 : level == Level::components ? item.string("type")
                                                              : std::to_string(&item - container.items.data());
        return checksum(concat(outer, " ", step));
    }

    void add_items(const TextNode& container, Anchor outer, Level level) {
        for (const TextNode& item : container.items) {
            const Anchor anchor = anchor_of(container, item, outer, level);
            items_[anchor] = &item;
            claim_comments(item.lead, container, outer);
            claim_comments(item.begin, item, anchor);
            add_items(item, anchor, level_below(level, item.key));
            claim_comments(item.tail_end, item, anchor);
        }
    }

    /// Those before `end` that no item has yet.
    void claim_comments(std::size_t end, const TextNode& item, Anchor anchor) {
        for (; next_comment_ < comments_.size(); ++next_comment_) {
            AnchoredComment& comment = comments_[next_comment_];
            const auto offset = static_cast<std::size_t>(comment.text.data() - text_.data());
            if (offset >= end) {
                return;
            }
            comment.anchor = anchor;
            comment.follows_item = offset >= item.end;
        }
    }

    std::string converted_;
    std::string_view text_;
    std::optional<TextTree> tree_;
    IdColumn ids_;
    std::vector<AnchoredComment> comments_;
    std::map<Anchor, const TextNode*> items_;
    std::size_t next_entity_ = 0;
    std::size_t next_comment_ = 0;
};

/// Those of `theirs` that neither of the others has.
std::vector<const AnchoredComment*> added_comments(const CommentedText& base, const CommentedText& theirs,
                                                   const CommentedText& merged) {
    std::map<std::string_view, std::ptrdiff_t> surplus;
    std::set<std::pair<std::optional<Anchor>, std::string_view>> known;
    for (const AnchoredComment& comment : theirs.comments()) {
        ++surplus[comment.wording];
    }
    for (const AnchoredComment& comment : base.comments()) {
        --surplus[comment.wording];
    }
    for (const CommentedText* other : {&base, &merged}) {
        for (const AnchoredComment& comment : other->comments()) {
            known.emplace(comment.anchor, comment.wording);
        }
    }
    // The count tells an added comment from one whose item has a new anchor, and the anchor tells which of several it
    // is.
    std::vector<const AnchoredComment*> added;
    for (const AnchoredComment& comment : theirs.comments()) {
        if (!known.contains({comment.anchor, comment.wording}) && surplus[comment.wording]-- > 0) {
            added.push_back(&comment);
        }
    }
    return added;
}

/// Where a comment goes, and its text with the space around it.
std::pair<std::size_t, std::string> place_comment(const AnchoredComment& comment, const TextNode& item,
                                                  std::string_view text, std::string_view line_end) {
    if (comment.follows_item && item.tail_end != 0 && has_line_break(text.substr(item.tail_end, 1)) &&
        comments_in(text.substr(item.end, item.tail_end - item.end)).empty()) {
        return {item.tail_end, concat(" ", comment.text)};
    }
    const bool needs_line =
        comment.text.starts_with("//") || has_line_break(text.substr(item.lead, item.start - item.lead));
    return {item.start, needs_line ? concat(comment.text, line_end, item.indent) : concat(comment.text, " ")};
}

} // namespace

std::vector<Warning> merge_comments(ByteView base, ByteView theirs, Bytes& merged, std::string_view source) {
    if (std::string converted; comments_in(json_text_of(theirs, converted)).empty()) {
        return {};
    }
    const CommentedText from{theirs};
    const CommentedText into{merged};
    std::multimap<std::size_t, std::string> insertions;
    std::vector<std::string_view> lost;
    std::string_view line_end;
    for (const AnchoredComment* comment : added_comments(CommentedText{base}, from, into)) {
        const TextNode* item = into.find(comment->anchor);
        if (item == nullptr || !is_utf8(comment->text)) {
            lost.push_back(comment->text);
            continue;
        }
        if (line_end.empty()) {
            line_end = into.style().line_end;
            line_end = line_end.empty() ? "\n" : line_end;
        }
        insertions.insert(place_comment(*comment, *item, into.text(), line_end));
    }
    std::vector<Warning> warnings;
    warn_of_comments(from.text(), lost, "has no place in the merged file", source, {}, warnings);
    if (!insertions.empty()) {
        std::string text;
        std::size_t copied = 0;
        for (const auto& [offset, comment] : insertions) {
            text.append(into.text().substr(copied, offset - copied)).append(comment);
            copied = offset;
        }
        merged = encoded_like(ByteView{merged}.text(), text.append(into.text().substr(copied)));
    }
    return warnings;
}

} // namespace keepsake
