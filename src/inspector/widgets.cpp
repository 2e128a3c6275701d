#include "inspector/widgets.hpp"

#include <algorithm>

namespace keepsake::detail::panels {
namespace {

int on_text_event(ImGuiInputTextCallbackData* data) {
    if (data->EventFlag == ImGuiInputTextFlags_CallbackResize) {
        std::string& text = *static_cast<std::string*>(data->UserData);
        text.resize(static_cast<std::size_t>(data->BufTextLen));
        data->Buf = text.data();
    } else if ((data->Flags & ImGuiInputTextFlags_AutoSelectAll) != 0 && ImGui::IsMouseDoubleClicked(0)) {
        // Not only a word, which for a number may be a part of it.
        data->SelectAll();
    }
    return 0;
}

} // namespace

IdScope::IdScope(std::string_view name) {
    // Not the name itself, of which ImGui would ignore all before a `###`.
    ImGui::PushID(static_cast<int>(std::hash<std::string_view>{}(name)));
}

ImU32 plain_colour() {
    return ImGui::GetColorU32(ImGuiCol_Text);
}

ImU32 faint_colour() {
    return ImGui::GetColorU32(ImGuiCol_TextDisabled);
}

ImU32 accent_colour() {
    return ImGui::GetColorU32(ImGuiCol_CheckMark);
}

float text_width(std::string_view text) {
    return text.empty() ? 0 : ImGui::CalcTextSize(text.data(), text.data() + text.size()).x;
}

void paint_text(ImVec2 at, float width, ImU32 colour, std::string_view text) {
    std::string cut;
    if (text_width(text) > width + 1) {
        const float room = width - text_width("...");
        const char* end = text.data();
        if (room > 0) {
            ImGui::GetFont()->CalcTextSizeA(ImGui::GetFontSize(), room, 0, text.data(), text.data() + text.size(),
                                            &end);
        }
        text = cut = room > 0 ? std::string{text.substr(0, static_cast<std::size_t>(end - text.data()))} + "..." : "";
    }
    if (!text.empty()) {
        ImGui::GetWindowDrawList()->AddText(at, colour, text.data(), text.data() + text.size());
    }
}

void paint_with_note(ImVec2 at, float width, ImU32 colour, std::string_view text, std::string_view note) {
    paint_text(at, width, colour, text);
    const float note_width = std::min(text_width(note), width - text_width(text) - ImGui::GetFontSize());
    if (note_width >= std::min(text_width(note), 3 * ImGui::GetFontSize())) {
        paint_text({at.x + width - note_width, at.y}, note_width, faint_colour(), note);
    }
}

void paint_arrow(ImVec2 at, bool is_open) {
    const float size = ImGui::GetFontSize();
    const auto point = [&](float along, float across) {
        return is_open ? ImVec2{at.x + size * (1 - across), at.y + size * along}
                       : ImVec2{at.x + size * along, at.y + size * across};
    };
    ImGui::GetWindowDrawList()->AddTriangleFilled(point(0.32F, 0.24F), point(0.74F, 0.5F), point(0.32F, 0.76F),
                                                  ImGui::GetColorU32(ImGuiCol_Text, 0.7F));
}

void wrapped_text(ImU32 colour, std::string_view text) {
    ImGui::PushStyleColor(ImGuiCol_Text, colour);
    ImGui::TextWrapped("%s", std::string{text}.c_str());
    ImGui::PopStyleColor();
}

void framed_text(ImU32 colour, std::string_view text, float width) {
    const ImVec2 at = ImGui::GetCursorScreenPos();
    paint_text({at.x, at.y + ImGui::GetStyle().FramePadding.y}, width, colour, text);
    ImGui::Dummy({std::max(width, 1.0F), ImGui::GetFrameHeight()});
}

void tooltip(std::string_view text) {
    if (!text.empty() && ImGui::IsItemHovered() && !ImGui::IsItemActive()) {
        ImGui::SetTooltip("%s", std::string{text}.c_str());
    }
}

bool text_input(const char* label, const char* hint, std::string& text, ImGuiInputTextFlags flags) {
    return ImGui::InputTextWithHint(label, hint, text.data(), text.capacity() + 1,
                                    flags | ImGuiInputTextFlags_CallbackResize | ImGuiInputTextFlags_CallbackAlways,
                                    on_text_event, &text);
}

bool enabled_button(const char* label, bool enabled) {
    const DisabledScope disabled{!enabled};
    return ImGui::Button(label);
}

bool square_button(const char* label, std::string_view tip) {
    ImGui::PushStyleColor(ImGuiCol_Button, 0);
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {0, ImGui::GetStyle().FramePadding.y});
    const bool pressed = ImGui::Button(label, {ImGui::GetFrameHeight(), 0});
    ImGui::PopStyleVar();
    ImGui::PopStyleColor();
    tooltip(tip);
    return pressed;
}

bool choice(std::string_view text, bool is_selected, std::string_view note, ImU32 colour) {
    const ImVec2 at = ImGui::GetCursorScreenPos();
    const float width = ImGui::GetContentRegionAvail().x;
    const bool pressed = ImGui::Selectable("##choice", is_selected);
    paint_with_note(at, width, colour, text, note);
    return pressed;
}

bool begin_combo(std::string_view preview, float width) {
    // An open combo makes its popup the current window, so the preview goes on top through a channel of its own.
    ImDrawList* list = ImGui::GetWindowDrawList();
    const ImVec2 at = ImGui::GetCursorScreenPos();
    const ImVec2 padding = ImGui::GetStyle().FramePadding;
    ImDrawListSplitter layers;
    layers.Split(list, 2);
    layers.SetCurrentChannel(list, 1);
    paint_text({at.x + padding.x, at.y + padding.y}, width - ImGui::GetFrameHeight() - padding.x, plain_colour(),
               preview);
    layers.SetCurrentChannel(list, 0);
    ImGui::SetNextItemWidth(width);
    const bool is_open = ImGui::BeginCombo("##combo", "", ImGuiComboFlags_HeightLarge);
    layers.Merge(list);
    return is_open;
}

float prepare_search_field() {
    const float width = 18 * ImGui::GetFontSize();
    if (ImGui::IsWindowAppearing()) {
        ImGui::SetKeyboardFocusHere();
    }
    ImGui::SetNextItemWidth(width);
    return width;
}

Section section(std::string_view title, std::string_view note, bool can_remove) {
    const ImVec2 at = ImGui::GetCursorScreenPos();
    const ImGuiStyle& style = ImGui::GetStyle();
    const float height = ImGui::GetFrameHeight();
    const float width = ImGui::GetContentRegionAvail().x;
    const float bar = std::max(width - (can_remove ? height : 0), 1.0F);
    ImGuiStorage& storage = *ImGui::GetStateStorage();
    const ImGuiID id = ImGui::GetID("section");
    Section result{.is_open = storage.GetBool(id, true) != ImGui::InvisibleButton("section", {bar, height})};
    storage.SetBool(id, result.is_open);

    const ImU32 fill = ImGui::GetColorU32(ImGui::IsItemHovered() ? ImGuiCol_HeaderHovered : ImGuiCol_Header);
    ImGui::GetWindowDrawList()->AddRectFilled(at, {at.x + width, at.y + height}, fill, style.FrameRounding);
    paint_arrow({at.x + style.FramePadding.y, at.y + style.FramePadding.y}, result.is_open);
    paint_with_note({at.x + height, at.y + style.FramePadding.y}, bar - height - style.FramePadding.x, plain_colour(),
                    title, note);
    if (can_remove) {
        ImGui::SameLine(0, 0);
        result.wants_removal = square_button(cross, "Remove");
    }
    return result;
}

} // namespace keepsake::detail::panels
