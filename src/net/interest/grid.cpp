#include "net/interest/grid.hpp"

#include "base/differences.hpp"

#include <cmath>

namespace keepsake::detail {
namespace {

/// The outermost cells reach on without end.
constexpr std::int32_t last_cell = 1 << 30;

} // namespace

bool Grid::Box::contains(const Coordinates& cell) const noexcept {
    return std::ranges::equal(low, cell, std::less_equal{}) && std::ranges::equal(cell, high, std::less_equal{});
}

std::size_t Grid::Hash::operator()(const Coordinates& cell) const noexcept {
    std::uint64_t sum = 0;
    for (const std::int32_t coordinate : cell) {
        sum = (sum + static_cast<std::uint32_t>(coordinate)) * 0x9e3779b97f4a7c15;
    }
    return static_cast<std::size_t>(sum >> 32);
}

Grid::Grid(std::shared_ptr<const GridRule> rule, const SentWorld& world, const Groups& groups)
    : rule_{std::move(rule)}, world_{world}, groups_{groups}, seats_(world.slot_count()) {
    std::ranges::for_each(read(), [this](Slot slot) { refresh(slot); });
}

void Grid::advance() {
    is_followed_ = true;
    for (const Coordinates& coordinates : std::exchange(emptied_, {})) {
        if (const auto found = cells_.find(coordinates); found != cells_.end() && found->second.items.empty()) {
            cells_.erase(found);
        }
    }
    seats_.resize(world_.slot_count());
    for (const auto& [slot, id] : world_.removed()) {
        seat(slot, nullptr);
    }
    for (const Slot slot : read()) {
        const bool was_seated = seats_[slot].cell != nullptr;
        if (refresh(slot); was_seated != (seats_[slot].cell != nullptr)) {
            groups_.walk(slot, [this](Slot below) { return refresh(below), true; });
        }
    }
    std::ranges::for_each(groups_.shifted(), [this](Slot slot) { refresh(slot); });
}

std::vector<Slot> Grid::read() {
    std::vector<std::size_t> moved;
    pool_ = rule_->read.all(world_.state().registry(), points_, moved);
    const Handles now = pool_ != nullptr ? handles_in(*pool_) : Handles{};
    std::vector<std::size_t> swapped;
    add_differing_items({handles_.data(), Handles{handles_}.size_bytes()}, {now.data(), now.size_bytes()},
                        sizeof(entt::entity), 0, swapped);
    for (std::size_t i = std::min(handles_.size(), now.size()); i < std::max(handles_.size(), now.size()); ++i) {
        swapped.push_back(i);
    }
    std::vector<Slot> slots;
    slots.reserve(moved.size() + 2 * swapped.size());
    const auto note = [&](Handles side, std::size_t place) {
        if (const Slot slot = place < side.size() ? world_.slot_of(side[place]) : no_slot; slot != no_slot) {
            slots.push_back(slot);
        }
    };
    std::ranges::for_each(moved, [&](std::size_t place) { note(now, place); });
    for (const std::size_t place : swapped) {
        note(handles_, place);
        note(now, place);
    }
    handles_.resize(now.size());
    for (const std::size_t place : swapped) {
        place < now.size() ? void(handles_[place] = now[place]) : void();
    }
    // A load can give an id another handle, and then the former one tells nothing.
    if (world_.has_new_handles() && !swapped.empty()) {
        for (Slot slot = 0; slot < seats_.size(); ++slot) {
            seats_[slot].cell != nullptr ? slots.push_back(slot) : void();
        }
    }
    return slots;
}

const Point* Grid::own_place(Slot slot) const {
    const entt::entity handle = world_.handle_of(slot);
    const Point* place = pool_ != nullptr && pool_->contains(handle) ? &points_[pool_->index(handle)] : nullptr;
    return place != nullptr && is_finite(*place) ? place : nullptr;
}

void Grid::refresh(Slot slot) {
    const Point* place = own_place(slot);
    for (Slot up = groups_.above(slot); place != nullptr && up != no_slot; up = groups_.above(up)) {
        place = own_place(up) == nullptr ? place : nullptr;
    }
    seat(slot, place);
}

void Grid::stir(Cell& cell, const Move& move) const {
    if (std::exchange(cell.stirred_at, world_.tick()) != world_.tick()) {
        cell.moves.clear();
    }
    if (is_followed_) {
        cell.moves.push_back(move);
    }
}

void Grid::seat(Slot slot, const Point* at) {
    Seat& seat = seats_[slot];
    const Coordinates coordinates = at != nullptr ? cell_at(*at) : Coordinates{};
    constexpr Point none{NAN, NAN, NAN};
    const Move move{seat.cell != nullptr ? *place_of(slot) : none, at != nullptr ? *at : none, slot};
    if (Cell* cell = seat.cell) {
        stir(*cell, move);
        if (at != nullptr && cell->coordinates == coordinates) {
            cell->items[seat.item].at = *at;
            return;
        }

        seats_[cell->items.back().slot].item = seat.item;
        cell->items[seat.item] = cell->items.back();
        cell->items.pop_back();
        cell->items.empty() ? emptied_.push_back(cell->coordinates) : void();
        seat = {};
    }
    if (at != nullptr) {
        Cell& cell = cells_.try_emplace(coordinates, Cell{coordinates}).first->second;
        stir(cell, move);
        seat = {&cell, cell.items.size()};
        cell.items.push_back({*at, slot});
        for (std::size_t axis = 0; axis < coordinates.size(); ++axis) {
            bounds_.low[axis] = std::min(bounds_.low[axis], coordinates[axis]);
            bounds_.high[axis] = std::max(bounds_.high[axis], coordinates[axis]);
        }
    }
}

Grid::Coordinates Grid::cell_at(const Point& point) const noexcept {
    const auto along = [cell = rule_->options.cell](double place) {
        const double cells = std::clamp<double>(place / cell, -last_cell, last_cell);
        const auto towards_zero = static_cast<std::int32_t>(cells);
        return towards_zero - (cells < towards_zero ? 1 : 0);
    };
    return {along(point.x), along(point.y), along(point.z)};
}

Grid::Box Grid::box_around(const Point& centre, double radius) const noexcept {
    Box box{cell_at({centre.x - radius, centre.y - radius, centre.z - radius}),
            cell_at({centre.x + radius, centre.y + radius, centre.z + radius})};
    for (std::size_t axis = 0; axis < box.low.size(); ++axis) {
        box.low[axis] = std::max(box.low[axis], bounds_.low[axis]);
        box.high[axis] = std::min(box.high[axis], bounds_.high[axis]);
    }
    return box;
}

void Grid::for_each_cell(const Box& box, FunctionRef<void(const Cell&)> visit) const {
    double count = 1;
    for (std::size_t axis = 0; axis < box.low.size(); ++axis) {
        count *= std::max(1.0 + box.high[axis] - box.low[axis], 0.0);
    }
    if (count == 0 || count > static_cast<double>(cells_.size())) {
        for (const auto& [coordinates, cell] : cells_) {
            box.contains(coordinates) ? visit(cell) : void();
        }
        return;
    }
    for (Coordinates at = box.low; at[2] <= box.high[2]; ++at[2]) {
        for (at[1] = box.low[1]; at[1] <= box.high[1]; ++at[1]) {
            for (at[0] = box.low[0]; at[0] <= box.high[0]; ++at[0]) {
                const auto found = cells_.find(at);
                found != cells_.end() ? visit(found->second) : void();
            }
        }
    }
}

std::pair<double, double> Grid::reach(const Cell& cell, const Point& from) const noexcept {
    const double side = rule_->options.cell;
    const std::array start{from.x, from.y, from.z};
    double least = 0;
    double greatest = 0;
    for (std::size_t axis = 0; axis < start.size(); ++axis) {
        if (std::abs(cell.coordinates[axis]) == last_cell) {
            return {0, HUGE_VAL};
        }
        // A little more than half a side, for what rounding has put into the cell.
        const double half = side * 0.501;
        const double middle = std::abs((cell.coordinates[axis] + 0.5) * side - start[axis]);
        least += std::max(middle - half, 0.0) * std::max(middle - half, 0.0);
        greatest += (middle + half) * (middle + half);
    }
    return {least, greatest};
}

} // namespace keepsake::detail
