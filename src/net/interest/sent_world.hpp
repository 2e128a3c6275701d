#pragma once

#include "base/number_map.hpp"
#include "net/interest/sent_types.hpp"
#include "net/wire/row_list.hpp"
#include "scene/scene_state.hpp"

#include <keepsake/replication.hpp>

#include <unordered_map>

namespace keepsake::detail {

/// An entity's place in a SentWorld. One that is freed in a tick is not given again before the next.
using Slot = std::uint32_t;
inline constexpr Slot no_slot = UINT32_MAX;
/// It has the resources, and the scene's name and data.
inline constexpr Slot scene_slot = 0;

/// The world as clients get it: by entity, rounded and paced. It has the news of the last tick, each row's encoded
/// once.
class SentWorld {
public:
    static constexpr std::uint32_t no_news = UINT32_MAX;

    /// A stretch of bytes(), or of targets().
    struct Stretch {
        std::size_t start = 0;
        std::size_t size = 0;
    };
    struct RowNews {
        TypeIndex type = 0;
        /// Of the same entity.
        std::uint32_t next = no_news;
        bool had = false;
        bool has = false;
        /// The change, or without `had` the whole row.
        Stretch piece = {};
        Stretch before = {};
        /// Of both sides.
        Stretch targets = {};
    };
    /// Of an entity that was there before.
    struct News {
        Slot slot = no_slot;
        std::uint32_t first_row = no_news;
        ClientId former_owner{};
        bool has_new_owner = false;
        /// No budget may hold it back.
        bool is_urgent = false;
    };

    explicit SentWorld(SceneState& state);

    // A tick is begin(), any of the edits, and finish().
    void begin();
    Slot add(Id id);
    void remove(Slot slot);
    /// Nothing removes the row.
    void put(Slot slot, TypeIndex index, std::optional<ByteView> row);
    void set_parent(Slot child, Slot parent);
    void set_owner(Slot slot, ClientId owner);
    /// The changes of the `unpaced` entities do not wait for their turn.
    void finish(std::span<const Id> unpaced);
    [[nodiscard]] SentTypes& types() noexcept { return types_; }

    [[nodiscard]] const SentTypes& types() const noexcept { return types_; }
    [[nodiscard]] SceneState& state() const noexcept { return state_; }
    [[nodiscard]] std::uint32_t tick() const noexcept { return tick_; }
    [[nodiscard]] Slot slot_count() const noexcept { return static_cast<Slot>(ids_.size()); }
    [[nodiscard]] Slot slot_of(Id id) const noexcept { return static_cast<Slot>(slots_.find(bits_of(id))); }
    [[nodiscard]] Slot slot_of(entt::entity handle) const noexcept {
        return state_.registry().valid(handle) ? slot_of(state_.ids.id_of(handle)) : no_slot;
    }
    /// False for the scene's.
    [[nodiscard]] bool has_entity(Slot slot) const noexcept { return ids_[slot] != no_id; }
    [[nodiscard]] Id id_of(Slot slot) const noexcept { return ids_[slot]; }
    [[nodiscard]] entt::entity handle_of(Slot slot) const noexcept { return state_.ids.handle_of(ids_[slot]); }
    [[nodiscard]] const RowList& rows_of(Slot slot) const noexcept { return records_[slot].rows; }
    [[nodiscard]] ClientId owner_of(Slot slot) const noexcept { return records_[slot].owner; }
    /// Its parent, or without one the root of its instance.
    [[nodiscard]] Slot above(Slot slot) const;
    [[nodiscard]] bool has_parent(Slot slot) const noexcept { return records_[slot].parent != no_slot; }
    /// Calls `visit(slot)` for each that refers to the id, or has it as a child.
    template <class Visit>
    void for_each_referrer(Id id, Visit visit) const {
        for (auto edge = edges_.lower_bound({id, 0}); edge != edges_.end() && edge->first.first == id; ++edge) {
            visit(edge->first.second);
        }
    }

    // The news.
    /// Whether a handle may have come to mean another id.
    [[nodiscard]] bool has_new_handles() const noexcept { return has_new_handles_; }
    [[nodiscard]] std::span<const Slot> added() const noexcept { return added_; }
    [[nodiscard]] bool is_new(Slot slot) const noexcept { return records_[slot].added_at == tick_; }
    [[nodiscard]] std::span<const std::pair<Slot, Id>> removed() const noexcept { return removed_; }
    /// Those for which above() may have changed.
    [[nodiscard]] std::span<const Slot> reseated() const noexcept { return reseated_; }
    [[nodiscard]] std::span<const News> news() const noexcept { return news_; }
    [[nodiscard]] bool has_news(Slot slot) const noexcept { return (has_news_[slot / 64] >> (slot % 64) & 1) != 0; }
    /// Null if there are none.
    [[nodiscard]] const News* news_of(Slot slot) const noexcept {
        return has_news(slot) ? &news_[records_[slot].news] : nullptr;
    }
    /// Starts to fetch from memory what news_of() and rows_of() will read.
    void expect(Slot slot) const noexcept { prefetch(&records_[slot]); }
    [[nodiscard]] const RowNews& row_news(std::uint32_t number) const noexcept { return row_news_[number]; }
    [[nodiscard]] ByteView bytes(Stretch part) const noexcept { return {bytes_.data() + part.start, part.size}; }
    [[nodiscard]] std::span<const Id> targets(Stretch part) const noexcept {
        return std::span{targets_}.subspan(part.start, part.size);
    }

private:
    struct Record {
        RowList rows;
        ClientId owner{};
        Slot parent = no_slot;
        std::uint32_t news = no_news;
        std::uint32_t added_at = 0;
    };

    [[nodiscard]] static std::uint64_t key_of(Slot slot, TypeIndex type) noexcept {
        return std::uint64_t{slot} << 32 | type;
    }
    void publish(Slot slot, TypeIndex index, std::optional<ByteView> before, std::optional<ByteView> after);
    /// Leaves the targets of both rows at the end of `targets_`. False if they are the same.
    bool move_edges(Slot slot, const WireType& type, std::optional<ByteView> before, std::optional<ByteView> after);
    News& news_for(Slot slot);

    SceneState& state_;
    SentTypes types_{state_.schema};
    std::uint32_t tick_ = 0;
    std::vector<Id> ids_{no_id};
    std::vector<Record> records_{1};
    NumberMap slots_;
    std::vector<Slot> free_;
    /// From each target to each slot that refers to it, with how often.
    std::map<std::pair<Id, Slot>, std::size_t> edges_;
    /// The rows that wait for their turn.
    std::unordered_map<std::uint64_t, Bytes> paced_;

    std::shared_ptr<const Lineage> lineage_;
    std::shared_ptr<const AliasMap> aliases_;
    bool has_new_handles_ = false;
    std::vector<Slot> added_;
    std::vector<std::pair<Slot, Id>> removed_;
    std::vector<Slot> reseated_;
    std::vector<std::uint64_t> has_news_{0};
    std::vector<News> news_;
    std::vector<RowNews> row_news_;
    Bytes bytes_;
    std::optional<ByteWriter> out_;
    std::vector<Id> targets_;
    Bytes rounded_;
};

} // namespace keepsake::detail
