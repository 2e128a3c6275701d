#include "inspector/override_panel.hpp"

#include "inspector/field_text.hpp"
#include "inspector/widgets.hpp"

namespace keepsake::detail::panels {
namespace {

enum class Settlement : std::uint8_t { revert, apply };

void settle_override(Session& session, Id id, const std::string& path, Settlement how) {
    session.later([&session, id, path, how] {
        const Result<Entity> entity = session.entity(id);
        if (!entity) {
            session.report(entity.error());
            return;
        }
        const std::string verb{how == Settlement::apply ? apply_label : "Revert "};
        session.edit({.label = verb + display_text(path) + " of " + entity_title(*entity), .reshapes = true}, [&] {
            return how == Settlement::apply ? session.host->apply(*entity, path) : session.host->revert(*entity, path);
        });
    });
}

std::string override_title(const std::string& path) {
    const std::string rest = display_text(std::string_view{path}.substr(1));
    if (path.starts_with('-')) {
        return rest + " removed";
    }
    return path.starts_with('/') ? rest + " deleted" : path.starts_with('@') ? rest : display_text(path);
}

bool lies_in(const std::string& inner, const std::string& outer) {
    return inner.starts_with(outer) && (inner.size() == outer.size() || inner[outer.size()] == '.');
}

} // namespace

std::string override_at(const InstanceFacts& instance, const std::string& path) {
    for (const std::string& own : instance.overrides) {
        if (lies_in(own, path)) {
            return path;
        }
        if (lies_in(path, own)) {
            return own;
        }
    }
    return {};
}

void draw_overrides(Session& session, Entity entity, const InstanceFacts& instance) {
    const IdScope scope{"overrides"};
    const std::string name = display_text(instance.prefab + (instance.part.empty() ? "" : "/") + instance.part);
    ImGui::Spacing();
    if (!section("Prefab " + name, instance.is_known ? counted(instance.summary.size(), "override", "overrides") : "")
             .is_open) {
        return;
    }
    if (!instance.is_known) {
        wrapped_text(warning_colour, "This prefab is not open, so only the overrides are shown.");
        return;
    }
    const ImGuiStyle& style = ImGui::GetStyle();
    const float buttons = text_width("RevertApply") + 4 * style.FramePadding.x + 2 * style.ItemInnerSpacing.x;
    const float indent = ImGui::GetFontSize() + 4;
    ImGui::Indent(indent);
    for (const std::string& path : instance.summary) {
        const IdScope row{path};
        const DisabledScope disabled{session.options.read_only};
        framed_text(accent_colour(), override_title(path), ImGui::GetContentRegionAvail().x - buttons);
        ImGui::SameLine(0, style.ItemInnerSpacing.x);
        if (ImGui::Button("Revert")) {
            settle_override(session, entity.id(), path, Settlement::revert);
        }
        tooltip("Take the prefab's value again");
        ImGui::SameLine(0, style.ItemInnerSpacing.x);
        if (ImGui::Button("Apply")) {
            settle_override(session, entity.id(), path, Settlement::apply);
        }
        tooltip("Give this value to the prefab, and so to its other instances");
    }
    ImGui::Unindent(indent);
}

void draw_override_items(Session& session, Id id, const std::string& path) {
    if (ImGui::MenuItem("Revert to prefab")) {
        settle_override(session, id, path, Settlement::revert);
    }
    if (ImGui::MenuItem("Apply to prefab")) {
        settle_override(session, id, path, Settlement::apply);
    }
}

} // namespace keepsake::detail::panels
