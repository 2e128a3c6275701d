#pragma once

#include "format/rewrite/text_writer.hpp"
#include "snapshot/id_column.hpp"

// Rewriting works on three documents: the one that a person wrote, and its content and the new content as we would
// write them. Where the last two agree the person's text is copied, so nothing here needs to know what a spelling
// means. `matching` pairs their items, `entity_plan` places the entities, and `text_writer` lays the text out.

namespace keepsake::detail {

struct EditedText {
    std::string text;
    /// Views of the original.
    std::vector<std::string_view> dropped_comments;
};

struct EditRequest {
    const TextTree& written;
    const TextTree& before;
    const TextTree& after;
    /// Of the written entities, in the order of the text.
    const IdColumn& written_ids;
    bool is_plain_data = false;
    bool clear_dangling = false;
};

/// The caller must check the result: items are compared by their hashes, and a few odd documents cannot be edited.
[[nodiscard]] EditedText edit_document(const EditRequest& request);

} // namespace keepsake::detail
