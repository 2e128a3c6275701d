#pragma once

#include "inspector/value_editor.hpp"

namespace keepsake::detail::panels {

class PropertiesPanel {
public:
    explicit PropertiesPanel(Session& session) : session_{session}, editor_{session} {}

    void draw();
    void focus_name() { wants_focus_ = static_cast<bool>(session_.selected()); }

private:
    void draw_own_properties(Entity entity);
    void draw_component(Entity entity, const std::string& type);
    void draw_add_component(Entity entity);
    void gather_types();
    void add_component(Entity entity, const std::string& type);

    Session& session_;
    ValueEditor editor_;
    /// Of the entity that is being drawn.
    std::optional<InstanceFacts> instance_;
    std::string search_;
    bool wants_focus_ = false;
    /// What can be added. A type that no schema has comes with an entity that has one, to copy.
    std::map<std::string, Id> addable_;
};

} // namespace keepsake::detail::panels
