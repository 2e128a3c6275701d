#pragma once

#include "base/number_map.hpp"
#include "scene/entt_adapter.hpp"

namespace keepsake::detail {

/// The handles and ids that the server's entities have had on a replica: those of at least the last 65,536 that came
/// or went. A restore of the replica's own snapshot brings an entity back with both.
class PastEntities {
public:
    void add(entt::entity handle, Id id) {
        constexpr std::size_t generation = std::size_t{1} << 16;
        if (newer_.size() == generation) {
            older_ = std::exchange(newer_, {});
        }
        newer_.set(bits_of(handle), bits_of(id));
    }

    [[nodiscard]] bool contains(entt::entity handle, Id id) const noexcept {
        return newer_.find(bits_of(handle)) == bits_of(id) || older_.find(bits_of(handle)) == bits_of(id);
    }

private:
    NumberMap newer_;
    NumberMap older_;
};

} // namespace keepsake::detail
