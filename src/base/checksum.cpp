#include "base/checksum.hpp"

#include <keepsake/detail/fatal.hpp>

#include <xxhash.h>
#ifdef KEEPSAKE_XXH_DISPATCH
// Redirects the calls below to the widest vector code that the processor has.
#include <xxh_x86dispatch.h>
#endif

#include <cstring>

namespace keepsake::detail {
namespace {

XXH3_state_t* as_state(void* state) noexcept {
    return static_cast<XXH3_state_t*>(state);
}

} // namespace

std::uint64_t checksum(ByteView bytes) noexcept {
    return XXH3_64bits(bytes.data(), bytes.size());
}

std::array<std::uint8_t, 16> wide_hash(ByteView bytes) noexcept {
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, XXH3_128bits(bytes.data(), bytes.size()));
    return std::to_array(canonical.digest);
}

RunningChecksum::RunningChecksum() : state_{XXH3_createState(), [](void* state) { XXH3_freeState(as_state(state)); }} {
    require(state_ != nullptr, "out of memory");
    XXH3_64bits_reset(as_state(state_.get()));
}

void RunningChecksum::add(ByteView bytes) noexcept {
    if (!bytes.empty()) {
        XXH3_64bits_update(as_state(state_.get()), bytes.data(), bytes.size());
    }
}

std::uint64_t RunningChecksum::finish() noexcept {
    const std::uint64_t sum = XXH3_64bits_digest(as_state(state_.get()));
    XXH3_64bits_reset(as_state(state_.get()));
    return sum;
}

} // namespace keepsake::detail
