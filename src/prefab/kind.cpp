#include "prefab/kind.hpp"

#include <tuple>

namespace keepsake::detail {

bool KindTable::ByContent::operator()(const PartKind* left, const PartKind* right) const {
    const auto content = [](const PartKind& kind) {
        return std::tie(kind.base, kind.index, kind.whole, kind.is_complete, kind.name, kind.part, kind.overrides);
    };
    return content(*left) < content(*right);
}

std::uint32_t KindTable::add(PartKind kind) {
    if (const auto known = sorted_.find(&kind); known != sorted_.end()) {
        return (*known)->number;
    }
    kind.number = static_cast<std::uint32_t>(kinds_.size());
    sorted_.insert(kinds_.emplace_back(std::make_shared<PartKind>(std::move(kind))).get());
    return kinds_.back()->number;
}

OverrideEditor::Step OverrideEditor::step_for(std::string path, bool adds) {
    const auto [known, is_new] = steps_.try_emplace({std::move(path), adds}, static_cast<Step>(changes_.size()));
    if (is_new) {
        changes_.push_back(&known->first);
    }
    return known->second;
}

void OverrideEditor::take(State& state, Step step) {
    const std::uint64_t way = std::uint64_t{step} << 32 | state;
    std::uint64_t next = next_.find(way);
    if (next == NumberMap::absent) {
        next_.set(way, next = kinds_.size() + ways_.size());
        ways_.emplace_back(state, step);
    }
    state = static_cast<State>(next);
}

PartKind OverrideEditor::kind_at(State state) const {
    std::vector<Step> steps;
    for (; state >= kinds_.size(); state = ways_[state - kinds_.size()].first) {
        steps.push_back(ways_[state - kinds_.size()].second);
    }
    PartKind kind = *kinds_[state];
    for (; !steps.empty(); steps.pop_back()) {
        const auto& [path, adds] = *changes_[steps.back()];
        adds ? void(kind.overrides.insert(path)) : void(kind.overrides.erase(path));
    }
    return kind;
}

std::vector<std::uint32_t> OverrideEditor::number_all(std::span<const State> states,
                                                      FunctionRef<std::uint32_t(PartKind)> add) const {
    std::vector<std::uint32_t> by_state(kinds_.size() + ways_.size(), UINT32_MAX);
    std::vector<std::uint32_t> numbers(states.size());
    for (std::size_t i = 0; i < states.size(); ++i) {
        std::uint32_t& number = by_state[states[i]];
        numbers[i] = number != UINT32_MAX ? number : number = add(kind_at(states[i]));
    }
    return numbers;
}

} // namespace keepsake::detail
