#include "base/text.hpp"
#include "format/decode.hpp"
#include "format/encode.hpp"
#include "format/rewrite/document_editor.hpp"
#include "format/rewrite/original_text.hpp"
#include "snapshot/references.hpp"

#include <keepsake/rewrite.hpp>

namespace keepsake {
namespace {

using namespace detail;

/// What a document holds, in the one spelling that we give it.
struct CanonicalText {
    Bytes json;
    /// In the order of the document.
    IdColumn ids;
    bool is_plain_data = false;
};

Result<CanonicalText> canonical_text(ByteView document, const Limits& limits) {
    Problems problems{{.limits = limits}};
    Decoded decoded = read_save(document, {.accepts_plain_data = true}, problems);
    if (problems.failed() || decoded.format != Format::json) {
        return Error{ErrorCode::malformed, "it is not a valid save in JSON"};
    }
    drop_dangling(decoded.world, decoded.index, problems);
    CanonicalText text{{}, decoded.world.entities, decoded.world.is_plain_data};
    const Result<SaveReport> written =
        write_save(decoded.world, {.format = Format::json, .limits = limits}, problems, text.json);
    return written ? Result<CanonicalText>{std::move(text)} : written.error();
}

/// The edited original, or why there is none. `plain` is the new content as encode() writes it.
Result<Bytes> edit_original(ByteView original, std::string_view text, ByteView plain, const RewriteOptions& options,
                            std::vector<Warning>& warnings) {
    const Result<CanonicalText> before = canonical_text(original, options.limits);
    const Result<CanonicalText> after = before ? canonical_text(plain, options.limits) : before.error();
    if (!after) {
        return after.error();
    }
    if (before->is_plain_data != after->is_plain_data) {
        return reject("only one of it and the new content is a scene");
    }
    if (before->json == after->json && !options.clear_dangling) {
        return to_bytes(original);
    }
    const std::optional<TextTree> written_tree = TextTree::parse(text);
    const std::optional<TextTree> before_tree = TextTree::parse(ByteView{before->json}.text());
    const std::optional<TextTree> after_tree = TextTree::parse(ByteView{after->json}.text());
    if (!written_tree || !before_tree || !after_tree) {
        return reject(concat("it is nested more than ", TextTree::max_depth, " levels deep"));
    }
    const EditedText edited = edit_document(
        {*written_tree, *before_tree, *after_tree, before->ids, before->is_plain_data, options.clear_dangling});

    Bytes bytes = encoded_like(original.text(), edited.text);
    const Result<CanonicalText> result = canonical_text(bytes, options.limits);
    const std::optional<TextTree> result_tree = result ? TextTree::parse(ByteView{result->json}.text()) : std::nullopt;
    if (!result_tree || !spelled_alike(result_tree->root, after_tree->root)) {
        return reject("its edited text would not read as the new content");
    }
    warn_of_comments(text, edited.dropped_comments, "is dropped with what it stood beside", options.source,
                     options.limits, warnings);
    return bytes;
}

/// Whether the original is just what encode() writes, so that it has nothing of a person's to keep.
bool is_as_encoded(ByteView original, const EncodeOptions& encoding) {
    Problems problems{{.limits = encoding.limits}};
    const Decoded decoded = read_save(original, {.accepts_plain_data = true}, problems);
    Bytes bytes;
    return !problems.failed() && write_save(decoded.world, encoding, problems, bytes) &&
           ByteView{bytes}.text() == original.text();
}

} // namespace

Result<SaveReport> rewrite_json(ByteView original, const Snapshot& content, Bytes& out, const RewriteOptions& options) {
    std::string converted;
    const std::string_view text = json_text_of(original, converted);
    const EncodeOptions encoding{.format = Format::json,
                                 .pretty = text.empty() || has_line_break(text.substr(0, text.rfind('}'))),
                                 .limits = options.limits};
    Bytes bytes;
    Result<SaveReport> report = encode(content, bytes, encoding);
    if (!report) {
        return report;
    }
    if (!is_as_encoded(original, encoding)) {
        if (Result<Bytes> edited = edit_original(original, text, bytes, options, report->warnings)) {
            bytes = std::move(*edited);
        } else {
            report->warnings.push_back(
                {ErrorCode::not_saved, concat(options.source.empty() ? "<input>" : printable(options.source),
                                              ": written anew, without its layout, because ", edited.error().message)});
            warn_of_comments(text, comments_in(text), "is dropped", options.source, options.limits, report->warnings);
        }
    }
    if (options.strict && !report->warnings.empty()) {
        return report->warnings.front();
    }
    report->bytes = bytes.size();
    out = std::move(bytes);
    return report;
}

} // namespace keepsake
