#pragma once

#include "net/interest/sent_world.hpp"
#include "net/interest/view_rule.hpp"

namespace keepsake::detail {

/// A group comes into view whole: a hierarchy, with those parts of its instances that have no parent. Its leader is the
/// entity at the top.
class Groups {
public:
    explicit Groups(const SentWorld& world);

    /// Follows the world's last tick.
    void advance();

    [[nodiscard]] Slot leader_of(Slot slot) const noexcept { return leaders_[slot]; }
    [[nodiscard]] Slot above(Slot slot) const noexcept { return nodes_[slot].above; }
    /// Calls `visit(slot)` for it and all below it. Where that gives false, it does not go further down.
    template <class Visit>
    void walk(Slot top, Visit visit) const {
        for (Slot slot = top;;) {
            if (visit(slot) && nodes_[slot].first != no_slot) {
                slot = nodes_[slot].first;
                continue;
            }
            while (slot != top && nodes_[slot].next == no_slot) {
                slot = nodes_[slot].above;
            }
            if (slot == top) {
                return;
            }
            slot = nodes_[slot].next;
        }
    }

    /// The entities that are new, or have others above them than before.
    [[nodiscard]] std::span<const Slot> shifted() const noexcept { return shifted_; }
    /// The same, but for groups that are new as a whole, and with the leaders that have lost a member. Some may be
    /// gone.
    [[nodiscard]] std::span<const Slot> regrouped() const noexcept { return regrouped_; }

private:
    struct Node {
        Slot above = no_slot;
        Slot first = no_slot;
        Slot next = no_slot;
        Slot previous = no_slot;
        std::uint32_t shifted_at = 0;
    };

    void regroup(std::vector<Slot> loose);
    void detach(Slot slot);
    void attach(Slot slot, Slot above, std::vector<Slot>& loose);

    const SentWorld& world_;
    std::vector<Node> nodes_;
    std::vector<Slot> leaders_;
    std::vector<Slot> shifted_;
    std::vector<Slot> regrouped_;
};

/// The groups of the entities that the game has named.
class NamedGroups {
public:
    /// Follows the world's last tick, and adds the leaders that come or go to `changed`.
    void advance(const Roll& roll, const SentWorld& world, const Groups& groups, std::vector<Slot>& changed);

    [[nodiscard]] bool has(Slot leader) const noexcept { return std::ranges::binary_search(leaders_, leader); }
    [[nodiscard]] std::span<const Slot> leaders() const noexcept { return leaders_; }

private:
    std::vector<Slot> leaders_;
    std::uint64_t version_ = 0;
    /// Some are not in the world, and may come.
    bool has_missing_ = false;
};

} // namespace keepsake::detail
