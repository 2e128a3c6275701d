#include "operations/level_pairs.hpp"

#include "operations/level_entities.hpp"
#include "prefab/level_overrides.hpp"

namespace keepsake::detail {

LevelPairs::LevelPairs(const SceneState& state, const SnapshotData& world) : state_{state} {
    const auto* placed = state.registry().storage<Placed>();
    if (world.lineage == state.lineage || placed == nullptr || placed->empty()) {
        return;
    }
    names_.resize(world.entities.size());
    if (const std::string& name = state.values.name; !name.empty() && !world.name.empty() && name != world.name) {
        return;
    }
    const LevelNames level{world};
    IdIndex{world.entities}.for_each_match(
        level.ids, [&](std::size_t row, std::size_t position) { names_[position] = bits_of(level.names[row]); });
}

std::vector<entt::entity> LevelPairs::namesakes() const {
    IdColumn handles;
    IdColumn names;
    for (const auto& [name, handle] : level_entities(state_)) {
        handles.push_back(Id{bits_of(handle)});
        names.push_back(Id{name});
    }
    const NamedIds live{handles, names};
    NumberMap taken;
    std::vector<entt::entity> found(names_.size(), entt::entity{entt::null});
    for (std::size_t position = 0; position < found.size(); ++position) {
        const std::optional<LevelName>& name = names_[position];
        if (const Id handle = name ? live.id_of(Id{*name}) : no_id;
            handle != no_id && !taken.contains(bits_of(handle))) {
            taken.set(bits_of(handle), position);
            found[position] = as_handle(bits_of(handle));
        }
    }
    return found;
}

std::optional<bool> LevelPairs::are_same(std::size_t position, entt::entity live) const {
    if (empty()) {
        return std::nullopt;
    }
    const std::optional<LevelName> name = level_name(state_.registry(), live);
    return name || names_[position] ? std::optional{name == names_[position]} : std::nullopt;
}

} // namespace keepsake::detail
