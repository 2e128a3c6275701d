#pragma once

#include "prefab_library.hpp"
#include "view_drawing.hpp"

#include <optional>
#include <string>

namespace editor {

/// The list of prefabs, of which one may be chosen to place.
class PrefabPalette {
public:
    /// Fills the current ImGui child.
    void draw(const PrefabLibrary& library);

    /// Empty if there is none.
    [[nodiscard]] const std::string& chosen() const { return chosen_; }
    void put_down() { chosen_.clear(); }
    [[nodiscard]] std::optional<Ghost> ghost(const PrefabLibrary& library) const;

private:
    std::string chosen_;
};

} // namespace editor
