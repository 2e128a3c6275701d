#include "net/interest/interest.hpp"

#include <cmath>

namespace keepsake::detail {
namespace {

class FilterInterest final : public Interest {
public:
    FilterInterest(ClientView view, const SentWorld& world) : view_{std::move(view)}, world_{world} {
        std::vector<Slot> unheard;
        find_suspects(unheard);
    }

    void list(std::vector<Slot>& slots) const override {
        for (Slot slot = 0; slot < world_.slot_count(); ++slot) {
            wants(slot, false) ? slots.push_back(slot) : void();
        }
    }

    [[nodiscard]] bool wants(Slot slot, bool /*is_held*/) const override {
        return rule_ == nullptr || (answers_[slot / 64] >> (slot % 64) & 1) != 0;
    }

private:
    void find_suspects(std::vector<Slot>& suspects) override {
        if (rule_ == nullptr) {
            return suspects.assign(world_.added().begin(), world_.added().end());
        }
        const Scene& scene = world_.state().scene;
        const std::function<bool(Entity)>& sees = rule_->predicate;
        const Slot count = world_.slot_count();
        answers_.resize(count / 64 + 1);
        for (Slot first = 0; first < count; first += 64) {
            std::uint64_t now = 0;
            for (Slot slot = first, end = std::min(first + 64, count); slot < end; ++slot) {
                if (world_.has_entity(slot) && sees(scene.entity(world_.handle_of(slot)))) {
                    now |= std::uint64_t{1} << (slot - first);
                }
            }
            for (std::uint64_t flips = std::exchange(answers_[first / 64], now) ^ now; flips != 0; flips &= flips - 1) {
                suspects.push_back(first + static_cast<Slot>(std::countr_zero(flips)));
            }
        }
    }

    ClientView view_;
    const ViewRule* rule_ = ViewRule::of(view_);
    const SentWorld& world_;
    std::vector<std::uint64_t> answers_;
};

class SetInterest final : public Interest {
public:
    SetInterest(ClientView view, const SentWorld& world, const Groups& groups)
        : view_{std::move(view)}, world_{world}, groups_{groups} {
        std::vector<Slot> unheard;
        find_suspects(unheard);
    }

    void list(std::vector<Slot>& slots) const override {
        std::ranges::copy(named_.leaders(), std::back_inserter(slots));
    }
    [[nodiscard]] bool wants(Slot leader, bool /*is_held*/) const override { return named_.has(leader); }

private:
    void find_suspects(std::vector<Slot>& suspects) override {
        named_.advance(*ViewRule::of(view_)->roll, world_, groups_, suspects);
    }

    ClientView view_;
    const SentWorld& world_;
    const Groups& groups_;
    NamedGroups named_;
};

class GridInterest final : public Interest {
public:
    GridInterest(ClientView view, const SentWorld& world, const Groups& groups, std::shared_ptr<const Grid> grid)
        : view_{std::move(view)}, world_{world}, groups_{groups}, grid_{std::move(grid)} {
        follow_centre();
    }

    void list(std::vector<Slot>& slots) const override {
        centre_ != no_slot ? slots.push_back(centre_) : void();
        grid_->for_each_cell(box_of(eye_), [&](const Grid::Cell& cell) {
            std::ranges::transform(cell.items, std::back_inserter(slots), &Grid::Item::slot);
        });
    }

    [[nodiscard]] bool wants(Slot leader, bool is_held) const override {
        const std::optional<double> distance = squared_distance_to(leader);
        return leader == centre_leader_ || (distance && *distance <= (is_held ? outer_ : inner_));
    }

    [[nodiscard]] double remoteness(Slot leader) const override {
        const std::optional<double> distance = squared_distance_to(leader);
        return !distance || *distance == 0 ? 0 : *distance >= inner_ ? 1 : std::sqrt(*distance / inner_);
    }

    [[nodiscard]] Slot centre() const noexcept override { return centre_; }

private:
    void follow_centre() {
        centre_ = world_.slot_of(rule_.centre);
        centre_leader_ = centre_ != no_slot ? groups_.leader_of(centre_) : no_slot;
        // A Transient entity, such as a camera, is in no cell.
        if (const auto place = centre_ == no_slot ? place_above(*rule_.grid, world_.state().scene.entity(rule_.centre))
                                                  : std::nullopt) {
            eye_ = place;
        }
        for (Slot up = centre_; up != no_slot; up = groups_.above(up)) {
            if (const Point* place = grid_->place_of(up)) {
                eye_ = *place;
            }
        }
    }

    [[nodiscard]] Grid::Box box_of(const std::optional<Point>& eye) const noexcept {
        return eye ? grid_->box_around(*eye, reach_) : Grid::Box{};
    }

    void find_suspects(std::vector<Slot>& suspects) override {
        placeless_.clear();
        const std::optional<Point> before = eye_;
        const Slot former_leader = centre_leader_;
        follow_centre();
        if (former_leader != centre_leader_) {
            std::ranges::copy_if(std::array{former_leader, centre_leader_}, std::back_inserter(suspects),
                                 [](Slot slot) { return slot != no_slot; });
        }
        if (!before || !eye_) {
            return list(suspects);
        }
        const auto search = [&](const Grid::Cell& cell) { search_cell(cell, *before, *eye_, suspects); };
        const Grid::Box box = box_of(eye_);
        grid_->for_each_cell(box, search);
        if (const Grid::Box former = box_of(before); former.low != box.low || former.high != box.high) {
            grid_->for_each_cell(
                former, [&](const Grid::Cell& cell) { box.contains(cell.coordinates) ? void() : search(cell); });
        }
    }

    /// For the items that have crossed an edge of the view, by their move or by its own.
    void search_cell(const Grid::Cell& cell, const Point& from, const Point& to, std::vector<Slot>& suspects) const {
        const auto has_crossed = [&](const Point& before, const Point& after) {
            const double was = squared_distance(from, before);
            const double is = squared_distance(to, after);
            return (was <= inner_) != (is <= inner_) || (was <= outer_) != (is <= outer_);
        };
        for (const Grid::Move& move :
             cell.stirred_at == world_.tick() ? std::span{cell.moves} : std::span<const Grid::Move>{}) {
            has_crossed(move.from, move.to) ? suspects.push_back(move.slot) : void();
        }
        if (from.x == to.x && from.y == to.y && from.z == to.z) {
            return;
        }
        const auto [old_least, old_greatest] = grid_->reach(cell, from);
        const auto [least, greatest] = grid_->reach(cell, to);
        if (std::max(old_greatest, greatest) > inner_ && std::min(old_least, least) <= outer_) {
            for (const Grid::Item& item : cell.items) {
                has_crossed(item.at, item.at) ? suspects.push_back(item.slot) : void();
            }
        }
    }

    /// If the leader has no place, that of the group's nearest item.
    [[nodiscard]] std::optional<double> squared_distance_to(Slot leader) const {
        if (const Point* place = grid_->place_of(leader); place != nullptr || !eye_) {
            return eye_ ? std::optional{squared_distance(*eye_, *place)} : std::nullopt;
        }
        const auto [known, is_new] = placeless_.try_emplace(leader);
        if (std::optional<double>& least = known->second; is_new) {
            groups_.walk(leader, [&, eye = *eye_](Slot slot) {
                const Point* place = grid_->place_of(slot);
                if (place != nullptr) {
                    least = std::min(least.value_or(HUGE_VAL), squared_distance(eye, *place));
                }
                return place == nullptr;
            });
        }
        return known->second;
    }

    ClientView view_;
    const ViewRule& rule_ = *ViewRule::of(view_);
    const SentWorld& world_;
    const Groups& groups_;
    std::shared_ptr<const Grid> grid_;
    double reach_ = rule_.radius + rule_.grid->options.margin.value_or(rule_.radius / 20);
    /// The squares of the distances at which entities enter and leave.
    double inner_ = rule_.radius * rule_.radius;
    double outer_ = reach_ * reach_;
    Slot centre_ = no_slot;
    Slot centre_leader_ = no_slot;
    std::optional<Point> eye_;
    /// For one tick.
    mutable std::map<Slot, std::optional<double>> placeless_;
};

} // namespace

std::shared_ptr<Interest> make_filter_interest(const ClientView& view, const SentWorld& world) {
    return std::make_shared<FilterInterest>(view, world);
}

std::shared_ptr<Interest> make_set_interest(const ClientView& view, const SentWorld& world, const Groups& groups) {
    return std::make_shared<SetInterest>(view, world, groups);
}

std::shared_ptr<Interest> make_grid_interest(const ClientView& view, const SentWorld& world, const Groups& groups,
                                             std::shared_ptr<const Grid> grid) {
    return std::make_shared<GridInterest>(view, world, groups, std::move(grid));
}

} // namespace keepsake::detail
