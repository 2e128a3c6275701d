#include "inspector/field_text.hpp"
#include "inspector/value_editor.hpp"
#include "inspector/widgets.hpp"

#include <set>

namespace keepsake::detail::panels {
namespace {

/// Up to this many rows are all drawn, and may start unfolded.
constexpr std::size_t few_rows = 24;

} // namespace

void ValueEditor::draw_parts(const FieldType& type, const Value& value) {
    if (type.kind == FieldType::Kind::structure) {
        draw_members(type, value, {});
    } else if (type.kind != FieldType::Kind::variant) {
        draw_many(value.size(), [&](std::size_t index) { return draw_element(type, value, index); });
    } else if (const FieldType held = alternative_of(type, value); held.kind != FieldType::Kind::none) {
        const Descent descent{*this, {.key = "value"}};
        if (held.kind == FieldType::Kind::structure && value["value"].kind() == Value::Kind::object) {
            draw_members(held, value["value"], {});
        } else {
            draw_row({.label = "value", .starts_open = true}, held, value["value"]);
        }
    }
}

void ValueEditor::draw_members(const FieldType& type, const Value& object, const TypeOfMember& type_of) {
    const bool starts_open = depth_ < 2 && object.size() <= few_rows;
    std::set<std::string_view> described;
    for (const Value::Object::Member& field : type.fields()) {
        const std::string* key = key_of_field(object, field);
        const Value* fallback = field.second.find("default");
        if (key == nullptr && fallback != nullptr && subject_->lacks_prefab) {
            const Descent descent{*this, {.key = field.first, .fallback = fallback}};
            draw_unknown_inherited(display_text(field.first), *fallback);
        } else if (key != nullptr || fallback != nullptr) {
            const Descent descent{*this, {.key = key != nullptr ? *key : field.first, .fallback = fallback}};
            draw_row({.label = display_text(field.first), .is_absent = key == nullptr, .starts_open = starts_open},
                     type.field(field.second), key != nullptr ? object[*key] : *fallback);
            described.insert(key != nullptr ? *key : field.first);
        }
    }
    std::vector<const Value::Object::Member*> others;
    for (const Value::Object::Member& member : members_in(object)) {
        if (described.empty() || !described.contains(member.first)) {
            others.push_back(&member);
        }
    }
    draw_many(others.size(), [&](std::size_t index) {
        const auto& [key, member] = *others[index];
        const Descent descent{*this, {.key = key}};
        return draw_row({.label = display_text(key), .can_remove = true, .starts_open = starts_open},
                        type_of ? type_of(key) : FieldType{}, member);
    });
}

void ValueEditor::draw_unknown_inherited(const std::string& label, const Value& fallback) {
    const ImVec2 at = ImGui::GetCursorScreenPos();
    const float left = at.x + (1 + static_cast<float>(depth_) * 0.75F) * ImGui::GetFontSize() + 4;
    paint_text({left, at.y + ImGui::GetStyle().FramePadding.y}, field_left_ - left, faint_colour(), label);
    ImGui::SetCursorScreenPos({field_left_, at.y});
    framed_text(faint_colour(), "as in the prefab", room_until(right_ - ImGui::GetFrameHeight()));
    if (!session_.options.read_only) {
        ImGui::SameLine(0, 0);
        if (square_button("+", "Override it, starting from the type's default")) {
            change("Override", set_to(fallback));
        }
    }
}

bool ValueEditor::draw_element(const FieldType& type, const Value& container, std::size_t index) {
    const auto* set = container.get_if<Value::Set>();
    const auto* map = container.get_if<Value::Map>();
    Row row{.label = std::to_string(index),
            .can_remove = type.kind != FieldType::Kind::array,
            .list_size = type.kind == FieldType::Kind::list ? container.size() : 0};
    if (map == nullptr) {
        const Descent descent{*this, {.kind = PathStep::Kind::element, .index = index}, set != nullptr};
        return draw_row(row, type.part(index), set != nullptr ? set->elements[index] : container[index]);
    }
    const auto& [key, entry] = map->entries[index];
    row.key_type = type.part(0).for_value(key);
    const bool has_key_row = row.key_type.has_parts();
    if (has_key_row) {
        const Descent descent{*this, {.kind = PathStep::Kind::key, .index = index}, true};
        draw_row({.label = "key " + row.label}, type.part(0), key);
        row.label = "value " + row.label;
    } else {
        row.key = &key;
    }
    const Descent descent{*this, {.kind = PathStep::Kind::element, .index = index}};
    return draw_row(row, type.part(1), entry) || has_key_row;
}

void ValueEditor::draw_many(std::size_t count, const std::function<bool(std::size_t)>& draw_one) {
    if (count <= few_rows) {
        for (std::size_t index = 0; index < count; ++index) {
            draw_one(index);
        }
        return;
    }
    // Only runs of equal rows can be clipped, so the few that are unfolded are drawn between them.
    const float line = ImGui::GetFrameHeightWithSpacing();
    std::map<std::size_t, float>& heights = tall_rows_[ImGui::GetID("rows")];
    const auto draw_and_measure = [&](std::size_t index) {
        const float top = ImGui::GetCursorPosY();
        if (draw_one(index)) {
            heights[index] = ImGui::GetCursorPosY() - top;
        } else {
            heights.erase(index);
        }
    };
    for (std::size_t first = 0; first < count; ++first) {
        const auto tall = heights.lower_bound(first);
        const std::size_t end = tall != heights.end() ? std::min(tall->first, count) : count;
        const float height = end < count ? tall->second : 0;
        if (first < end) {
            visible_rows(first, end, line, draw_and_measure);
        }
        if (end < count && ImGui::IsRectVisible({1, height})) {
            draw_and_measure(end);
        } else if (end < count) {
            ImGui::Dummy({1, height - ImGui::GetStyle().ItemSpacing.y});
        }
        first = end;
    }
}

} // namespace keepsake::detail::panels
