// Checking a save against what a tool has of the game. With the game's Schema, it is a load that is not committed.

#include "format/decode.hpp"
#include "format/schema_file/validate.hpp"
#include "operations/built_in_check.hpp"
#include "operations/prefab_files.hpp"
#include "snapshot/references.hpp"

namespace keepsake {

using namespace detail;

namespace {

ValidationReport check_by_files(ByteView bytes, const SchemaFile* schema, const BuiltInCheck& built_ins,
                                const DecodeOptions& options) {
    Problems problems{{.source = options.source, .strict = options.strict, .thorough = true, .limits = options.limits}};
    Decoded decoded = read_save(bytes, {.accepts_plain_data = true}, problems);
    if (!problems.stopped()) {
        if (schema != nullptr) {
            check_against(decoded, SchemaModel::of(*schema), problems);
        } else {
            drop_dangling(decoded.world, decoded.index, problems);
        }
    }
    if (!problems.stopped() && !decoded.world.is_plain_data) {
        check_built_ins(decoded.world, built_ins, problems);
    }
    auto [errors, warnings] = decoded.messages(problems);
    return {std::move(errors), std::move(warnings)};
}

} // namespace

ValidationReport validate(ByteView bytes, const SchemaFile& schema, const DecodeOptions& options) {
    return check_by_files(bytes, &schema, {}, options);
}

ValidationReport validate(ByteView bytes, const GameFiles& game, const DecodeOptions& options) {
    BuiltInCheck built_ins{.finds_mistakes = true};
    std::unique_lock<std::mutex> lock;
    if (game.prefabs) {
        const PrefabOutlines& outlines = PrefabOutlines::of(*game.prefabs);
        lock = std::unique_lock{outlines.in_use};
        built_ins.prefabs = &outlines.prefabs;
    }
    return check_by_files(bytes, game.schema ? &*game.schema : nullptr, built_ins, options);
}

} // namespace keepsake
