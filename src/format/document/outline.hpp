#pragma once

#include "snapshot/snapshot_data.hpp"

#include <span>
#include <vector>

namespace keepsake::detail {

/// A snapshot turned from tables into the tree that a document is. Entities go by their position in the snapshot.
class Outline {
public:
    using Position = IdIndex::Position;

    struct Cell {
        std::uint32_t table = 0;
        std::uint32_t row = 0;
    };

    explicit Outline(const SnapshotData& world);

    /// By type name.
    [[nodiscard]] const std::vector<const Table*>& component_tables() const noexcept { return tables_; }
    /// By id.
    [[nodiscard]] std::span<const Position> roots() const noexcept { return roots_; }
    [[nodiscard]] std::span<const Position> children(Position entity) const noexcept { return children_.of(entity); }
    [[nodiscard]] std::span<const Cell> components(Position entity) const noexcept { return components_.of(entity); }

private:
    /// A list for each entity, all in one array.
    template <class Item>
    struct Lists {
        std::vector<std::size_t> starts;
        std::vector<Item> items;

        /// `produce(add)` calls `add(entity, item)` for every item, and is called twice.
        template <class Produce>
        void build(std::size_t entities, Produce produce);

        [[nodiscard]] std::span<const Item> of(Position entity) const noexcept {
            return {items.data() + starts[entity], items.data() + starts[entity + 1]};
        }
    };

    std::vector<const Table*> tables_;
    std::vector<Position> roots_;
    Lists<Position> children_;
    Lists<Cell> components_;
};

} // namespace keepsake::detail
