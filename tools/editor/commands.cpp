// The one table that the menus and the keys share.

#include "editor.hpp"

#include <imgui.h>

#include <algorithm>
#include <utility>

namespace editor {
namespace {

bool is_arrow(SDL_Keycode key) {
    return key == SDLK_LEFT || key == SDLK_RIGHT || key == SDLK_UP || key == SDLK_DOWN;
}

/// Whether a text field has a use for it with Ctrl.
bool edits_text(SDL_Keycode key) {
    return is_arrow(key) || key == SDLK_a || key == SDLK_c || key == SDLK_v || key == SDLK_x || key == SDLK_y ||
           key == SDLK_z;
}

} // namespace

std::vector<Editor::Command> Editor::commands() {
    std::vector<Command> all = file_commands();
    if (project_->workspace) {
        std::ranges::move(world_commands(), std::back_inserter(all));
    }
    return all;
}

std::vector<Editor::Command> Editor::file_commands() {
    using Path = std::filesystem::path;
    using enum FilePicker::Purpose;
    const auto pick = [this](const char* title, FilePicker::Purpose purpose,
                             std::function<void(const Path&)> use) -> Action {
        return [this, title, purpose, use = std::move(use)] {
            picker_.emplace(title, folder() / (purpose == new_file ? "untitled.json" : ""), purpose,
                            [use](const Path& path, const Encoding& /*unused*/) { use(path); });
        };
    };
    const auto ctrl = [](SDL_Keycode code) { return Key{code, true}; };
    const bool has_file = project_->file != nullptr;
    std::vector<Command> all{
        {"File",
         "New…",
         {{SDLK_n, true, true}},
         true,
         pick("New", new_file, [this](const Path& path) { start_new(path); })},
        {"File", "Open…", {ctrl(SDLK_o)}, true, pick("Open", file_or_game, [this](const Path& path) {
             switch_to(project_->sources.with(path));
         })}};
    for (const Sources& entry : recent_.entries()) {
        all.push_back({"Recent", ks::printable(entry.world.string()), {}, true, [this, entry] { switch_to(entry); }});
    }
    all.insert(all.end(),
               {{"File", "Reload", {{SDLK_F5}}, has_file, [this] { reload(); }},
                {"File",
                 "Use schema…",
                 {},
                 true,
                 pick("Use schema", file, [this](const Path& path) { use_schema(path); }),
                 true},
                {"File",
                 "Open prefabs…",
                 {ctrl(SDLK_p)},
                 true,
                 pick("Open prefabs", file_or_folder, [this](const Path& path) { use_prefabs(path); })},
                {"File", "Save", {ctrl(SDLK_s)}, has_file, [this] { save([] {}); }, true},
                {"File", "Export…", {ctrl(SDLK_e), {SDLK_s, true, true}}, has_file, [this] { ask_for_export(); }},
                {"File", "Quit", {ctrl(SDLK_q)}, true, [this] { leave([this] { done_ = true; }); }, true}});
    return all;
}

std::vector<Editor::Command> Editor::world_commands() {
    Workspace* space = project_->workspace.get();
    ks::Inspector* panels = &space->inspector;
    View* view = &space->view;
    const ks::History* history = project_->file ? &project_->file->history() : nullptr;
    const bool edits = !space->is_read_only();
    const bool has_selection = !panels->selection().empty();
    const bool edits_selection = edits && has_selection;
    const std::optional<Instances::Link> link =
        panels->selected() ? space->level.link_of(panels->selected()) : std::nullopt;
    const bool has_parts = link && link->path.empty() && link->prefab != nullptr && link->prefab->parts.size() > 1;
    const bool offsets = space->map.children_are_offsets();
    bool& places = space->level.places_new_entities;
    const auto ctrl = [](SDL_Keycode code) { return Key{code, true}; };
    const auto flip = [](bool& flag) { return [&flag] { flag = !flag; }; };
    return {{"Edit",
             "Undo " + std::string{history != nullptr ? history->undo_label() : ""},
             {ctrl(SDLK_z)},
             history != nullptr && history->can_undo(),
             [=] { panels->undo(); }},
            {"Edit",
             "Redo " + std::string{history != nullptr ? history->redo_label() : ""},
             {ctrl(SDLK_y), {SDLK_z, true, true}},
             history != nullptr && history->can_redo(),
             [=] { panels->redo(); }},
            {"Edit", "Cut", {ctrl(SDLK_x)}, edits_selection, [this] { copy(true); }, true},
            {"Edit", "Copy", {ctrl(SDLK_c)}, has_selection, [this] { copy(false); }},
            {"Edit", "Paste", {ctrl(SDLK_v)}, edits, [this] { paste(false); }},
            {"Edit", "Paste in place", {{SDLK_v, true, true}}, edits, [this] { paste(true); }},
            {"Edit", "New entity", {ctrl(SDLK_n), {SDLK_INSERT}}, edits, [=] { panels->create_entity(); }, true},
            {"Edit", "Clone", {ctrl(SDLK_d)}, edits_selection, [=] { panels->clone_selected(); }},
            {"Edit", "Rename", {{SDLK_F2}}, edits_selection, [=] { space->rename(); }},
            {"Edit", "Delete", {{SDLK_DELETE}}, edits_selection, [=] { panels->destroy_selected(); }},
            {"Edit", "List the prefab's parts", {}, edits && has_parts, [=] { space->add_parts(); }},
            {"Edit", "New entities are Placed", {}, edits, flip(places), false, places},
            {"Edit", "Select all", {ctrl(SDLK_a)}, true, [=] { space->select_all(); }, true},
            {"Edit", "Find", {ctrl(SDLK_f)}, true, [=] { panels->focus_search(); }},
            {"Edit", "Next problem", {{SDLK_F8}}, true, [=] { space->go_to_next_problem(); }},
            {"", "Stop placing", {{SDLK_ESCAPE}}, true, [=] { space->palette.put_down(); }},
            {"View", "Frame all", {{SDLK_a}}, true, [=] { view->frame_all(); }},
            {"View", "Centre on selection", {{SDLK_f}}, has_selection, [=] { view->centre_on_selection(); }},
            {"View", "Names", {}, true, flip(view->shows_names()), true, view->shows_names()},
            {"View", "Y points up", {}, true, flip(view->y_up()), false, view->y_up()},
            {"View",
             "Children are offsets",
             {},
             true,
             [=] { space->map.set_children_are_offsets(!offsets); },
             false,
             offsets}};
}

void Editor::run(const Command& command) {
    if (project_->workspace) {
        project_->workspace->inspector.finish_edit();
    }
    command.action();
}

void Editor::copy(bool cuts) {
    Workspace& space = *project_->workspace;
    const std::optional<std::string> text = space.copy();
    if (text && SDL_SetClipboardText(text->c_str()) != 0) {
        space.news.clear();
        tell("Cannot copy", {ks::ErrorCode::io, std::string{"the system's clipboard refuses it: "} + SDL_GetError()});
    } else if (text && cuts) {
        space.inspector.destroy_selected();
    }
}

void Editor::paste(bool in_place) {
    Workspace& space = *project_->workspace;
    const std::unique_ptr<char, decltype(&SDL_free)> text{SDL_GetClipboardText(), SDL_free};
    space.paste(text ? text.get() : "", in_place ? std::nullopt : space.pointer());
}

void Editor::nudge(const Key& key, bool repeats) {
    Workspace& space = *project_->workspace;
    if (space.inspector.selection().empty()) {
        return;
    }
    const double step = key.ctrl ? space.view.grid_step() : space.nudge_step() * (key.shift ? 10 : 1);
    const double down = space.view.y_up() ? -step : step;
    space.move_selection({key.code == SDLK_RIGHT  ? step
                          : key.code == SDLK_LEFT ? -step
                                                  : 0,
                          key.code == SDLK_DOWN ? down
                          : key.code == SDLK_UP ? -down
                                                : 0},
                         repeats);
}

void Editor::handle(const SDL_Event& event) {
    if (event.type == SDL_DROPFILE) {
        const std::filesystem::path path = event.drop.file;
        SDL_free(event.drop.file);
        if (!is_asking()) {
            switch_to(project_->sources.with(path));
        }
    } else if (event.type == SDL_QUIT) {
        opening_.reset();
        if (!is_asking() || !project_->has_changes()) {
            leave([this] { done_ = true; });
        }
    }
    if (event.type != SDL_KEYDOWN || is_asking() || ImGui::IsAnyMouseDown() || (event.key.keysym.mod & KMOD_ALT) != 0) {
        return;
    }
    const SDL_Keysym& pressed = event.key.keysym;
    // On a keyboard without Latin letters, keys go by their places.
    const bool by_place =
        pressed.sym > 0x7F && pressed.scancode >= SDL_SCANCODE_A && pressed.scancode <= SDL_SCANCODE_Z;
    const Key key{by_place ? SDLK_a + (pressed.scancode - SDL_SCANCODE_A) : pressed.sym,
                  (pressed.mod & (KMOD_CTRL | KMOD_GUI)) != 0, (pressed.mod & KMOD_SHIFT) != 0};
    const bool is_function_key = key.code >= SDLK_F1 && key.code <= SDLK_F12;
    if (ImGui::GetIO().WantTextInput && (key.ctrl ? edits_text(key.code) : !is_function_key)) {
        return;
    }
    if (is_arrow(key.code) && project_->workspace) {
        nudge(key, event.key.repeat != 0);
        return;
    }
    if (event.key.repeat != 0 && !(key.ctrl && (key.code == SDLK_z || key.code == SDLK_y))) {
        return;
    }
    for (const Command& command : commands()) {
        if (command.enabled && std::ranges::find(command.keys, key) != command.keys.end()) {
            run(command);
            return;
        }
    }
}

void Editor::draw_menus() {
    ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 0);
    const bool is_shown = ImGui::BeginMainMenuBar();
    ImGui::PopStyleVar();
    if (!is_shown) {
        return;
    }
    std::optional<Command> chosen;
    const auto draw_item = [&](const Command& command) {
        if (command.starts_group) {
            ImGui::Separator();
        }
        const Key key = command.keys.empty() ? Key{} : command.keys.front();
        const std::string shortcut =
            std::string{key.ctrl ? "Ctrl+" : ""} + (key.shift ? "Shift+" : "") + SDL_GetKeyName(key.code);
        if (ImGui::MenuItem(command.label.c_str(), shortcut.c_str(), command.checked, command.enabled)) {
            chosen = command;
        }
    };
    for (const char* menu : {"File", "Edit", "View"}) {
        if (!ImGui::BeginMenu(menu, project_->workspace || menu == std::string_view{"File"})) {
            continue;
        }
        const std::vector<Command> all = commands();
        for (const Command& command : all) {
            if (command.menu != menu) {
                continue;
            }
            draw_item(command);
            if (command.label == "Open…" && ImGui::BeginMenu("Open recent", !recent_.entries().empty())) {
                for (const Command& recent : all) {
                    if (recent.menu == "Recent") {
                        draw_item(recent);
                    }
                }
                ImGui::EndMenu();
            }
        }
        ImGui::EndMenu();
    }
    ImGui::EndMainMenuBar();
    if (chosen) {
        run(*chosen);
    }
}

} // namespace editor
