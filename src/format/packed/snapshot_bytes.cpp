#include "format/packed/snapshot_bytes.hpp"

#include "format/packed/packed.hpp"

#include <algorithm>

namespace keepsake::detail {

void pack_snapshot(const SnapshotData& world, bool compress, Bytes& out) {
    ByteWriter writer{out};
    write_packed(world, compress, writer);
}

Result<SnapshotData> unpack_snapshot(ByteView bytes, const Limits& limits) {
    Problems problems{{.limits = limits}};
    Decoded decoded;
    read_packed(bytes, {}, decoded, problems);
    if (problems.failed() || decoded.world.is_plain_data) {
        return problems.failed() ? decoded.messages(problems).errors.front()
                                 : wrong_kind(FileKind::scene, FileKind::plain_data);
    }
    std::ranges::for_each(decoded.world.tables, &Table::own);
    return std::move(decoded.world);
}

Limits without_size_limits(Limits limits) noexcept {
    limits.max_input_bytes = limits.max_decompressed_bytes = UINT64_MAX;
    return limits;
}

} // namespace keepsake::detail
