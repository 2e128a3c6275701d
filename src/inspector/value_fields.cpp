#include "inspector/entity_tree.hpp"
#include "inspector/field_number.hpp"
#include "inspector/field_text.hpp"
#include "inspector/flags.hpp"
#include "inspector/value_editor.hpp"
#include "inspector/widgets.hpp"

#include <algorithm>

namespace keepsake::detail::panels {
namespace {

/// Of a string, bytes or an extension.
std::size_t byte_count(const Value& value) {
    const auto* extension = value.get_if<Value::Extension>();
    const auto* bytes = extension != nullptr ? &extension->data : value.get_if<Bytes>();
    return bytes != nullptr ? bytes->size() : text_in(value).size();
}

void paint_frame(ImVec2 at, ImVec2 size, ImU32 colour) {
    ImGui::GetWindowDrawList()->AddRectFilled(at, {at.x + size.x, at.y + size.y}, colour,
                                              ImGui::GetStyle().FrameRounding);
}

} // namespace

void ValueEditor::draw_field(const FieldType& type, const Value& value, float width) {
    if (type.is_number()) {
        draw_number(type, value, width);
    } else if (type.is_typed_in() && byte_count(value) <= longest_typed_text) {
        draw_text(type, value, width,
                  type.kind == FieldType::Kind::guid    ? "none"
                  : type.kind == FieldType::Kind::bytes ? "hex"
                                                        : "");
    } else if (type.kind == FieldType::Kind::enumeration) {
        draw_enum(type, value, width);
    } else if (type.kind == FieldType::Kind::entity) {
        draw_link(value, width);
    } else if (type.kind == FieldType::Kind::boolean) {
        const DisabledScope disabled{session_.options.read_only};
        const float right = ImGui::GetCursorScreenPos().x + width;
        if (bool flag = value.as<bool>().value_or(false); ImGui::Checkbox("##flag", &flag)) {
            change("Set", set_to(flag));
        }
        ImGui::SameLine(0, 0);
        ImGui::Dummy({room_until(right), 0});
    } else if (type.kind == FieldType::Kind::none && type.is_loose() && !session_.options.read_only) {
        if (begin_combo("null", std::max(width - ImGui::GetFrameHeight(), 1.0F))) {
            if (std::optional<Value> blank = choose_kind()) {
                change("Set", set_to(std::move(*blank)));
            }
            ImGui::EndCombo();
        }
        draw_picker(value);
    } else {
        const std::size_t size = byte_count(type.is_loose() || type.is_typed_in() ? value : value["archive"]);
        const std::string start = text_in(value).empty() ? "" : ": " + display_text(text_in(value));
        framed_text(faint_colour(), value.is_null() ? "none" : counted(size, "byte", "bytes") + start, width);
    }
}

void ValueEditor::draw_text(const FieldType& type, const Value& value, float width, const char* hint) {
    ImGui::SetNextItemWidth(width);
    session_.typing.field(field_text(value), hint, session_.options.read_only, [&] {
        return session_.deferred([apply = changer("Set", 0), type, value](const std::string& text) {
            const Result<Value> typed = parse_field(type, text, value);
            apply(typed ? set_to(*typed) : refuse_with(typed.error()), false);
        });
    });
}

void ValueEditor::draw_number(const FieldType& type, const Value& value, float width, std::string_view prefix) {
    const ImGuiStyle& style = ImGui::GetStyle();
    const ImVec2 at = ImGui::GetCursorScreenPos();
    const ImVec2 size{width, ImGui::GetFrameHeight()};
    // A text field, so that Tab and Ctrl+click reach it, under a button that takes drags.
    const bool is_typing = session_.typing.is_here();
    bool is_hovered = false;
    bool is_clicked = false;
    if (!is_typing && !session_.options.read_only && (!ImGui::GetIO().KeyCtrl || drag_.id == ImGui::GetID("drag"))) {
        is_clicked = drag_number(type, value, size);
        is_hovered = ImGui::IsItemHovered() || ImGui::IsItemActive();
    }
    paint_frame(at, size, ImGui::GetColorU32(is_hovered ? ImGuiCol_FrameBgHovered : ImGuiCol_FrameBg));
    if (const float fraction = slider_fraction(type, value).value_or(0); fraction > 0 && !is_typing) {
        paint_frame(at, {std::max(width * fraction, 2.0F), size.y}, ImGui::GetColorU32(ImGuiCol_SliderGrab, 0.5F));
    }
    const std::string text = field_text(value);
    // The number comes first: a long name gives way to its first letter.
    if (prefix.size() > 1 && text_width(prefix) + text_width(text) + 3 * style.FramePadding.x > width) {
        tooltip(is_hovered ? prefix : "");
        prefix = prefix.substr(0, (prefix[0] & 0x80) == 0 ? 1 : 0);
    }
    const float inset = prefix.empty() ? 0 : std::min(text_width(prefix) + style.FramePadding.x * 0.75F, width / 1.5F);
    paint_text({at.x + style.FramePadding.x, at.y + style.FramePadding.y}, inset,
               current_override().empty() ? faint_colour() : accent_colour(), prefix);

    ImGui::SetCursorScreenPos({at.x + inset, at.y});
    if (is_clicked) {
        ImGui::SetKeyboardFocusHere();
    }
    const bool is_sound = is_typing || (value.kind() == Value::Kind::number && parse_number(type, text));
    ImGui::PushStyleColor(ImGuiCol_FrameBg, 0);
    ImGui::PushStyleColor(ImGuiCol_Text, is_sound ? plain_colour() : error_colour);
    draw_text(type, value, std::max(width - inset, 1.0F));
    ImGui::PopStyleColor(2);
}

bool ValueEditor::drag_number(const FieldType& type, const Value& value, ImVec2 size) {
    const ImGuiIO& io = ImGui::GetIO();
    const ImGuiID id = ImGui::GetID("drag");
    const bool is_released = ImGui::InvisibleButton("drag", size);
    const bool can_drag = in_keys_ == 0 && value.kind() == Value::Kind::number;
    if (can_drag && (ImGui::IsItemHovered() || ImGui::IsItemActive())) {
        ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
    }
    if (ImGui::IsItemActivated()) {
        drag_ = {.id = id, .start = value};
    } else if (can_drag && ImGui::IsItemActive() && ImGui::IsMouseDragging(0) && io.MouseDelta.x != 0) {
        drag_.pixels += io.MouseDelta.x * (io.KeyShift ? 10.0F : io.KeyAlt ? 0.1F : 1.0F);
        change("Set", set_to(dragged_number(type, drag_.start, drag_.pixels, size.x)), 0,
               std::exchange(drag_.has_moved, true));
    }
    if (drag_.id == id && !ImGui::IsItemActive()) {
        drag_.id = 0;
    }
    return is_released && !drag_.has_moved;
}

void ValueEditor::draw_enum(const FieldType& type, const Value& value, float width) {
    const DisabledScope disabled{session_.options.read_only};
    const Value& values = (*type.declaration)["values"];
    if (!begin_combo(display_text(field_text(value)), width)) {
        return;
    }
    const bool is_flags = (*type.declaration)["flags"] == true;
    const std::uint64_t bits = is_flags ? bits_of_flags(values, value) : 0;
    for (const auto& [name, description] : members_in(values)) {
        const IdScope scope{name};
        if (const std::uint64_t own = bits_of_flags(values, name); is_flags && own != 0) {
            if (bool is_set = (bits & own) == own; ImGui::Checkbox((display_text(name) + "##flag").c_str(), &is_set)) {
                change("Set", set_to(flags_of_bits(values, is_set ? bits | own : bits & ~own)));
            }
        } else if (choice(display_text(name), name == text_in(value), number_text(description["number"]))) {
            change("Set", set_to(name));
        }
    }
    // Values without a name.
    draw_text(type.part(0), value.kind() == Value::Kind::number ? value : Value{}, ImGui::GetContentRegionAvail().x,
              "or a number");
    ImGui::EndCombo();
}

void ValueEditor::draw_link(const Value& value, float width) {
    const Id id = value.as<Id>().value_or(no_id);
    const Entity target = session_.scene.find(id);
    const ImVec2 at = ImGui::GetCursorScreenPos();
    const ImVec2 padding = ImGui::GetStyle().FramePadding;
    const ImVec2 size{std::max(width - (session_.options.read_only ? 0 : ImGui::GetFrameHeight()), 1.0F),
                      ImGui::GetFrameHeight()};
    const bool is_pressed = ImGui::InvisibleButton("link", size);
    if (is_pressed && target) {
        session_.later([&session = session_, id] { session.select(session.scene.find(id), true); });
    }
    if (target && ImGui::IsItemHovered()) {
        ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
    }
    paint_frame(at, size, ImGui::GetColorU32(ImGui::IsItemHovered() ? ImGuiCol_FrameBgHovered : ImGuiCol_FrameBg));
    const ImU32 colour = target ? accent_colour() : id == no_id ? faint_colour() : warning_colour;
    paint_with_note({at.x + padding.x, at.y + padding.y}, size.x - 2 * padding.x, colour,
                    target        ? entity_title(target)
                    : id == no_id ? "none"
                                  : "missing",
                    id == no_id ? "" : id_text(id));
    if (!session_.options.read_only) {
        draw_picker(value, is_pressed && !target);
    }
}

void ValueEditor::draw_picker(const Value& value, bool wants_open) {
    if (const std::optional<Id> id = dropped_entity(session_)) {
        change("Link", set_to(*id));
    }
    ImGui::SameLine(0, 0);
    if (square_button("...", "Link to an entity, or drag one here") || wants_open) {
        popup_text_.clear();
        picker_.search("");
        ImGui::OpenPopup("picker");
    }
    if (!ImGui::BeginPopup("picker")) {
        return;
    }
    const float width = prepare_search_field();
    const float line = ImGui::GetTextLineHeightWithSpacing();
    if (text_input("##search", "Search name, id, component", popup_text_)) {
        picker_.search(popup_text_);
    }
    picker_.update();
    std::optional<Id> picked;
    if (!value.is_null() && ImGui::Selectable("Clear the link")) {
        picked = no_id;
    }
    if (ImGui::BeginChild("entities", {width, 10 * line}) && picker_.is_searching()) {
        wrapped_text(faint_colour(), "Searching...");
    }
    visible_rows(0, picker_.is_searching() ? 0 : picker_.rows().size(), line, [&](std::size_t index) {
        const IdScope scope{index};
        const Entity entity = picker_.rows()[index].entity;
        if (!entity) {
            ImGui::NewLine();
        } else if (choice(entity_title(entity), value == Value{entity.id()}, id_text(entity.id()))) {
            picked = entity.id();
        }
    });
    ImGui::EndChild();
    if (picked) {
        change(*picked == no_id ? "Clear" : "Link", set_to(*picked));
        ImGui::CloseCurrentPopup();
    }
    ImGui::EndPopup();
}

} // namespace keepsake::detail::panels
