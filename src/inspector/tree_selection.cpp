#include "inspector/tree_selection.hpp"

#include <imgui.h>

namespace keepsake::detail::panels {

std::vector<Entity> selection_after_click(const Session& session, const EntityRows& rows, Entity clicked) {
    const ImGuiIO& io = ImGui::GetIO();
    if (!io.KeyShift && !io.KeyCtrl && !io.KeySuper) {
        return {clicked};
    }
    std::vector<Entity> chosen = session.selected_entities();
    const bool was_selected = std::erase(chosen, clicked) != 0;
    const std::size_t from = rows.position_of(session.selected());
    const std::size_t to = rows.position_of(clicked);
    for (std::size_t row = from; io.KeyShift && from < rows.rows().size() && row != to; row < to ? ++row : --row) {
        chosen.push_back(rows.rows()[row].entity);
    }
    if (io.KeyShift || !was_selected) {
        chosen.push_back(clicked);
    }
    return chosen;
}

} // namespace keepsake::detail::panels
