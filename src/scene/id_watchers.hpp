#pragma once

#include "scene/scene_state.hpp"
#include "snapshot/renumber.hpp"

#include <functional>

namespace keepsake::detail {

/// What those who remember ids are told.
struct IdChange {
    /// Of the entities that are alive.
    std::vector<IdMove> moves = {};
    /// For each remembered id that no longer means what it did. No two ids get the same.
    IdMap new_ids = {};
    /// Set while a load or a restore is about to replace the world by these entities. The scene has its old ids yet.
    const IdColumn* arriving = nullptr;
};

/// Tells the histories, timelines and trackers of a scene when ids change.
class IdWatchers {
public:
    /// It is called for as long as its owner keeps it.
    using Watcher = std::shared_ptr<const std::function<void(const IdChange&)>>;

    [[nodiscard]] Watcher add(std::function<void(const IdChange&)> watch) {
        std::erase_if(watchers_, [](const auto& watcher) { return watcher.expired(); });
        Watcher watcher = std::make_shared<Watcher::element_type>(std::move(watch));
        watchers_.emplace_back(watcher);
        return watcher;
    }

    void tell(const IdChange& change) const {
        for (const auto& known : watchers_) {
            if (const Watcher watcher = known.lock()) {
                (*watcher)(change);
            }
        }
    }

    /// An id that no entity will get by itself, for references that have to stay dead.
    [[nodiscard]] Id dead_id(const IdTable& ids) noexcept {
        return ids.id_of(impossible_handle(dead_ids_++ % (slot_count - ghost_count)));
    }

private:
    std::vector<Watcher::weak_type> watchers_;
    std::size_t dead_ids_ = 0;
};

} // namespace keepsake::detail
