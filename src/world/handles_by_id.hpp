#pragma once

#include "scene/entt_adapter.hpp"
#include "snapshot/alias_map.hpp"

#include <array>
#include <vector>

namespace keepsake::detail {

/// A map from a store's ids to handles. Entities that were made together have neighbouring ids and mostly load
/// together, so it hashes only runs of ids.
class HandlesById {
public:
    /// Null if it has none.
    [[nodiscard]] entt::entity find(Id id) const noexcept {
        const std::uint64_t run = run_of(id);
        return run != NumberMap::absent ? runs_[static_cast<std::size_t>(run)].handles[bits_of(id) % run_size]
                                        : entt::null;
    }

    /// The handle must not be null.
    void set(Id id, entt::entity handle) {
        if (run_of(id) == NumberMap::absent) {
            if (unused_.empty()) {
                unused_.push_back(runs_.size());
                runs_.emplace_back().handles.fill(entt::null);
            }
            by_start_.set(last_start_, unused_.back());
            last_run_ = unused_.back();
            unused_.pop_back();
        }
        Run& run = runs_[static_cast<std::size_t>(last_run_)];
        run.count += std::exchange(run.handles[bits_of(id) % run_size], handle) == entt::null ? 1U : 0U;
    }

    void erase(Id id) {
        if (find(id) == entt::null) {
            return;
        }
        Run& run = runs_[static_cast<std::size_t>(last_run_)];
        run.handles[bits_of(id) % run_size] = entt::null;
        if (--run.count == 0) {
            by_start_.erase(last_start_);
            unused_.push_back(static_cast<std::size_t>(std::exchange(last_run_, NumberMap::absent)));
        }
    }

private:
    static constexpr std::size_t run_size = 16;

    struct Run {
        std::array<entt::entity, run_size> handles{};
        std::uint32_t count = 0;
    };

    [[nodiscard]] std::uint64_t run_of(Id id) const noexcept {
        if (const std::uint64_t start = bits_of(id) / run_size; start != last_start_) {
            last_start_ = start;
            last_run_ = by_start_.find(start);
        }
        return last_run_;
    }

    NumberMap by_start_;
    std::vector<Run> runs_;
    std::vector<std::size_t> unused_;
    /// Of the last look-up.
    mutable std::uint64_t last_start_ = NumberMap::absent;
    mutable std::uint64_t last_run_ = NumberMap::absent;
};

} // namespace keepsake::detail
