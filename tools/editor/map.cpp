#include "map.hpp"

#include "values.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace editor {
namespace {

double length_in(const ks::Value& value) {
    const double number = value.kind() == ks::Value::Kind::number ? value.as<double>().value_or(0) : 0;
    return number > 0 && number < 1e15 ? number : 0;
}

ImU32 colour_in(const ks::Value& value) {
    if (!value.contains("r") || !value.contains("g") || !value.contains("b")) {
        return 0;
    }
    const auto part = [&](std::string_view key) { return static_cast<float>(length_in(value[key])); };
    const float top = std::max({part("r"), part("g"), part("b")}) > 4 ? 255 : 1;
    float hue = 0;
    float saturation = 0;
    float brightness = 0;
    ImGui::ColorConvertRGBtoHSV(part("r") / top, part("g") / top, part("b") / top, hue, saturation, brightness);
    return saturation == 0 && brightness >= 1
               ? 0
               : ImU32{ImColor::HSV(hue, std::min(saturation, 0.75F), std::clamp(brightness, 0.7F, 1.0F))};
}

Looks looks_of(const ks::detail::InspectorHost& host, ks::Entity entity) {
    constexpr std::array palette{IM_COL32(104, 180, 236, 255), IM_COL32(126, 208, 150, 255),
                                 IM_COL32(232, 150, 110, 255), IM_COL32(186, 152, 240, 255),
                                 IM_COL32(96, 208, 204, 255),  IM_COL32(236, 136, 176, 255),
                                 IM_COL32(190, 206, 116, 255), IM_COL32(144, 160, 244, 255)};
    Looks looks;
    looks.is_active = host.properties(entity).active;
    looks.is_instance = entity.has("ks.Prefab");
    std::string kind;
    for (const std::string& type : host.components(entity)) {
        ks::Value read = host.read(entity, type).value_or({});
        const ks::Value& fields = read;
        kind += type == "ks.Prefab" ? fields["name"].as<std::string>().value_or("") : type;
        // A transform goes before some other component's field that happens to be called position.
        if (auto position = find_position(type, fields);
            position && (!looks.position || position->field.empty() || type.find("ransform") != std::string::npos)) {
            looks.position = std::move(position);
        }
        looks.size = as_point(fields["size"]).value_or(looks.size);
        looks.radius = std::max(looks.radius, length_in(fields["radius"]));
        looks.colour = looks.colour != 0 ? looks.colour : colour_among(fields);
        visit_values(read, [&](const ks::Value& value) {
            if (const auto* id = value.get_if<ks::Id>(); id != nullptr && type != "ks.Prefab") {
                looks.references.push_back(*id);
            }
            return false;
        });
    }
    looks.size = {std::abs(looks.size.x), std::abs(looks.size.y)};
    if (looks.colour == 0) {
        looks.colour = palette[std::hash<std::string>{}(kind) % palette.size()];
    }
    return looks;
}

/// Children keep close to their parents, so an offset is nearer to zero than to the parent's own position.
bool look_like_offsets(const std::vector<Marker>& markers) {
    std::ptrdiff_t votes = 0;
    for (const Marker& marker : markers) {
        if (marker.parent != Marker::none) {
            const Point own = marker.looks->position->point;
            const Point apart = own - markers[marker.parent].looks->position->point;
            votes += 2 * std::hypot(apart.x, apart.y) < std::hypot(own.x, own.y) ? -1 : 1;
        }
    }
    return votes >= 0;
}

} // namespace

ImU32 colour_among(const ks::Value& fields) {
    for (const auto& [key, value] : members_of(fields)) {
        if (const ImU32 colour = colour_in(value); colour != 0) {
            return colour;
        }
    }
    return 0;
}

Map::Map(const ks::Scene& scene, const ks::detail::InspectorHost& host, std::optional<ks::SchemaFile> schema)
    : scene_{scene}, host_{host}, schema_{std::move(schema)}, tracker_{scene, {.scene_data = false}} {}

void Map::invalidate_all() {
    stale_ = all_stale_ = true;
}

void Map::update() {
    if (!std::exchange(stale_, false)) {
        return;
    }
    if (const ks::Result<ks::Delta> delta = tracker_.commit(); !std::exchange(all_stale_, false) && delta) {
        for (const ks::Change& change : delta->changes()) {
            entries_.erase(change.entity);
        }
    } else {
        entries_.clear();
    }
    markers_.clear();
    for (const ks::Entity root : scene_.roots()) {
        add(root, Marker::none);
    }
    if (!are_offsets_ &&
        std::ranges::any_of(markers_, [](const Marker& marker) { return marker.parent != Marker::none; })) {
        are_offsets_ = look_like_offsets(markers_);
    }
    for (Marker& marker : markers_) {
        if (children_are_offsets() && marker.parent != Marker::none) {
            marker.world = markers_[marker.parent].world + marker.world;
        }
    }
}

void Map::set_children_are_offsets(bool are_offsets) {
    are_offsets_ = are_offsets;
    invalidate();
}

void Map::add(ks::Entity entity, std::size_t above) {
    const ks::Id id = entity.id();
    const auto [place, is_new] = entries_.try_emplace(id);
    Entry& entry = place->second;
    if (is_new) {
        entry.looks = looks_of(host_, entity);
    }
    entry.first = markers_.size();
    if (entry.looks.position) {
        markers_.push_back({entity, id, &entry.looks, entry.looks.position->point, above});
    }
    for (const ks::Entity child : entity.children()) {
        add(child, entry.looks.position ? entry.first : above);
    }
    entry.end = markers_.size();
}

std::size_t Map::index_of(ks::Id id) const {
    const auto [first, end] = markers_of(id);
    return first < end && markers_[first].id == id ? first : Marker::none;
}

std::pair<std::size_t, std::size_t> Map::markers_of(ks::Id id) const {
    const auto found = entries_.find(id);
    if (found == entries_.end() || found->second.end > markers_.size()) {
        return {};
    }
    return {found->second.first, found->second.end};
}

bool Map::takes_fractions(const Position& position) const {
    if (const std::optional<bool> said = schema_ ? editor::takes_fractions(*schema_, position) : std::nullopt) {
        return *said;
    }
    return std::ranges::any_of(markers_, [&](const Marker& marker) {
        const Position& other = *marker.looks->position;
        return other.point != Point{std::trunc(other.point.x), std::trunc(other.point.y)} &&
               other.type == position.type;
    });
}

} // namespace editor
