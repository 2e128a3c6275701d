#include "file_picker.hpp"

#include "attachment.hpp"
#include "dialog.hpp"
#include "imgui_versions.hpp"
#include "theme.hpp"

#include <keepsake/text.hpp>

#include <imgui.h>

#include <algorithm>
#include <array>
#include <utility>

namespace editor {

namespace fs = std::filesystem;

FilePicker::FilePicker(std::string title, const fs::path& start, Purpose purpose, Action action)
    : title_{std::move(title)}, purpose_{purpose}, action_{std::move(action)}, name_{start.filename().string()} {
    enter(start.has_parent_path() ? start.parent_path() : ".");
}

void FilePicker::enter(const fs::path& folder) {
    std::error_code error;
    const fs::path whole = fs::canonical(folder, error);
    folder_ = error ? folder : whole;
    entries_ = {{false, ".."}};
    for (fs::directory_iterator entry{folder_, error}; !error && entry != fs::directory_iterator{};
         entry.increment(error)) {
        std::error_code ignored;
        if (std::string name = entry->path().filename().string(); !name.starts_with('.')) {
            entries_.push_back({!entry->is_directory(ignored), std::move(name)});
        }
    }
    trouble_ = error ? error.message() : "";
    std::sort(entries_.begin() + 1, entries_.end());
    focuses_name_ = true;
}

bool FilePicker::draw_list() {
    bool accepts = false;
    std::optional<fs::path> next;
    ImGui::BeginChild("files", {0, std::min(260.0F, ImGui::GetIO().DisplaySize.y * 0.4F)}, true);
    ImGuiListClipper rows;
    for (rows.Begin(static_cast<int>(entries_.size())); rows.Step();) {
        for (int row = rows.DisplayStart; row < rows.DisplayEnd; ++row) {
            const Entry& entry = entries_[static_cast<std::size_t>(row)];
            const ImVec2 at = ImGui::GetCursorScreenPos();
            ImGui::PushID(row);
            if (ImGui::Selectable("##file", entry.name == name_,
                                  ImGuiSelectableFlags_AllowDoubleClick | gui::keeps_popup_open)) {
                const bool twice = ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left);
                if (entry.is_file) {
                    accepts = twice && name_ == entry.name;
                    name_ = entry.name;
                } else if (!twice) {
                    next = folder_ / entry.name;
                }
            }
            ImGui::PopID();
            const ImU32 ink = !entry.is_file                    ? gui::colour::accent
                              : ks::format_for_path(entry.name) ? gui::colour::text
                                                                : gui::colour::faint;
            ImGui::GetWindowDrawList()->AddText(at, ink,
                                                (ks::printable(entry.name) + (entry.is_file ? "" : "/")).c_str());
        }
    }
    if (next) {
        enter(*next);
        ImGui::SetScrollY(0);
    }
    ImGui::TextDisabled("%s", trouble_.c_str());
    ImGui::EndChild();
    return accepts;
}

void FilePicker::draw_encoding() {
    struct Offer {
        ks::Format format;
        const char* name;
        const char* extension;
    };
    encoding_.format = ks::format_for_path(name_).value_or(encoding_.format);
    for (const Offer& offer :
         {Offer{ks::Format::json, "JSON", ".json"}, Offer{ks::Format::msgpack, "MessagePack", ".msgpack"},
          Offer{ks::Format::packed, "Packed", ".keep"}}) {
        if (ImGui::RadioButton(offer.name, encoding_.format == offer.format)) {
            name_ = fs::path{name_}.replace_extension(offer.extension).string();
            encoding_.format = offer.format;
        }
        ImGui::SameLine(0, 16);
    }
    if (encoding_.format == ks::Format::json) {
        ImGui::Checkbox("Indented", &encoding_.pretty);
    } else if (encoding_.format == ks::Format::packed) {
        ImGui::Checkbox("Compressed", &encoding_.compress);
    } else {
        ImGui::NewLine();
    }
}

std::optional<std::function<void()>> FilePicker::draw() {
    if (!begin_modal(title_, 560)) {
        return std::nullopt;
    }
    ImGui::PushStyleColor(ImGuiCol_Text, gui::colour::faint);
    ImGui::TextWrapped("%s", ks::printable(folder_.string()).c_str());
    ImGui::PopStyleColor();
    const bool picked = draw_list();

    std::array<char, 4096> typed{};
    name_.copy(typed.data(), typed.size() - 1);
    if (std::exchange(focuses_name_, false)) {
        ImGui::SetKeyboardFocusHere();
    }
    ImGui::SetNextItemWidth(-1);
    if (ImGui::InputTextWithHint("##name",
                                 purpose_ == Purpose::file_or_game ? "File name, path, or a game's ws:// address"
                                                                   : "File name or path",
                                 typed.data(), typed.size(), ImGuiInputTextFlags_AutoSelectAll)) {
        name_ = typed.data();
    }
    if (purpose_ == Purpose::export_file) {
        draw_encoding();
    }

    std::vector<Choice> choices{{purpose_ == Purpose::export_file ? "Export"
                                 : purpose_ == Purpose::new_file  ? "Start"
                                                                  : "Open"},
                                {"Cancel"}};
    if (purpose_ == Purpose::file_or_folder) {
        choices.insert(choices.begin() + 1, {"Whole folder"});
    }
    const Choice* chosen = draw_choices(choices);
    std::optional<std::function<void()>> outcome;
    if (chosen == &choices.back()) {
        outcome = [] {};
    } else if (chosen == &choices[1]) {
        outcome = [action = action_, path = folder_] { action(path, {}); };
    } else if (chosen != nullptr && purpose_ == Purpose::file_or_game && tools::is_game_address(name_)) {
        outcome = [action = action_, address = name_] { action(address, {}); };
    } else if (std::error_code ignored; (picked || chosen != nullptr) && fs::is_directory(folder_ / name_, ignored)) {
        enter(folder_ / std::exchange(name_, {}));
    } else if (picked || chosen != nullptr) {
        outcome = [action = action_, path = folder_ / name_, encoding = encoding_] { action(path, encoding); };
    }
    if (outcome) {
        ImGui::CloseCurrentPopup();
    }
    ImGui::EndPopup();
    return outcome;
}

} // namespace editor
