#include "layout/migration_path.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <map>

namespace keepsake::detail {

Result<MigrationPath> find_path(std::span<const Migration> migrations, std::string_view what, std::uint32_t saved,
                                std::uint32_t current) {
    if (saved > current) {
        return Error{ErrorCode::version_mismatch, concat(what, " was saved at version ", saved,
                                                         ", which is newer than this program's version ", current)};
    }
    // Steps only lead upward, so going down from the goal meets each version after all that it leads to.
    MigrationPath steps;
    for (const Migration& migration : migrations) {
        steps.push_back(&migration);
    }
    std::ranges::sort(steps, std::greater{}, [](const Migration* step) { return std::pair{step->from, step->to}; });

    std::map<std::uint32_t, MigrationPath> paths{{current, {}}};
    for (const Migration* step : steps) {
        const auto rest = paths.find(step->to);
        const auto known = paths.find(step->from);
        if (rest != paths.end() && (known == paths.end() || rest->second.size() + 1 < known->second.size())) {
            MigrationPath& path = paths[step->from] = rest->second;
            path.insert(path.begin(), step);
        }
    }
    if (const auto found = paths.find(saved); found != paths.end()) {
        return found->second;
    }
    return Error{ErrorCode::version_mismatch,
                 concat(what, " was saved at version ", saved, ", and no migration leads to version ", current)};
}

Result<MigrationPath> find_scene_path(std::span<const Migration> migrations, std::uint32_t saved,
                                      std::uint32_t current) {
    return migrations.empty() && saved <= current ? MigrationPath{}
                                                  : find_path(migrations, "the scene", saved, current);
}

} // namespace keepsake::detail
