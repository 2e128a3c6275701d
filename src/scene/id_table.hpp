#pragma once

#include "scene/entt_adapter.hpp"
#include "snapshot/id_column.hpp"

#include <memory>

namespace keepsake::detail {

struct IdMove {
    entt::entity handle = entt::null;
    Id from = no_id;
    Id to = no_id;
};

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
    [[nodiscard]] bool has_alias(entt::entity handle) const noexcept {
        return map_ && map_->has_alias(bits_of(handle));
    }
    /// Whether the column's bytes are the handles of its ids.
    [[nodiscard]] bool holds_handles(const IdColumn& ids) const noexcept {
        return ids.aliases() == map_ && ids.width() == sizeof(entt::entity);
    }

    /// Does nothing if either has an alias already.
    void add(Id id, entt::entity handle) { change().add({id, bits_of(handle)}); }
    void add(std::span<const Alias> aliases);
    /// Pairs each id with its handle, whatever either was paired with; without a handle it drops the id's alias.
    /// Returns all handles that this gives another id, alive or not, and some twice. A scene's table changes by
    /// id_changes.hpp.
    [[nodiscard]] std::vector<IdMove> bind(std::span<const Alias> pairs);

    friend bool operator==(const IdTable& left, const IdTable& right) {
        return left.map_ == right.map_ || (left.map_ && right.map_ && *left.map_ == *right.map_);
    }

private:
    [[nodiscard]] AliasMap& change();
    void drop_if_empty() noexcept { map_ = map_->empty() ? nullptr : std::move(map_); }

    std::shared_ptr<const AliasMap> map_;
};

} // namespace keepsake::detail
