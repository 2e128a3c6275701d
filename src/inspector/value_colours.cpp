// The swatch and picker of a struct with the numbers r, g and b, and perhaps a.

#include "inspector/value_editor.hpp"
#include "inspector/widgets.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace keepsake::detail::panels {
namespace {

constexpr std::array<const char*, 4> channel_keys{"r", "g", "b", "a"};

/// Whether white is 255 rather than 1. A little over 1 is taken for a bright light.
bool counts_to_255(const FieldType& type, const Value& colour) {
    if (const Value* red = type.fields().find("r")) {
        const FieldType channel = type.field(*red);
        if (channel.kind == FieldType::Kind::integer) {
            return true;
        }
        if (channel.range != nullptr) {
            return (*channel.range)[1] == Value{255};
        }
    }
    return std::ranges::any_of(channel_keys, [&](const char* key) { return colour[key].as<double>().value_or(0) > 4; });
}

Value channel_value(float fraction, bool is_255) {
    return is_255 ? Value{std::lround(fraction * 255)} : Value{std::round(double{fraction} * 1000) / 1000};
}

} // namespace

bool ValueEditor::is_colour(const FieldType& type, const Value& value) {
    return type.kind == FieldType::Kind::structure && value.size() == (value.contains("a") ? 4U : 3U) &&
           std::all_of(channel_keys.begin(), channel_keys.begin() + static_cast<std::ptrdiff_t>(value.size()),
                       [&](const char* key) { return value[key].kind() == Value::Kind::number; });
}

void ValueEditor::draw_colour(const FieldType& type, const Value& value) {
    const bool is_open = ImGui::IsPopupOpen("colour");
    // While the picker is open, a dark colour must not change the guess.
    const bool is_255 = is_open ? colour_.is_255 : counts_to_255(type, value);
    std::array<float, 4> shown{0, 0, 0, 1};
    for (std::size_t index = 0; index < value.size(); ++index) {
        shown[index] = static_cast<float>(value[channel_keys[index]].as<double>().value_or(0) / (is_255 ? 255 : 1));
    }
    const ImGuiColorEditFlags alpha = value.size() == 4 ? ImGuiColorEditFlags_AlphaBar : ImGuiColorEditFlags_NoAlpha;
    if (ImGui::ColorButton("##swatch", {shown[0], shown[1], shown[2], shown[3]},
                           ImGuiColorEditFlags_NoAlpha | ImGuiColorEditFlags_NoTooltip |
                               ImGuiColorEditFlags_NoDragDrop) &&
        !session_.options.read_only) {
        colour_.is_255 = is_255;
        ImGui::OpenPopup("colour");
    }
    if (!ImGui::BeginPopup("colour")) {
        return;
    }
    // During a drag the picker keeps its own colour, or rounding would make the hue wander.
    if (!ImGui::IsAnyItemActive()) {
        colour_.picked = shown;
        colour_.has_changed = false;
    }
    const std::array<float, 4> before = colour_.picked;
    ImGui::SetNextItemWidth(14 * ImGui::GetFontSize());
    if (ImGui::ColorPicker4("##picker", colour_.picked.data(),
                            alpha | ImGuiColorEditFlags_NoSidePreview | ImGuiColorEditFlags_NoSmallPreview |
                                ImGuiColorEditFlags_DisplayHex | ImGuiColorEditFlags_NoOptions)) {
        Value picked = value;
        for (std::size_t index = 0; index < value.size(); ++index) {
            if (colour_.picked[index] != before[index]) {
                picked[channel_keys[index]] = channel_value(colour_.picked[index], is_255);
            }
        }
        if (picked != value) {
            change("Set", set_to(std::move(picked)), 0, std::exchange(colour_.has_changed, true));
        }
    }
    if (type.is_loose()) {
        ImGui::Checkbox("White is 255, not 1", &colour_.is_255);
    }
    ImGui::EndPopup();
}

} // namespace keepsake::detail::panels
