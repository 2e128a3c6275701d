#include "format/decode.hpp"

#include "base/file.hpp"
#include "format/detect.hpp"
#include "format/document/data_document.hpp"
#include "format/document/document_reader.hpp"
#include "format/packed/packed.hpp"
#include "snapshot/integrity.hpp"

namespace keepsake {
using namespace detail;

Decoded detail::read_save(ByteView input, const ReadRequest& request, Problems& problems) {
    Decoded decoded;
    const Result<Format> format = input.size() > problems.limits().max_input_bytes
                                      ? too_large({}, problems.limits())
                                      : detect_format(input, request.expected);
    if (!format) {
        problems.stop(format.error());
        return decoded;
    }
    decoded.format = *format;
    const auto read = *format == Format::packed ? read_packed : *format == Format::json ? read_json : read_msgpack;
    const Problems none = problems;
    read(input, request, decoded, problems);
    if (decoded.world.is_plain_data && !request.accepts_plain_data) {
        decoded.world.is_plain_data = false;
        problems.replace_all(wrong_kind(FileKind::scene, FileKind::plain_data));
    } else if (decoded.world.is_plain_data && *format != Format::packed) {
        problems = none;
        decoded = {*format, {}, {}, {}};
        read_data_document(read_document(input, 1, decoded, problems), decoded, problems);
    }
    if (!problems.stopped()) {
        check_membership(decoded.world, decoded.index, problems);
        check_hierarchy(decoded.world, problems);
        check_guids(decoded.world, problems);
    }
    return decoded;
}

Value detail::read_document(ByteView input, std::size_t wrapping, Decoded& decoded, Problems& problems) {
    return (decoded.format == Format::msgpack ? read_msgpack_value : read_json_value)(input, wrapping, decoded,
                                                                                      problems);
}

Result<Value> from_json(ByteView text, const DecodeOptions& options) {
    Problems problems{{.source = options.source, .strict = options.strict, .limits = options.limits}};
    Decoded decoded{Format::json, {}, {}, {}};
    if (text.size() > options.limits.max_input_bytes) {
        return too_large(options.source, options.limits);
    }
    Value value = read_document(text, 0, decoded, problems);
    return problems.failed() ? Result<Value>{decoded.messages(problems).errors.front()} : std::move(value);
}

} // namespace keepsake
