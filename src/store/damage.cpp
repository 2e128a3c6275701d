#include "store/damage.hpp"

#include "format/decode.hpp"
#include "format/detect.hpp"
#include "format/packed/header.hpp"

#include <keepsake/inspect.hpp>
#include <keepsake/sealer.hpp>
#include <keepsake/version.hpp>

namespace keepsake::detail {
namespace {

/// A reader refuses a newer version before it tries the checksum. If that holds for our version, a bit has flipped.
bool has_damaged_version(ByteView start) {
    Bytes header =
        to_bytes(start.first(static_cast<std::size_t>(std::min<std::uint64_t>(frame_size(start), start.size()))));
    for (std::uint16_t version = 1; version <= newest_packed_format_version; ++version) {
        store_unaligned(header.data() + packed_magic.size(), version);
        if (read_frame(header)) {
            return true;
        }
    }
    return false;
}

bool means_damage(ErrorCode code, ByteView save) {
    if (looks_packed(save)) {
        // Every byte is under a checksum, so whatever else is wrong was written so.
        return code == ErrorCode::damaged || (code == ErrorCode::newer_format && has_damaged_version(save));
    }
    return !is_sealed(save) && (code == ErrorCode::malformed || code == ErrorCode::wrong_kind);
}

} // namespace

std::uint64_t size_to_inspect(ByteView start) noexcept {
    return start.empty() || looks_packed(start) ? header_size(start) : UINT64_MAX;
}

bool is_damaged(ByteView save, const Limits& limits, Value* metadata) {
    // Checksums and syntax are verified for the components that are passed over too.
    Problems problems{{.limits = limits}};
    Decoded decoded =
        read_save(save, {.wants = [](std::string_view) { return false; }, .accepts_plain_data = true}, problems);
    if (metadata != nullptr && !problems.failed()) {
        *metadata = std::move(decoded.world.metadata);
    }
    return problems.failed() && means_damage(decoded.messages(problems).errors.front().code, save);
}

bool has_damaged_header(ByteView start, const Limits& limits) {
    const Result<SaveInfo> info = inspect(start, {.limits = limits});
    return !info && means_damage(info.error().code, start);
}

} // namespace keepsake::detail
