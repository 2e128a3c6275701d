#pragma once

#include "net/interest/entries.hpp"
#include "net/interest/interest.hpp"

namespace keepsake::detail {

/// Holds back what does not fit into a client's bytes for a tick. The further away an entity is, the longer it may
/// wait, but at the edge of the view only eight times as long as in the middle.
class Budget {
public:
    struct Context {
        const SentWorld& world;
        const Groups& groups;
        const Interest& interest;
        const KnownEntities& known;
        ClientId client{};
        /// Sorted. These go at once, as do the client's own.
        std::span<const Slot> urgent;
    };

    /// 0 lets all through.
    void set_size(std::size_t bytes) noexcept { size_ = bytes; }
    [[nodiscard]] bool is_idle() const noexcept { return size_ == 0 && waiting_.empty(); }

    [[nodiscard]] bool holds(Slot slot) const { return !waiting_.empty() && waiting_.contains(slot); }
    void wait_to_enter(Slot slot, std::uint32_t tick) { waiting_.try_emplace(slot, Wait{tick, true}); }
    /// Gives what Entry::held needs.
    RowList release(Slot slot);
    /// For a snapshot, which has them all.
    void release_changes();

    /// Takes the entries of news that have to wait out of the list, and adds those whose turn has come. They have no
    /// indexes yet.
    void choose(const Context& context, std::vector<Entry>& entries);

private:
    struct Wait {
        std::uint32_t since = 0;
        bool enters = false;
        RowList held = {};
    };

    /// The entities that wait to join a group which the client has a part of.
    [[nodiscard]] std::vector<Slot> joiners(const Context& context) const;
    /// Adds its entry, and with one that enters those of its group. Gives their cost.
    std::size_t add_entries(const Context& context, Slot slot, std::vector<Entry>& entries) const;
    void commit(std::span<const Entry> entries);
    /// Takes the first of the queue that fit, which has their priorities.
    void serve(const Context& context, std::vector<std::pair<double, Slot>> queue, std::size_t spent,
               std::vector<Entry>& entries);

    std::size_t size_ = 0;
    /// What an entity that was larger than the budget has left to pay.
    std::size_t debt_ = 0;
    std::unordered_map<Slot, Wait> waiting_;
};

} // namespace keepsake::detail
