#include "inspector/entity_tree.hpp"

#include "inspector/field_text.hpp"
#include "inspector/tree_selection.hpp"
#include "inspector/widgets.hpp"

#include <algorithm>
#include <cstring>

namespace keepsake::detail::panels {
namespace {

constexpr const char* entity_payload = "keepsake entity";

/// With its scene, because a host may show several.
struct DraggedEntity {
    const Scene* scene = nullptr;
    Id id = no_id;
};

std::optional<Id> entity_in(const ImGuiPayload* payload, const Scene& scene) {
    DraggedEntity dragged;
    if (payload != nullptr && payload->IsDataType(entity_payload)) {
        std::memcpy(&dragged, payload->Data, sizeof dragged);
    }
    return dragged.scene == &scene ? std::optional{dragged.id} : std::nullopt;
}

void scroll_while_dragging(float row_height) {
    if (!ImGui::IsWindowHovered(ImGuiHoveredFlags_AllowWhenBlockedByActiveItem)) {
        return;
    }
    const float mouse = ImGui::GetMousePos().y - ImGui::GetWindowPos().y;
    const float distance = 25 * row_height * ImGui::GetIO().DeltaTime;
    if (mouse < row_height / 2 || mouse > ImGui::GetWindowHeight() - row_height / 2) {
        ImGui::SetScrollY(ImGui::GetScrollY() + (mouse < row_height / 2 ? -distance : distance));
    }
}

} // namespace

std::optional<Id> dropped_entity(const Session& session) {
    if (session.options.read_only || !ImGui::BeginDragDropTarget()) {
        return std::nullopt;
    }
    const std::optional<Id> id = entity_in(ImGui::AcceptDragDropPayload(entity_payload), session.scene);
    ImGui::EndDragDropTarget();
    return id;
}

void EntityTree::draw() {
    draw_toolbar();
    const bool was_hidden = std::exchange(last_frame_, ImGui::GetFrameCount()) + 1 < ImGui::GetFrameCount();
    const bool is_reshaped = std::exchange(shape_revision_, session_.shape_revision) != session_.shape_revision;
    needs_rebuild_ = needs_rebuild_ || was_hidden || is_reshaped;
    if (ImGui::BeginChild("rows", {0, -ImGui::GetFrameHeightWithSpacing()})) {
        draw_rows();
    }
    ImGui::EndChild();

    std::string status = counted(session_.scene.entity_count(), "entity", "entities");
    if (!session_.options.read_only && entity_in(ImGui::GetDragDropPayload(), session_.scene)) {
        status = "Drop here to make it a root";
    } else if (!rows_.is_tree()) {
        status = rows_.is_searching() ? "Searching..." : counted(rows_.rows().size(), "match", "matches");
    }
    if (const std::size_t selected = session_.selected_ids().size(); selected > 1) {
        status += ", " + std::to_string(selected) + " selected";
    }
    framed_text(faint_colour(), status, ImGui::GetContentRegionAvail().x);
    accept_root();
    draw_menu();
}

void EntityTree::draw_toolbar() {
    if (!session_.options.read_only) {
        const Id id = session_.selected().id();
        if (ImGui::Button("Create")) {
            session_.later([&session = session_] { create_entity(session, no_id); });
        }
        ImGui::SameLine(0, ImGui::GetStyle().ItemInnerSpacing.x);
        if (enabled_button("Clone", id != no_id)) {
            session_.later([&session = session_, id] { clone_entities(session, session.with_selection(id)); });
        }
        ImGui::SameLine(0, ImGui::GetStyle().ItemInnerSpacing.x);
        if (enabled_button("Delete", id != no_id)) {
            session_.later([&session = session_, id] { destroy_entities(session, session.with_selection(id)); });
        }
    }
    ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x - (search_.empty() ? 0 : ImGui::GetFrameHeight()));
    const bool had_text = !search_.empty();
    if (std::exchange(wants_focus_, false)) {
        ImGui::SetKeyboardFocusHere();
    }
    const std::string before = search_;
    if (text_input("##search", "Search name, id, component", search_,
                   ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll)) {
        wants_first_match_ = true;
    }
    bool is_changed = search_ != before;
    if (had_text) {
        ImGui::SameLine(0, 0);
        if (square_button(cross, "Show all")) {
            search_.clear();
            is_changed = session_.wants_reveal = true;
        }
    }
    if (is_changed) {
        rows_.search(search_.empty() ? std::nullopt : std::optional{search_});
    }
}

void EntityTree::draw_rows() {
    const float row_height = ImGui::GetFrameHeight();
    if (std::exchange(session_.wants_reveal, false) && session_.selected()) {
        reveal(row_height);
    }
    if (std::exchange(needs_rebuild_, false)) {
        rows_.rebuild();
    }
    rows_.update();
    if (!rows_.is_searching() && std::exchange(wants_first_match_, false) && !rows_.is_tree() &&
        !rows_.rows().empty()) {
        session_.later([&session = session_, first = rows_.rows().front().entity] { session.select(first, false); });
    }
    const auto first = static_cast<std::size_t>(ImGui::GetScrollY() / row_height);
    const auto count = static_cast<std::size_t>(ImGui::GetWindowHeight() / row_height) + 2;
    rows_.prune(first, count);

    const Indent indent = indent_for(first, count);
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
    visible_rows(0, rows_.rows().size(), row_height, [&](std::size_t index) { draw_row(rows_.rows()[index], indent); });
    if (const ImVec2 rest = ImGui::GetContentRegionAvail(); rest.x >= 1 && rest.y >= 1 && rows_.rows().size() < count) {
        if (ImGui::InvisibleButton("rest", rest)) {
            session_.later([&session = session_] { session.select(Entity{}, false); });
        }
        if (ImGui::IsItemHovered() && ImGui::IsMouseReleased(1)) {
            wants_menu_ = true;
            menu_entity_ = no_id;
        }
        accept_root();
    }
    ImGui::PopStyleVar();
    if (entity_in(ImGui::GetDragDropPayload(), session_.scene)) {
        scroll_while_dragging(row_height);
    }
}

void EntityTree::reveal(float row_height) {
    const Entity entity = session_.selected();
    if (!rows_.is_tree() && rows_.position_of(entity) == rows_.rows().size()) {
        search_.clear();
        rows_.search(std::nullopt);
    }
    for (Entity above = entity.parent(); above; above = above.parent()) {
        needs_rebuild_ = rows_.set_unfolded(above.id(), true) || needs_rebuild_;
    }
    if (std::exchange(needs_rebuild_, false) || rows_.position_of(entity) == rows_.rows().size()) {
        rows_.rebuild();
    }
    const float top = static_cast<float>(rows_.position_of(entity)) * row_height;
    if (top < ImGui::GetScrollY() || top + row_height > ImGui::GetScrollY() + ImGui::GetWindowHeight()) {
        ImGui::SetScrollY(std::max(top - (ImGui::GetWindowHeight() - row_height) / 2, 0.0F));
    }
}

EntityTree::Indent EntityTree::indent_for(std::size_t first, std::size_t count) const {
    std::uint32_t least = UINT32_MAX;
    std::uint32_t most = 0;
    for (std::size_t index = first; index < std::min(first + count, rows_.rows().size()); ++index) {
        least = std::min(least, rows_.rows()[index].depth);
        most = std::max(most, rows_.rows()[index].depth);
    }
    const float room = ImGui::GetContentRegionAvail().x / 2;
    const float step = ImGui::GetFontSize();
    const std::uint32_t base = static_cast<float>(most) * step > room ? least : 0;
    return {base, std::min(step, room / static_cast<float>(std::max(most - base, 1U)))};
}

void EntityTree::draw_row(const EntityRows::Row& row, const Indent& indent) {
    const ImVec2 at = ImGui::GetCursorScreenPos();
    const ImVec2 size{std::max(ImGui::GetContentRegionAvail().x, 1.0F), ImGui::GetFrameHeight()};
    if (!row.entity) {
        ImGui::Dummy(size);
        return;
    }
    const Id id = row.entity.id();
    const IdScope scope{static_cast<std::size_t>(entt::to_entity(row.entity.handle()))};
    const float left = at.x + static_cast<float>(row.depth - std::min(row.depth, indent.base)) * indent.step;
    const float name_left = left + (rows_.is_tree() ? ImGui::GetFontSize() : 0) + 4;
    const bool is_on_arrow = row.children != 0 && ImGui::GetMousePos().x < name_left;

    const bool is_pressed = ImGui::Selectable("##row", session_.is_selected(id), 0, size);
    const bool is_hovered = ImGui::IsItemHovered();
    if (is_on_arrow ? is_pressed : is_hovered && row.children != 0 && ImGui::IsMouseDoubleClicked(0)) {
        needs_rebuild_ = rows_.set_unfolded(id, !rows_.is_unfolded(id));
    }
    if (is_hovered && ImGui::IsMouseReleased(1)) {
        wants_menu_ = true;
        menu_entity_ = id;
    }
    if ((is_pressed && !is_on_arrow) || (wants_menu_ && is_hovered && !session_.is_selected(id))) {
        session_.later([&session = session_, chosen = selection_after_click(session_, rows_, row.entity)] {
            session.select(chosen, false);
        });
    }
    const std::string title = row.entity.name().empty() ? "Entity" : entity_title(row.entity);
    if (!session_.options.read_only && ImGui::BeginDragDropSource()) {
        const DraggedEntity dragged{&session_.scene, id};
        ImGui::SetDragDropPayload(entity_payload, &dragged, sizeof dragged);
        ImGui::TextUnformatted(title.c_str());
        ImGui::EndDragDropSource();
    }
    accept_move(row, name_left);

    const float top = at.y + ImGui::GetStyle().FramePadding.y;
    if (row.children != 0) {
        paint_arrow({left + 2, top}, rows_.is_unfolded(id));
    }
    const float room = at.x + size.x - name_left - 4;
    const bool is_faint =
        row.entity.name().empty() || !session_.host->properties(row.entity).active || row.entity.has<Transient>();
    paint_with_note({name_left, top}, room, is_faint ? faint_colour() : plain_colour(), title, id_text(id));
}

void EntityTree::accept_move(const EntityRows::Row& row, float left) {
    const ImVec2 top = ImGui::GetItemRectMin();
    const ImVec2 bottom = ImGui::GetItemRectMax();
    if (session_.options.read_only || !ImGui::BeginDragDropTarget()) {
        return;
    }
    const ImGuiPayload* payload = ImGui::AcceptDragDropPayload(entity_payload, ImGuiDragDropFlags_AcceptPeekOnly);
    const Id target = row.entity.id();
    if (const std::optional<Id> id = entity_in(payload, session_.scene); id && *id != target) {
        const float height = (ImGui::GetMousePos().y - top.y) / (bottom.y - top.y);
        // Beneath an unfolded parent comes its first child, not its next sibling.
        const bool has_after = row.children == 0 || !rows_.is_unfolded(target);
        const Landing landing = !rows_.is_tree()              ? Landing::inside
                                : height < 0.25F              ? Landing::before
                                : height > 0.75F && has_after ? Landing::after
                                                              : Landing::inside;
        ImDrawList& list = *ImGui::GetWindowDrawList();
        const ImU32 colour = ImGui::GetColorU32(ImGuiCol_DragDropTarget);
        if (landing == Landing::inside) {
            list.AddRect(top, bottom, colour);
        } else {
            const float y = landing == Landing::before ? top.y : bottom.y - 1;
            list.AddLine({left, y}, {bottom.x, y}, colour, 2);
        }
        if (payload->IsDelivery()) {
            session_.later([&session = session_, id, landing, target] {
                move_entities(session, session.with_selection(*id), landing, target);
            });
        }
    }
    ImGui::EndDragDropTarget();
}

void EntityTree::accept_root() {
    if (const std::optional<Id> id = dropped_entity(session_)) {
        session_.later(
            [&session = session_, id] { move_entities(session, session.with_selection(*id), Landing::inside, no_id); });
    }
}

void EntityTree::draw_menu() {
    if (std::exchange(wants_menu_, false) && !session_.options.read_only) {
        ImGui::OpenPopup("menu");
    }
    if (!ImGui::BeginPopup("menu")) {
        return;
    }
    const Id id = menu_entity_;
    const Entity entity = session_.scene.find(id);
    if (ImGui::MenuItem(id == no_id ? "Create entity" : "Create child")) {
        session_.later([&session = session_, id] { create_entity(session, id); });
    }
    if (entity && ImGui::MenuItem("Clone")) {
        session_.later([&session = session_, id] { clone_entities(session, session.with_selection(id)); });
    }
    if (entity && entity.parent() && ImGui::MenuItem("Make root")) {
        session_.later(
            [&session = session_, id] { move_entities(session, session.with_selection(id), Landing::inside, no_id); });
    }
    if (entity && ImGui::MenuItem("Delete")) {
        session_.later([&session = session_, id] { destroy_entities(session, session.with_selection(id)); });
    }
    ImGui::EndPopup();
}

} // namespace keepsake::detail::panels
