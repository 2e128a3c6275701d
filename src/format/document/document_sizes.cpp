#include "format/document/document_sizes.hpp"

#include "format/document/value_reader.hpp"
#include "format/json/json_reader.hpp"
#include "format/json/json_text.hpp"
#include "format/msgpack/msgpack_reader.hpp"
#include "snapshot/snapshot_data.hpp"

namespace keepsake::detail {
namespace {

/// The size of the value that the keys lead to; 0 if there is none.
template <class Reader>
std::uint64_t size_under(ByteView document, std::initializer_list<std::string_view> keys) {
    Reader in{document};
    in.mend_text();
    for (const std::string_view wanted : keys) {
        if (in.peek() != Token::object) {
            return 0;
        }
        Cursor cursor = in.enter();
        for (std::string_view key; key != wanted;) {
            if (!in.next(cursor) || !in.key(key) || (key != wanted && !skip_next(in, SIZE_MAX))) {
                return 0;
            }
        }
    }
    in.peek();
    const std::size_t start = in.offset();
    return skip_next(in, SIZE_MAX) ? in.offset() - start : 0;
}

} // namespace

SizeInfo document_sizes(ByteView document, Format format, bool is_plain_data, std::uint64_t components) {
    std::string converted;
    const ByteView text = format == Format::json ? as_utf8(document, converted).value_or({}) : document;
    const auto size_of = format == Format::json ? size_under<JsonReader> : size_under<MsgpackReader>;
    // Parts are measured as UTF-8, which may be longer than the UTF-16 of the file.
    std::uint64_t left = document.size();
    const auto take = [&](std::uint64_t size) {
        const std::uint64_t taken = std::min(size, left);
        left -= taken;
        return taken;
    };
    SizeInfo sizes{.total = document.size()};
    if (is_plain_data) {
        sizes.data = take(size_of(text, {"data"}));
    } else {
        sizes.components = take(components);
        sizes.entities = take(std::max(size_of(text, {"entities"}), components) - components);
        sizes.data = take(size_of(text, {"sceneData"}));
        sizes.thumbnail = take(size_of(text, {"metadata", slot_key, "thumbnail", "pixels"}));
    }
    sizes.header = left;
    return sizes;
}

} // namespace keepsake::detail
