#include "manual.hpp"

#include <algorithm>
#include <cctype>

namespace cli {
namespace {

/// How many letters must be added, dropped, replaced or swapped with their neighbour.
std::size_t typing_distance(std::string_view typed, std::string_view name) {
    std::vector<std::vector<std::size_t>> cost(typed.size() + 1, std::vector<std::size_t>(name.size() + 1));
    for (std::size_t i = 0; i <= typed.size(); ++i) {
        for (std::size_t j = 0; j <= name.size(); ++j) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            const bool is_same = std::tolower(static_cast<unsigned char>(typed[i - 1])) == name[j - 1];
            cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (is_same ? 0U : 1U)});
            if (i > 1 && j > 1 && typed[i - 1] == name[j - 2] && typed[i - 2] == name[j - 1]) {
                cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
            }
        }
    }
    return cost.back().back();
}

} // namespace

std::string unknown_command(const CommandEntry& parent, std::string_view word) {
    std::string hint;
    std::size_t nearest = word.size() > 4 ? 3 : 2;
    for (const CommandEntry& command : parent.commands) {
        const bool is_its_start = word.size() > 2 && command.name.starts_with(word);
        if (const std::size_t distance = is_its_start ? 1 : typing_distance(word, command.name); distance < nearest) {
            nearest = distance;
            hint = "; did you mean \"" + command.name + "\"?";
        }
    }
    return parent.name + " has no command \"" + std::string{word} + "\"" + hint;
}

} // namespace cli
