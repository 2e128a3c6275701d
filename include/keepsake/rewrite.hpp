#pragma once

/// @file
/// Writes new content into a JSON file that a person wrote, and leaves the rest of its text alone. See
/// docs/scene-document.md.

#include <keepsake/bytes.hpp>
#include <keepsake/format.hpp>
#include <keepsake/limits.hpp>
#include <keepsake/result.hpp>
#include <keepsake/snapshot.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace keepsake {

/// How rewrite_json() treats the original.
struct RewriteOptions {
    /// What messages call the original, such as its file name.
    std::string source = {};
    /// Writes null for each reference in the original that leads to no entity. Else its text stays, and reads as null.
    bool clear_dangling = false;
    /// Fails on any warning, and so rather than drop a comment.
    bool strict = false;
    /// For reading the original, and for the result.
    Limits limits = {};
};

/// Replaces the content of `out` with `original`, a scene or plain data in JSON, edited so that it holds `content`.
/// Only the text of what differs changes: comments, key order, spelling, layout, encoding and omitted defaults stay.
/// An omitted id is written once the entity would be read with another. Each comment that goes gives a warning.
///
/// The result is read back. Unless it holds exactly `content`, or if `original` is not valid, `out` is what encode()
/// writes, with a warning. `original` may be a view of `out`. On failure `out` is unchanged.
Result<SaveReport> rewrite_json(ByteView original, const Snapshot& content, Bytes& out,
                                const RewriteOptions& options = {});

/// For a merge: copies each comment that `theirs` has added to `base` into `merged`, beside the same entity, component
/// or field. Returns a warning for each that has no place there; `source` is what they call `theirs`. The content of
/// `merged` stays as it is. Any of the three may be in another format than JSON, and then has no comments.
[[nodiscard]] std::vector<Warning> merge_comments(ByteView base, ByteView theirs, Bytes& merged,
                                                  std::string_view source = {});

} // namespace keepsake
