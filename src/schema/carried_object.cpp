#include <keepsake/detail/derived.hpp>

#include <atomic>
#include <mutex>
#include <unordered_map>

namespace keepsake::detail {
namespace {

/// Without RTTI, only its address can tell a stand-in from the class that it derives from.
struct StandIns {
    std::mutex mutex;
    std::unordered_map<const void*, const Value*> carried;
};

std::atomic<std::size_t> stand_in_count = 0;

StandIns& stand_ins() {
    // Never destroyed, since a scene may be a static too.
    static auto* const all = new StandIns;
    return *all;
}

} // namespace

CarriedObject::CarriedObject(const void* base) : base_{base} {
    const std::scoped_lock lock{stand_ins().mutex};
    stand_ins().carried[base] = &value;
    ++stand_in_count;
}

CarriedObject::~CarriedObject() {
    const std::scoped_lock lock{stand_ins().mutex};
    stand_ins().carried.erase(base_);
    --stand_in_count;
}

const Value* CarriedObject::of(const void* base) noexcept {
    if (stand_in_count == 0) {
        return nullptr;
    }
    const std::scoped_lock lock{stand_ins().mutex};
    const auto found = stand_ins().carried.find(base);
    return found != stand_ins().carried.end() ? found->second : nullptr;
}

} // namespace keepsake::detail
