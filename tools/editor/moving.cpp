#include "moving.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace editor {

double round_to(double value, double step) {
    return step < 1 ? std::round(value / step) / std::round(1 / step) : std::round(value / step) * step;
}

std::vector<bool> carried_markers(const Map& map, std::span<const ks::Entity> entities) {
    std::vector<bool> carried(map.markers().size());
    for (const ks::Entity entity : entities) {
        const auto [first, end] = map.markers_of(entity.id());
        std::fill(carried.begin() + static_cast<std::ptrdiff_t>(first),
                  carried.begin() + static_cast<std::ptrdiff_t>(end), true);
    }
    return carried;
}

std::optional<Point> middle_of(const Map& map, std::span<const ks::Entity> entities) {
    const std::vector<bool> carried = carried_markers(map, entities);
    Point low{HUGE_VAL, HUGE_VAL};
    Point high{-HUGE_VAL, -HUGE_VAL};
    for (std::size_t index = 0; index < carried.size(); ++index) {
        if (const Point at = map.markers()[index].world; carried[index]) {
            low = {std::min(low.x, at.x), std::min(low.y, at.y)};
            high = {std::max(high.x, at.x), std::max(high.y, at.y)};
        }
    }
    return low.x <= high.x ? std::optional{Point{(low.x + high.x) / 2, (low.y + high.y) / 2}} : std::nullopt;
}

ks::Result<void> move_by(const Map& map, ks::detail::InspectorHost& host, std::span<const ks::Entity> entities,
                         Point by) {
    const std::vector<bool> carried = carried_markers(map, entities);
    std::map<std::pair<std::string, std::string>, bool> takes_fractions;
    for (std::size_t index = 0; index < carried.size(); ++index) {
        const Marker& marker = map.markers()[index];
        if (!carried[index] ||
            (map.children_are_offsets() && marker.parent != Marker::none && carried[marker.parent])) {
            continue;
        }
        const Position& position = *marker.looks->position;
        const auto [known, is_new] = takes_fractions.try_emplace({position.type, position.field});
        if (is_new) {
            known->second = map.takes_fractions(position);
        }
        const double step = known->second ? 1e-6 : 1;
        const auto along = [step](double from, double distance) {
            return distance == 0 ? from : round_to(from + distance, step);
        };
        const Point to{along(position.point.x, by.x), along(position.point.y, by.y)};
        if (ks::Result<void> written = write_position(host, marker.entity, position, to); !written) {
            return written;
        }
    }
    return {};
}

} // namespace editor
