#pragma once

#include "net/interest/grid.hpp"

namespace keepsake::detail {

/// What a ClientView makes of the world, from tick to tick. All clients of the view share it.
class Interest {
public:
    Interest() = default;
    Interest(const Interest&) = delete;
    Interest& operator=(const Interest&) = delete;
    virtual ~Interest() = default;

    /// Follows the world's last tick.
    void advance() {
        suspects_.clear();
        find_suspects(suspects_);
    }
    /// The entities for which wants() may have changed in it, beside those that were regrouped. Some may be gone.
    [[nodiscard]] std::span<const Slot> suspects() const noexcept { return suspects_; }
    /// Adds at least one of each group that it wants.
    virtual void list(std::vector<Slot>& slots) const = 0;

    /// A view by groups is asked only about leaders. `is_held` says that the client has it, or is about to.
    [[nodiscard]] virtual bool wants(Slot slot, bool is_held) const = 0;
    /// Of a leader: 0 in the middle of the view, and 1 at its edge.
    [[nodiscard]] virtual double remoteness(Slot /*leader*/) const { return 0; }
    /// The entity that the view follows, if any.
    [[nodiscard]] virtual Slot centre() const noexcept { return no_slot; }

private:
    virtual void find_suspects(std::vector<Slot>& suspects) = 0;

    std::vector<Slot> suspects_;
};

// Each starts from the world as it is.

/// For the view of everything, and for a predicate.
[[nodiscard]] std::shared_ptr<Interest> make_filter_interest(const ClientView& view, const SentWorld& world);
[[nodiscard]] std::shared_ptr<Interest> make_set_interest(const ClientView& view, const SentWorld& world,
                                                          const Groups& groups);
[[nodiscard]] std::shared_ptr<Interest> make_grid_interest(const ClientView& view, const SentWorld& world,
                                                           const Groups& groups, std::shared_ptr<const Grid> grid);

} // namespace keepsake::detail
