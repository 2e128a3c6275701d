// The window around the workspace: the start page, the notice, the status line and the dialogs.

#include "editor.hpp"
#include "theme.hpp"

#include <imgui.h>

#include <utility>

namespace editor {
namespace {

const char* describe(const Encoding& encoding) {
    if (encoding.format == ks::Format::packed) {
        return encoding.compress ? "Packed, compressed" : "Packed";
    }
    return encoding.format == ks::Format::json ? "JSON" : "MessagePack";
}

std::string hint_for(const Project& project) {
    const Workspace& space = *project.workspace;
    if (!space.palette.chosen().empty()) {
        return "Click the map to place " + ks::printable(space.palette.chosen()) +
               ". Ctrl snaps to the grid, Escape stops";
    }
    if (space.is_read_only()) {
        return project.game->state() == tools::Attachment::State::live
                   ? "This game accepts no edits"
                   : "The game is gone. This is its world as it last was";
    }
    if (space.view.dragging()) {
        return "Ctrl snaps to the grid, Shift keeps to one axis, Escape cancels";
    }
    return project.game ? "Edits go to the game at once, and cannot be undone"
                        : "Drag a dot to move it, or elsewhere to select. Right-drag pans, and the wheel zooms";
}

} // namespace

void Editor::draw_window() {
    const ImGuiViewport& screen = *ImGui::GetMainViewport();
    const float top = ImGui::GetFrameHeight();
    ImGui::SetNextWindowPos({0, top});
    ImGui::SetNextWindowSize({screen.Size.x, screen.Size.y - top});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {0, 0});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, 0);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 0);
    constexpr ImGuiWindowFlags fixed = ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoScrollWithMouse;
    ImGui::Begin("editor", nullptr, fixed | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoBringToFrontOnFocus);
    ImGui::PopStyleVar(3);
    if (project_->workspace) {
        ImGui::BeginChild("workspace", {0, -top}, false, fixed);
        project_->workspace->draw(layout_);
        ImGui::EndChild();
        draw_status();
    } else if (!opening_) {
        draw_start();
    }
    ImGui::End();
}

void Editor::draw_start() {
    const ImVec2 room = ImGui::GetContentRegionAvail();
    const float width = std::min(560.0F, room.x - 20);
    ImGui::SetCursorPos({std::floor((room.x - width) / 2), std::floor(room.y * 0.25F)});
    ImGui::BeginChild("start", {width, 0});
    ImGui::TextUnformatted("Open a level, a save or a running game, or drop a file here.");
    ImGui::Dummy({0, 6});
    std::optional<Command> chosen;
    bool has_heading = false;
    for (const Command& command : file_commands()) {
        const bool is_recent = command.menu == "Recent";
        if (is_recent && !std::exchange(has_heading, true)) {
            ImGui::NewLine();
            ImGui::Dummy({0, 14});
            ImGui::TextDisabled("Recent");
        }
        if (is_recent) {
            chosen = ImGui::Selectable(command.label.c_str()) ? command : chosen;
        } else if (!has_heading && (command.label == "New…" || command.label == "Open…")) {
            chosen = ImGui::Button(command.label.c_str(), {110, 0}) ? command : chosen;
            ImGui::SameLine();
        }
    }
    ImGui::EndChild();
    if (chosen) {
        run(*chosen);
    }
}

void Editor::draw_notice() {
    if (!notice_) {
        return;
    }
    const float middle = (ImGui::GetIO().DisplaySize.x + layout_.left - layout_.right) / 2;
    ImGui::SetNextWindowPos({middle, ImGui::GetFrameHeight() + 10}, ImGuiCond_Always, {0.5F, 0});
    ImGui::PushStyleColor(ImGuiCol_Border, gui::colour::warning);
    ImGui::Begin("notice", nullptr,
                 ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoMove |
                     ImGuiWindowFlags_NoFocusOnAppearing);
    ImGui::PopStyleColor();
    ImGui::AlignTextToFramePadding();
    ImGui::PushTextWrapPos(480);
    ImGui::TextColored(ImColor{gui::colour::warning}, "%s", notice_->text.c_str());
    ImGui::PopTextWrapPos();
    bool reloads = false;
    if (notice_->offers_reload) {
        ImGui::SameLine();
        reloads = ImGui::Button("Reload");
    }
    ImGui::SameLine();
    if (ImGui::Button("Dismiss")) {
        notice_.reset();
    }
    ImGui::End();
    if (reloads) {
        project_->workspace->inspector.finish_edit();
        reload();
    }
}

void Editor::draw_status() {
    if (status_step_ != step()) {
        status_.clear();
    }
    const Project& project = *project_;
    std::string facts = project.file ? describe(project.file->encoding()) : game_state();
    facts += "     " + (project.schema    ? shown_name(project.sources.schema)
                        : project.types() ? "The game's schema"
                                          : "No schema");
    const ImVec2 end = ImGui::GetIO().DisplaySize;
    const float top = end.y - ImGui::GetFrameHeight();
    const float left = end.x - ImGui::CalcTextSize(facts.c_str()).x - 10;
    ImDrawList& out = *ImGui::GetWindowDrawList();
    out.AddRectFilled({0, top}, end, gui::colour::backdrop);
    out.AddText({left, top + 4}, gui::colour::faint, facts.c_str());
    if (project.game) {
        out.AddCircleFilled({left - 11, (top + end.y) / 2}, 4,
                            project.is_read_only() ? gui::colour::warning : gui::colour::good);
    }
    const bool shows_status = !status_.empty() && project.workspace->palette.chosen().empty();
    out.PushClipRect({0, top}, {std::max(left - 24, 0.0F), end.y}, true);
    out.AddText({10, top + 4}, shows_status ? gui::colour::good : gui::colour::faint,
                (shows_status ? status_ : hint_for(project)).c_str());
    out.PopClipRect();
}

void Editor::draw_dialogs() {
    // An answer is acted on once its dialog is gone, since it may open the next.
    Action answer;
    if (!dialogs_.empty()) {
        if (const Choice* choice = draw_dialog(dialogs_.front())) {
            answer = choice->action;
            dialogs_.pop_front();
        }
    } else if (opening_) {
        if (draw_progress(opening_->title(), opening_->stage(), opening_->progress(), opening_->is_done())) {
            finish_opening();
            opening_.reset();
        }
    } else if (picker_) {
        if (std::optional<Action> outcome = picker_->draw()) {
            answer = std::move(*outcome);
            picker_.reset();
        }
    }
    if (answer) {
        answer();
    }
}

} // namespace editor
