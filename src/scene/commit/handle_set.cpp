#include "scene/commit/handle_set.hpp"

#include "delta/compare.hpp"

#include <algorithm>

namespace keepsake::detail {

namespace {

Positions differing_handles(Handles left, Handles right) {
    const auto column = [](Handles handles) {
        IdColumn ids;
        ids.borrow({handles.data(), handles.size_bytes()}, sizeof(entt::entity));
        return ids;
    };
    return differing_ids(column(left), column(right));
}

} // namespace

std::vector<entt::entity> surplus_of(Handles present, Handles wanted) {
    const Positions differing = differing_handles(present, wanted);
    std::vector<entt::entity> elsewhere;
    std::vector<entt::entity> surplus;
    for (const std::size_t position : differing) {
        if (position < wanted.size()) {
            elsewhere.push_back(wanted[position]);
        }
        if (position < present.size() && present[position] != entt::tombstone) {
            surplus.push_back(present[position]);
        }
    }
    constexpr std::size_t few = 4096;
    if (elsewhere.size() < few) {
        std::ranges::sort(elsewhere);
        std::erase_if(surplus, [&](entt::entity handle) { return std::ranges::binary_search(elsewhere, handle); });
        return surplus;
    }
    HandleSet kept;
    for (const entt::entity handle : elsewhere) {
        if (handle != entt::tombstone) {
            kept.add(handle);
        }
    }
    std::erase_if(surplus, [&](entt::entity handle) { return kept.contains(handle); });
    return surplus;
}

std::vector<entt::entity> with_gaps(Handles handles, std::span<const Gap> gaps) {
    std::vector<entt::entity> all;
    all.reserve(handles.size() + gaps.size());
    for (const Gap& gap : gaps) {
        const auto before =
            static_cast<std::size_t>(std::min<std::uint64_t>(gap.position - all.size(), handles.size()));
        all.insert(all.end(), handles.begin(), handles.begin() + static_cast<std::ptrdiff_t>(before));
        all.push_back(as_handle(gap.handle));
        handles = handles.subspan(before);
    }
    all.insert(all.end(), handles.begin(), handles.end());
    return all;
}

void append_aligned(Handles handles, std::vector<Gap> gaps, std::vector<entt::entity>& out) {
    for (Gap& gap : gaps) {
        gap.handle = bits_of(entt::entity{entt::tombstone});
    }
    const std::vector<entt::entity> aligned = gaps.empty() ? std::vector<entt::entity>{} : with_gaps(handles, gaps);
    handles = gaps.empty() ? handles : aligned;
    out.insert(out.end(), handles.begin(), handles.end());
}

} // namespace keepsake::detail
