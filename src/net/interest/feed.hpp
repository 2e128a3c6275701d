#pragma once

#include "net/interest/budget.hpp"
#include "net/interest/survey.hpp"

namespace keepsake::detail {

/// What the clients of one view have, and the messages of protocol 2 that keep them up to date. A client that owns
/// entities or has a budget goes on with a copy of its own.
class Feed {
public:
    Feed(Survey& survey, ClientView view) : survey_{&survey}, view_{std::move(view)} {}

    [[nodiscard]] const ClientView& view() const noexcept { return view_; }
    /// Nobody if it is shared.
    [[nodiscard]] ClientId client() const noexcept { return client_; }
    void make_personal(ClientId client, std::size_t budget) noexcept {
        client_ = client;
        budget_.set_size(budget);
    }

    /// Follows the survey's last tick, and gives the update, if there is one. The first call only finds what is in
    /// view. No budget holds back the `urgent` ones. `is_checked` is asked whether clients shall check their replicas.
    [[nodiscard]] std::optional<NetworkMessage> advance(std::span<const Id> urgent, FunctionRef<bool()> is_checked);

    [[nodiscard]] bool has_begun() const noexcept { return interest_ != nullptr; }
    [[nodiscard]] bool knows(Id id) const noexcept {
        const Slot slot = survey_->world().slot_of(id);
        return slot != no_slot && known_.contains(slot);
    }
    /// Sorted.
    [[nodiscard]] std::vector<Id> known_ids() const;
    /// All that it knows, as of the last tick.
    [[nodiscard]] NetworkMessage snapshot();
    /// From its last changes to the last tick.
    [[nodiscard]] Moment since_last() const noexcept;
    /// An update without changes, which tells only the time.
    [[nodiscard]] NetworkMessage idle_update() const;

private:
    /// What one tick works with.
    struct Turn {
        std::vector<Entry> entries;
        Crossings crossings;
        std::vector<Id> crossed;
    };

    void settle_view(Turn& turn, bool is_first);
    void reconsider(Slot slot, Turn& turn);
    void want(Slot slot, bool is_wanted, Turn& turn);
    static void cross(Id id, Crossing way, Turn& turn);
    [[nodiscard]] bool holds(Slot slot) const { return known_.contains(slot) || budget_.holds(slot); }
    void add_news(Turn& turn) const;
    void apply_budget(std::span<const Id> urgent, Turn& turn);
    void add_referrers(Turn& turn);

    /// `start` goes between the header and the types. With `is_whole` it defines all types, and else the new ones.
    [[nodiscard]] NetworkMessage assemble(UpdateHeader header, ByteView start, const EntryWriter& entries,
                                          bool is_whole);

    Survey* survey_;
    ClientView view_;
    ClientId client_{};
    std::shared_ptr<const Interest> interest_;
    /// Null unless the view is by groups.
    const Groups* groups_ = nullptr;
    NamedGroups owned_;
    KnownEntities known_;
    Budget budget_;
    /// By index, the types that its clients have been told.
    std::vector<bool> defined_;
    std::uint16_t sequence_ = 0;
    Moment last_;
};

} // namespace keepsake::detail
