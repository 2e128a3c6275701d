#include "level/matching.hpp"

#include "level/placed_keys.hpp"

#include <entt/container/dense_map.hpp>

#include <algorithm>

namespace keepsake::detail {

namespace {

/// The entities of the keys that ids do not settle, on both sides.
class KeyGroups {
public:
    struct Member {
        std::size_t group = 0;
        Id id = no_id;
        friend auto operator<=>(const Member&, const Member&) = default;
    };

    void reserve(std::size_t keys) { groups_.reserve(keys); }
    [[nodiscard]] std::size_t size() const noexcept { return groups_.size(); }
    std::size_t add_key(std::string_view key) {
        filter_.add(key);
        return groups_.try_emplace(key, groups_.size()).first->second;
    }
    /// `nowhere` if the key was not added.
    [[nodiscard]] std::size_t find(std::string_view key) const {
        const auto found = filter_.may_have(key) ? groups_.find(key) : groups_.end();
        return found != groups_.end() ? found->second : nowhere;
    }

    /// Calls `visit(saved, live)` for each group that has live ones, with both by id.
    template <class Visit>
    void for_each(Visit visit) {
        for (std::vector<Member>* side : {&saved, &live}) {
            if (!std::ranges::is_sorted(*side)) {
                std::ranges::sort(*side);
            }
        }
        auto next_saved = saved.begin();
        for (auto next_live = live.begin(); next_live != live.end();) {
            const auto is_later = [group = next_live->group](const Member& member) { return member.group > group; };
            const auto first_saved = std::find_if(
                next_saved, saved.end(), [&](const Member& member) { return member.group >= next_live->group; });
            const auto first_live = std::exchange(next_live, std::find_if(next_live, live.end(), is_later));
            next_saved = std::find_if(first_saved, saved.end(), is_later);
            visit(std::span{first_saved, next_saved}, std::span{first_live, next_live});
        }
    }

    std::vector<Member> saved;
    std::vector<Member> live;

private:
    KeyFilter filter_;
    entt::dense_map<std::string_view, std::size_t> groups_;
};

} // namespace

LevelMatch match_placed(const SceneState& state, const SnapshotData& world, const IdIndex& index,
                        const LevelRecord& record, const entt::sparse_set& ignored) {
    LevelMatch match;
    const auto* placed = state.registry().storage<Placed>();
    if (placed == nullptr || placed->empty()) {
        return match;
    }
    const PlacedKeys saved{world};
    match.by_position.assign(world.entities.size(), entt::null);

    // Mostly the live entity of the same id has the same key. Only the other keys need looking up.
    std::vector<std::uint8_t> is_settled(placed->size());
    std::vector<std::string_view> open_keys;
    for (const auto& [id, key] : saved.entries()) {
        const entt::entity live = state.ids.handle_of(id);
        if (placed->contains(live) && placed->get(live).key == key && !ignored.contains(live)) {
            match.by_position[index.find(id)] = live;
            is_settled[placed->index(live)] = 1;
        } else {
            open_keys.push_back(key);
        }
    }
    if (open_keys.empty() && saved.entries().size() == placed->size()) {
        return match;
    }

    const LevelKeys destroyed = record.destroyed->keys();
    KeyGroups groups;
    groups.reserve(open_keys.size());
    std::ranges::for_each(open_keys, [&](std::string_view key) { groups.add_key(key); });
    const std::size_t saved_groups = groups.size();
    LevelKeys originals;
    const auto as_saved = [&](const std::string& key) -> std::string_view {
        const bool was_a_twin = !record.copies_have_keys && is_copy_key(key) && groups.find(key) >= saved_groups &&
                                !destroyed.contains(key);
        return was_a_twin ? *originals.insert(original_key(key)).first : key;
    };
    for (const auto& [entity, place] : placed->reach()) {
        if (is_settled[placed->index(entity)] == 0 && !ignored.contains(entity)) {
            groups.live.push_back({groups.add_key(as_saved(place.key)), state.ids.id_of(entity)});
        }
    }
    match.by_original_keys = !originals.empty();
    for (const auto& [id, key] : saved.entries()) {
        if (const std::size_t group = groups.find(key); group != nowhere) {
            groups.saved.push_back({group, id});
            if (std::exchange(match.by_position[index.find(id)], entt::null) != entt::null) {
                groups.live.push_back({group, id});
            }
        }
    }

    using Members = std::span<const KeyGroups::Member>;
    groups.for_each([&](Members in_save, Members alive) {
        // Where the ids still agree, they tell which of several with one key were destroyed.
        const bool by_id = std::ranges::includes(alive, in_save);
        const bool is_known =
            !in_save.empty() || destroyed.contains(as_saved(placed->get(state.ids.handle_of(alive.front().id)).key));
        for (const KeyGroups::Member& member : alive) {
            const entt::entity entity = state.ids.handle_of(member.id);
            if (!in_save.empty() && (!by_id || in_save.front() == member)) {
                match.by_position[index.find(in_save.front().id)] = entity;
                in_save = in_save.subspan(1);
            } else {
                (is_known ? match.destroyed : match.unknown).push_back(entity);
            }
        }
    });
    for (const auto& [id, key] : open_keys.empty() ? std::span<const PlacedKeys::Entry>{} : saved.entries()) {
        if (match.by_position[index.find(id)] == entt::null && is_copy_key(key)) {
            match.new_copies.emplace_back(key);
        }
    }
    return match;
}

} // namespace keepsake::detail
