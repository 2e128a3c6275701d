#include "prefab_palette.hpp"

#include "theme.hpp"

#include <keepsake/text.hpp>

namespace editor {
namespace {

ImU32 colour_of(const Prefab& prefab) {
    for (const auto& [type, component] : prefab.parts.front().components) {
        if (const ImU32 colour = colour_among(component.fields); colour != 0) {
            return colour;
        }
    }
    return gui::colour::faint;
}

} // namespace

void PrefabPalette::draw(const PrefabLibrary& library) {
    ImGui::TextDisabled("Prefabs");
    ImGui::BeginChild("list");
    int row = 0;
    for (const auto& [name, prefab] : library.prefabs()) {
        const ImVec2 at = ImGui::GetCursorScreenPos();
        const std::string& lacks = prefab.parts.front().lacks;
        ImGui::PushID(row++);
        if (ImGui::Selectable("##prefab", name == chosen_) && lacks.empty()) {
            chosen_ = name == chosen_ ? "" : name;
        }
        ImGui::PopID();
        if (!ImGui::IsItemVisible()) {
            continue;
        }
        if (!lacks.empty() && ImGui::IsItemHovered()) {
            ImGui::SetTooltip("It needs the prefab %s, which is not open", ks::printable(lacks).c_str());
        }
        ImDrawList& out = *ImGui::GetWindowDrawList();
        const float size = ImGui::GetTextLineHeight();
        const std::string shown = ks::printable(name);
        const std::string file = ks::printable(library.files()[prefab.file]->path().filename().string());
        out.AddCircleFilled({at.x + size / 2, at.y + size / 2}, 6, colour_of(prefab), 4);
        out.AddText({at.x + size + 4, at.y}, lacks.empty() ? gui::colour::text : gui::colour::faint, shown.c_str());
        if (const float left = ImGui::GetItemRectMax().x - 8 - ImGui::CalcTextSize(file.c_str()).x;
            left > at.x + 2 * size + ImGui::CalcTextSize(shown.c_str()).x) {
            out.AddText({left, at.y}, gui::colour::faint, file.c_str());
        }
    }
    ImGui::EndChild();
}

std::optional<Ghost> PrefabPalette::ghost(const PrefabLibrary& library) const {
    const auto found = library.prefabs().find(chosen_);
    return found != library.prefabs().end() ? std::optional{Ghost{ks::printable(chosen_), colour_of(found->second)}}
                                            : std::nullopt;
}

} // namespace editor
