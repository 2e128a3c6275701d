#pragma once

#include "net/interest/known_entities.hpp"

namespace keepsake::detail {

/// What an update has to say of one entity.
struct Entry {
    enum class Kind : std::uint8_t { news, enter, leave };

    EntityIndex index = 0;
    Slot slot = no_slot;
    Kind kind = Kind::news;
    /// An entity that it refers to enters or leaves.
    bool is_referrer = false;
    /// The rows whose news a budget has held back, as the client has them. One with the tick 0 it lacks.
    RowList held = {};
};

/// The ids that enter or leave a view in one tick, with these as the bits of their values. One that has passed to
/// another entity does both.
enum Crossing : std::uint8_t { has_entered = 1, has_left = 2 };
using Crossings = NumberMap;

/// Writes entries for the clients of one feed, with nothing in them that those may not see.
class EntryEncoder {
public:
    /// `client` is nobody if the feed is shared. `known` is as of after the entries.
    EntryEncoder(const SentWorld& world, const KnownEntities& known, const Crossings& crossings, ClientId client,
                 EntryWriter& out) noexcept
        : world_{world}, known_{known}, crossings_{crossings}, client_{client}, out_{out} {}

    void write(const Entry& entry);
    /// All of the scene's own rows, or of an entity as it enters.
    void write_whole(EntityIndex index, Slot slot);

private:
    using Row = std::optional<ByteView>;

    void write_news(const Entry& entry, const SentWorld::News* news);
    void write_row_news(Slot slot, const SentWorld::RowNews& row, bool had, bool has);

    /// For a row whose shared piece will not do, as the client does not see all that it refers to.
    void write_apart(TypeIndex index, Row before, Row after);

    [[nodiscard]] bool is_own(ClientId owner) const noexcept { return owner == client_ && client_ != ClientId{}; }
    [[nodiscard]] std::uint64_t crossing_of(Id id) const noexcept {
        return crossings_.contains(bits_of(id)) ? crossings_.find(bits_of(id)) : 0;
    }
    [[nodiscard]] bool knows(Id id) const noexcept {
        const Slot slot = world_.slot_of(id);
        return slot != no_slot && known_.contains(slot);
    }

    const SentWorld& world_;
    const KnownEntities& known_;
    const Crossings& crossings_;
    ClientId client_;
    EntryWriter& out_;
    Bytes piece_;
};

/// Adds the rows that have news in this tick to an Entry::held.
void hold_news(const SentWorld& world, Slot slot, RowList& held);
/// About the most bytes that the entry could take.
[[nodiscard]] std::size_t cost_of(const Entry& entry, const SentWorld& world, ClientId client);

} // namespace keepsake::detail
