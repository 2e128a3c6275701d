// Reading a save without a schema.

#include "format/decode.hpp"

#include "level/level.hpp"
#include "prefab/prefab.hpp"
#include "snapshot/references.hpp"

#include <keepsake/validate.hpp>

namespace keepsake {

using namespace detail;

namespace {

Decoded read_whole(ByteView bytes, Problems& problems) {
    Decoded decoded = read_save(bytes, {.accepts_plain_data = true}, problems);
    if (!problems.stopped()) {
        drop_dangling(decoded.world, decoded.index, problems);
        read_link_key(decoded.world, problems);
    }
    return decoded;
}

} // namespace

Result<DecodeReport> decode(ByteView bytes, Snapshot& out, const DecodeOptions& options) {
    Problems problems{{.source = options.source, .strict = options.strict, .limits = options.limits}};
    Decoded decoded = read_whole(bytes, problems);
    Problems::Messages messages = decoded.messages(problems);
    if (problems.failed()) {
        return std::move(messages.errors.front());
    }
    read_captured_record(decoded.world);
    decoded.world.data_origin = nowhere;
    for (Table& table : decoded.world.tables) {
        table.own();
        table.origins = {};
    }
    SnapshotAccess::overwrite(out) = std::move(decoded.world);
    return DecodeReport{std::move(messages.warnings), decoded.format};
}

ValidationReport validate(ByteView bytes, const DecodeOptions& options) {
    Problems problems{{.source = options.source, .strict = options.strict, .thorough = true, .limits = options.limits}};
    auto [errors, warnings] = read_whole(bytes, problems).messages(problems);
    return {std::move(errors), std::move(warnings)};
}

} // namespace keepsake
