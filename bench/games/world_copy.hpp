#pragma once

#include "../components.hpp"

#include <entt/entity/registry.hpp>

#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

// Rollback by hand: pools are copied page by page. Only after churn is a sparse set rebuilt, in the same order.

namespace bench {

template <class T>
class PoolCopy {
public:
    void save(entt::storage<T>& pool) {
        entities_.assign(pool.data(), pool.data() + pool.size());
        rows_.resize(pool.size());
        for (std::size_t first = 0; first < rows_.size(); first += page_size) {
            std::memcpy(&rows_[first], pool.raw()[first / page_size], bytes_of_page(first));
        }
    }

    void load(entt::storage<T>& pool) const {
        if (!std::ranges::equal(entities_, std::span{pool.data(), pool.size()})) {
            pool.clear();
            pool.insert(entities_.begin(), entities_.end());
        }
        for (std::size_t first = 0; first < rows_.size(); first += page_size) {
            std::memcpy(pool.raw()[first / page_size], &rows_[first], bytes_of_page(first));
        }
    }

private:
    static constexpr std::size_t page_size = entt::component_traits<T>::page_size;

    [[nodiscard]] std::size_t bytes_of_page(std::size_t first) const {
        return std::min(page_size, rows_.size() - first) * sizeof(T);
    }

    std::vector<entt::entity> entities_;
    std::vector<T> rows_;
};

/// For a world of Transform, Velocity and Health.
class WorldCopy {
public:
    void save(entt::registry& registry) {
        const auto& all = registry.storage<entt::entity>();
        entities_.assign(all.data(), all.data() + all.size());
        alive_ = all.free_list();
        transforms_.save(registry.storage<Transform>());
        velocities_.save(registry.storage<Velocity>());
        healths_.save(registry.storage<Health>());
    }

    void load(entt::registry& registry) const {
        entt::storage<entt::entity>& all = registry.storage<entt::entity>();
        if (!std::ranges::equal(entities_, std::span{all.data(), all.size()})) {
            all.clear();
            for (const entt::entity entity : entities_) {
                all.generate(entity);
            }
        }
        all.free_list(alive_);
        transforms_.load(registry.storage<Transform>());
        velocities_.load(registry.storage<Velocity>());
        healths_.load(registry.storage<Health>());
    }

private:
    std::vector<entt::entity> entities_;
    std::size_t alive_ = 0;
    PoolCopy<Transform> transforms_;
    PoolCopy<Velocity> velocities_;
    PoolCopy<Health> healths_;
};

} // namespace bench
