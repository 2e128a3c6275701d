#pragma once

#include "scene/entt_adapter.hpp"
#include "snapshot/id_column.hpp"

#include <memory>

namespace keepsake::detail {

/// Turns a scene's handles into ids and back, by the rules of AliasMap. Snapshots and copies of the table share its map
/// until one of them changes it.
class IdTable {
public:
    IdTable() = default;
    explicit IdTable(std::shared_ptr<const AliasMap> map) noexcept : map_{std::move(map)} {}

    [[nodiscard]] bool empty() const noexcept { return !map_; }
    [[nodiscard]] bool has_few_aliases() const noexcept { return !map_ || map_->is_sparse(); }
    /// Null while each id is its handle's value.
    [[nodiscard]] const std::shared_ptr<const AliasMap>& map() const noexcept { return map_; }

    [[nodiscard]] Id id_of(entt::entity handle) const noexcept {
        return map_ ? map_->id_of(bits_of(handle)) : Id{bits_of(handle)};
    }
    /// Null if no handle, dead or alive, has this id.
    [[nodiscard]] entt::entity handle_of(Id id) const noexcept {
        return as_handle(map_ ? map_->handle_of(id) : bits_of(id));
    }
    [[nodiscard]] std::vector<entt::entity> handles_of(const IdColumn& ids) const;
    /// Whether the column's bytes are the handles of its ids.
    [[nodiscard]] bool holds_handles(const IdColumn& ids) const noexcept {
        return ids.aliases() == map_ && ids.width() == sizeof(entt::entity);
    }

    /// Does nothing if either has an alias already.
    void add(Id id, entt::entity handle) { change().add({id, bits_of(handle)}); }
    void add(std::span<const Alias> aliases);
    /// Pairs them, whatever either was paired with.
    void bind(Id id, entt::entity handle);
    /// Drops the id's alias, if it has one.
    void forget(Id id);

    friend bool operator==(const IdTable& left, const IdTable& right) {
        return left.map_ == right.map_ || (left.map_ && right.map_ && *left.map_ == *right.map_);
    }

private:
    [[nodiscard]] AliasMap& change();
    void drop_if_empty() noexcept { map_ = map_->empty() ? nullptr : std::move(map_); }

    std::shared_ptr<const AliasMap> map_;
};

} // namespace keepsake::detail
