#pragma once

#include "net/interest/groups.hpp"

#include <array>
#include <unordered_map>

namespace keepsake::detail {

/// The cells of an InterestGrid. They hold each entity that has a place and has none with a place above it, since the
/// places below that are mostly relative.
class Grid {
public:
    using Coordinates = std::array<std::int32_t, 3>;

    struct Item {
        Point at;
        Slot slot = no_slot;
    };
    /// Either end is NaN where it is in no cell, and so at no distance.
    struct Move {
        Point from;
        Point to;
        Slot slot = no_slot;
    };
    struct Cell {
        Coordinates coordinates{};
        std::vector<Item> items = {};
        /// The last tick in which an item came, went or moved, and how each did.
        std::uint32_t stirred_at = 0;
        std::vector<Move> moves = {};
    };
    /// Cells from one corner to the other.
    struct Box {
        Coordinates low{INT32_MAX, INT32_MAX, INT32_MAX};
        Coordinates high{INT32_MIN, INT32_MIN, INT32_MIN};

        [[nodiscard]] bool contains(const Coordinates& cell) const noexcept;
    };

    Grid(std::shared_ptr<const GridRule> rule, const SentWorld& world, const Groups& groups);

    /// Follows the last tick of the world and its groups.
    void advance();

    /// Null if it is in no cell.
    [[nodiscard]] const Point* place_of(Slot slot) const noexcept {
        const Seat& seat = seats_[slot];
        return seat.cell != nullptr ? &seat.cell->items[seat.item].at : nullptr;
    }
    [[nodiscard]] Box box_around(const Point& centre, double radius) const noexcept;
    void for_each_cell(const Box& box, FunctionRef<void(const Cell&)> visit) const;
    /// The squares of the least and the greatest distance that an item of the cell could have.
    [[nodiscard]] std::pair<double, double> reach(const Cell& cell, const Point& from) const noexcept;

private:
    struct Seat {
        Cell* cell = nullptr;
        std::size_t item = 0;
    };
    struct Hash {
        [[nodiscard]] std::size_t operator()(const Coordinates& cell) const noexcept;
    };

    /// Reads the pool, and gives the entities whose place may have changed.
    [[nodiscard]] std::vector<Slot> read();
    /// Null if it has none, or one that is not finite.
    [[nodiscard]] const Point* own_place(Slot slot) const;
    void refresh(Slot slot);
    /// Null takes it out.
    void seat(Slot slot, const Point* at);
    void stir(Cell& cell, const Move& move) const;
    [[nodiscard]] Coordinates cell_at(const Point& point) const noexcept;

    std::shared_ptr<const GridRule> rule_;
    const SentWorld& world_;
    const Groups& groups_;
    std::unordered_map<Coordinates, Cell, Hash> cells_;
    /// Of all cells that there have been, so that a flat world is searched in one layer.
    Box bounds_;
    std::vector<Coordinates> emptied_;
    std::vector<Seat> seats_;
    /// Not while it is first filled.
    bool is_followed_ = false;

    // The pool, as of the last tick.
    const entt::sparse_set* pool_ = nullptr;

    std::vector<entt::entity> handles_;
    std::vector<Point> points_;
};

} // namespace keepsake::detail
