#include "world/stage.hpp"

namespace keepsake::detail {

std::vector<std::pair<StagePtr, LevelKeys>> group_by_stage(const StagesByKey& stages) {
    std::vector<std::pair<StagePtr, LevelKeys>> groups;
    std::map<const Stage*, std::size_t> places;
    for (const auto& [key, stage] : stages) {
        const auto [place, is_new] = places.try_emplace(stage.get(), groups.size());
        if (is_new) {
            groups.emplace_back(stage, LevelKeys{});
        }
        groups[place->second].second.insert(key);
    }
    return groups;
}

RecordedStages::RecordedStages(std::span<const Bytes> stages, const Limits& limits) {
    for (const Bytes& bytes : stages) {
        const auto stage = std::make_shared<const Stage>(bytes);
        const auto [keys, is_narrowed] = keys_of_stage(bytes, limits);
        for (const std::string& key : keys) {
            by_key.emplace(key, stage);
        }
        whole = is_narrowed ? whole : stage;
    }
}

} // namespace keepsake::detail
