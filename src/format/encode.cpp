#include "format/encode.hpp"

#include "base/file.hpp"
#include "base/unwind.hpp"
#include "format/document/data_document.hpp"
#include "format/document/document_writer.hpp"
#include "format/document/losses.hpp"
#include "format/document/write_value.hpp"
#include "format/json/json_writer.hpp"
#include "format/msgpack/msgpack_writer.hpp"
#include "format/packed/packed.hpp"
#include "snapshot/integrity.hpp"
#include "snapshot/references.hpp"

namespace keepsake {
namespace {

using namespace detail;

void write_format(const SnapshotData& world, const EncodeOptions& options, Problems& problems, Bytes& bytes,
                  const Executor& executor, Pixels pixels) {
    ByteWriter out{bytes};
    if (world.is_plain_data && options.format != Format::packed) {
        write_document(data_document(world.tables.front()), options, out);
    } else if (options.format == Format::json) {
        write_json(world, options.pretty, options.limits, out, executor);
    } else if (options.format == Format::msgpack) {
        write_msgpack(world, options.limits, out, executor);
    } else if (write_packed(world, options.compress, out, executor, pixels) > options.limits.max_decompressed_bytes &&
               options.compress) {
        problems.stop(content_too_large(options.limits));
    }
    if (out.size() > options.limits.max_input_bytes) {
        problems.stop(too_large("the save", options.limits));
    }
}

} // namespace

Result<void> detail::check_options(const EncodeOptions& options) {
    if (options.compress && options.format != Format::packed) {
        return Error{ErrorCode::invalid_argument,
                     concat("only packed can be compressed, not ", to_string(options.format))};
    }
    return {};
}

void detail::write_document(const Value& document, const EncodeOptions& options, ByteWriter& out) {
    const auto no_guid = [](Id) { return std::string{}; };
    if (options.format == Format::msgpack) {
        MsgpackWriter msgpack{out};
        write_value(msgpack, document, no_guid);
        return;
    }
    JsonWriter json{out, options.pretty};
    write_value(json, document, no_guid);
    if (options.pretty) {
        out.put('\n');
    }
}

Result<SaveReport> detail::write_save(const SnapshotData& world, const EncodeOptions& options, Problems& problems,
                                      Bytes& out, const Executor& executor, Pixels pixels) {
    if (const Result<void> allowed = check_options(options); !allowed) {
        problems.stop(allowed.error());
    }
    // What a load would refuse must not be written.
    if (!problems.failed()) {
        check_hierarchy(world, problems);
        check_guids(world, problems);
    }
    if (options.format != Format::packed && !problems.failed()) {
        check_document_keys(world, problems);
        warn_of_document_losses(world, problems);
    }
    if (!problems.failed()) {
        on_exception([&] { write_format(world, options, problems, out, executor, pixels); }, [&] { out.clear(); });
    }
    Problems::Messages messages = word_problems(problems, world);
    if (problems.failed()) {
        out.clear();
        return std::move(messages.errors.front());
    }
    return SaveReport{std::move(messages.warnings), world.entities.size(), out.size()};
}

Result<SaveReport> encode(const Snapshot& snapshot, Bytes& out, const EncodeOptions& options) {
    Problems problems{{.strict = options.strict, .limits = options.limits}};
    std::optional<SnapshotData> copy;
    const SnapshotData& world = without_dangling(SnapshotAccess::content(snapshot, copy), copy, problems);
    if (world.record) {
        world.record->write_into(copy ? *copy : copy.emplace(world));
    }
    return write_save(copy ? *copy : world, options, problems, out, {}, Pixels::apart);
}

std::string to_json(const Value& value, bool pretty) {
    Bytes bytes;
    {
        ByteWriter out{bytes};
        JsonWriter json{out, pretty};
        write_value(json, value, [](Id) { return std::string{}; });
    }
    return std::string{ByteView{bytes}.text()};
}

} // namespace keepsake
