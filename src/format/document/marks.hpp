#pragma once

#include "base/problems.hpp"
#include "format/packed/frame.hpp"

#include <keepsake/guid.hpp>
#include <keepsake/value.hpp>

#include <optional>
#include <vector>

namespace keepsake::detail {

/// A reference as a document gives it. Its target may come later in the file, so until the end a row holds the
/// reference's number in this list in place of an id.
struct PendingReference {
    Id id = no_id;
    Guid guid = {};
};
using PendingReferences = std::vector<PendingReference>;

[[nodiscard]] inline Id defer(PendingReferences& pending, const PendingReference& reference) {
    pending.push_back(reference);
    return Id{pending.size() - 1};
}

/// Turns the numbers of pending references into the ids that the document gave.
void resolve_by_id(Value& value, const PendingReferences& pending, Problems& problems);

/// Whether the key, at the top of a document, is one that deltas have.
[[nodiscard]] bool is_delta_key(std::string_view key);

struct Unmarked {
    Value value;
    /// The levels of nesting that the mark itself took.
    std::size_t levels = 0;
    std::optional<Warning> warning = {};
};

/// What an object with the key `__type` or `__entityRef` stands for. One with a `__type` of another program's stays.
Result<Unmarked> unmark(Value marked, PendingReferences& pending);

/// A document's `timestamp`: milliseconds since 1970, or a date. Nothing for a null.
Result<std::optional<Date>> timestamp_of(const Value& value);

/// ESEngine 2.11.2 repeats the hierarchy as a component of this name.
inline constexpr std::string_view hierarchy_type = "Hierarchy";
/// Whether the data of such a component is read as hierarchy.
[[nodiscard]] bool spells_hierarchy(const Value& data);

/// By the keys of its top level.
[[nodiscard]] std::optional<FileKind> kind_of_document(const Value& keys);

/// Says what a document is instead.
[[nodiscard]] Error wrong_document(FileKind expected, const Value& keys);

} // namespace keepsake::detail
