#include "net/level_census.hpp"

#include "level/absences.hpp"
#include "operations/level_entities.hpp"
#include "prefab/placed_parts.hpp"

#include <algorithm>

namespace keepsake::detail {

bool LevelCensus::may_have_changed(const SceneState& state) {
    const auto differs = [](std::vector<entt::entity>& known, Handles now) {
        if (same_bytes({known.data(), Handles{known}.size_bytes()}, {now.data(), now.size_bytes()})) {
            return false;
        }
        known.assign(now.begin(), now.end());
        return true;
    };
    const entt::registry& registry = state.registry();
    const auto* placed = registry.storage<Placed>();
    const bool keys_differ = differs(placed_, placed != nullptr ? handles_in(*placed) : Handles{});
    return differs(linked_, has_placed_instances(registry) ? instance_entities(registry) : Handles{}) || keys_differ;
}

void LevelCensus::count(SceneState& state, bool was_loaded, Names& changed) {
    std::vector<Entry> now;
    now.reserve(alive_.size());
    for (const auto& [name, handle] : level_entities(state)) {
        now.push_back({name, state.ids.id_of(handle)});
    }
    // Pools change order only where something came or went.
    const auto out_of_place = [](std::span<const Entry> side, std::span<const Entry> other) {
        std::vector<Entry> entries;
        for (std::size_t i = 0; i < side.size(); ++i) {
            if (i >= other.size() || side[i] != other[i]) {
                entries.push_back(side[i]);
            }
        }
        std::ranges::sort(entries);
        return entries;
    };
    const std::vector<Entry> before = out_of_place(alive_, now);
    const std::vector<Entry> after = out_of_place(now, alive_);
    alive_ = std::move(now);

    auto& [is_counted, away, destroyed] = state.feature<LevelAbsences>();
    is_counted = true;
    for (const Entry& entry : before) {
        if (!std::ranges::binary_search(after, entry) && !away.contains(entry.name)) {
            changed.insert(entry.name);
            has_new_ids_ = was_loaded;
        }
    }
    for (const Entry& entry : after) {
        if (std::ranges::binary_search(before, entry)) {
            continue;
        }
        away.erase(entry.name);
        if (gone_.contains(entry.name)) {
            changed.insert(entry.name);
        }
        // It may have lost parts before it was first seen.
        for_each_part_path(state.registry(), state.ids.handle_of(entry.id), [&](std::string_view path) {
            const auto namesakes = [&](LevelName name) {
                return std::ranges::equal_range(after, name, {}, &Entry::name).size();
            };
            if (const LevelName part = name_of_part(entry.name, path); namesakes(part) < namesakes(entry.name)) {
                changed.insert(part);
            }
        });
    }
}

void LevelCensus::update(SceneState& state) {
    Names changed;
    has_new_ids_ = false;
    if (const LostKeysPtr& lost = state.feature<LevelLosses>().lost(); lost != lost_) {
        const std::optional<LevelKeys> added = lost->added_since(*lost_);
        for (const std::string& key : added ? *added : lost->keys()) {
            if (!gone_.contains(name_of_key(key))) {
                changed.insert(name_of_key(key));
            }
        }
        lost_ = lost;
    }
    if (const Names& destroyed = state.feature<LevelAbsences>().destroyed;
        std::exchange(destroyed_count_, destroyed.size()) != destroyed.size()) {
        std::ranges::set_difference(destroyed, gone_, std::inserter(changed, changed.end()));
    }
    const bool was_loaded = std::exchange(lineage_, state.lineage) != state.lineage;
    if (may_have_changed(state) || was_loaded) {
        count(state, was_loaded, changed);
    }
    news_ = message_for(changed, false);
    if (news_) {
        gone_.merge(changed);
        everything_.reset();
    }
}

const std::optional<NetworkMessage>& LevelCensus::everything() {
    return everything_ ? everything_ : everything_ = message_for(gone_, true);
}

std::optional<NetworkMessage> LevelCensus::message_for(const Names& names, bool are_all) const {
    if (names.empty()) {
        return std::nullopt;
    }
    std::map<LevelName, Value> survivors;
    for (const auto& [name, id] : alive_) {
        if (names.contains(name)) {
            survivors[name].push_back(bits_of(id));
        }
    }
    Value gone = Value::Array{};
    for (const LevelName name : names) {
        Value entry = Value::Object{{"name", hex_text(name)}};
        if (const auto left = survivors.find(name); left != survivors.end()) {
            entry["alive"] = std::move(left->second);
        }
        gone.push_back(std::move(entry));
    }
    return make_message(Value::Object{{"type", "level"}, {"all", are_all}, {"gone", std::move(gone)}});
}

} // namespace keepsake::detail
