#include "inspector/field_text.hpp"
#include "inspector/value_editor.hpp"
#include "inspector/widgets.hpp"

#include <keepsake/guid.hpp>

#include <algorithm>

namespace keepsake::detail::panels {
namespace {

/// What to try in turn as a new key, or as a new element of a set. `like` is one that is there.
std::vector<Value> fresh_keys(FieldType type, const Value* like, std::size_t taken) {
    if (type.kind == FieldType::Kind::any) {
        type = type.for_value(like != nullptr ? *like : Value{""});
    }
    std::vector<Value> keys{type.blank()};
    // Each try takes a search, so in a long container they start past its size.
    for (std::size_t count = 0; count <= std::min<std::size_t>(taken, 256); ++count) {
        const std::size_t number = taken > 256 ? taken + count : count + 1;
        if (type.is_number()) {
            keys.emplace_back(number);
        } else if (type.kind == FieldType::Kind::string) {
            keys.emplace_back("new" + (number == 1 ? "" : ' ' + std::to_string(number)));
        }
    }
    if (type.kind == FieldType::Kind::string) {
        keys.erase(keys.begin());
    } else if (type.kind == FieldType::Kind::guid) {
        keys = {Guid::random().to_string()};
    } else if (type.kind == FieldType::Kind::date) {
        keys.emplace_back(Date{.seconds = Date::now().seconds});
    } else if (type.kind == FieldType::Kind::boolean) {
        keys.emplace_back(true);
    } else if (type.kind == FieldType::Kind::enumeration) {
        for (const auto& [name, unused] : members_in((*type.declaration)["values"])) {
            keys.emplace_back(name);
        }
    }
    return keys;
}

} // namespace

bool ValueEditor::fits_in_line(const FieldType& type, const Value& value) {
    const bool is_struct = type.kind == FieldType::Kind::structure;
    if (value.size() < 2 || value.size() > 4 || !(is_struct || type.kind == FieldType::Kind::array)) {
        return false;
    }
    for (std::size_t index = 0; !is_struct && index < value.size(); ++index) {
        if (!type.part(index).is_number() || value[index].kind() != Value::Kind::number) {
            return false;
        }
    }
    return (!is_struct || type.is_loose() || type.fields().size() == value.size()) &&
           std::ranges::all_of(members_in(value), [&](const Value::Object::Member& member) {
               const Value* field = type.fields().find(member.first);
               return member.second.kind() == Value::Kind::number &&
                      (field != nullptr ? type.field(*field).is_number() : type.is_loose());
           });
}

FieldType ValueEditor::alternative_of(const FieldType& type, const Value& value) {
    for (std::size_t index = 0; index < type.alternatives(); ++index) {
        if (type.part(index).name() == text_in(value["type"])) {
            return type.part(index);
        }
    }
    return {};
}

std::optional<Value> ValueEditor::choose_kind() {
    using Choice = std::pair<const char*, FieldType::Kind>;
    using enum FieldType::Kind;
    std::optional<Value> chosen;
    for (const auto& [name, kind] : std::initializer_list<Choice>{{"Number", number},
                                                                  {"Text", string},
                                                                  {"Bool", boolean},
                                                                  {"Object", structure},
                                                                  {"List", list},
                                                                  {"Map", map},
                                                                  {"Set", set},
                                                                  {"Date", date},
                                                                  {"Bytes", bytes},
                                                                  {"Null or link", none}}) {
        if (ImGui::Selectable(name)) {
            chosen = FieldType{.kind = kind}.blank();
        }
    }
    return chosen;
}

void ValueEditor::draw_summary(const FieldType& type, const Value& value, bool is_open, float width) {
    if (type.kind == FieldType::Kind::variant) {
        draw_alternatives(type, value, width);
        return;
    }
    if (is_colour(type, value)) {
        const float right = ImGui::GetCursorScreenPos().x + width;
        draw_colour(type, value);
        ImGui::SameLine(0, ImGui::GetStyle().ItemInnerSpacing.x);
        width = room_until(right);
    }
    if (!is_open && fits_in_line(type, value)) {
        draw_in_line(type, value, width);
        return;
    }
    const bool is_struct = type.kind == FieldType::Kind::structure;
    const bool can_add =
        !session_.options.read_only && type.kind != FieldType::Kind::array && (!is_struct || type.is_loose());
    const std::string text = !is_struct        ? counted(value.size(), "item", "items")
                             : type.is_loose() ? counted(value.size(), "member", "members")
                                               : display_text(type.name());
    framed_text(faint_colour(), text, width - (can_add ? ImGui::GetFrameHeight() : 0));
    if (!can_add) {
        return;
    }
    ImGui::SameLine(0, 0);
    const bool is_pressed = square_button("+", "Add");
    if (is_struct) {
        draw_add_member(is_pressed);
    } else if (is_pressed) {
        append_to(type, value);
    }
    wants_unfolding_ = is_pressed;
}

void ValueEditor::draw_in_line(const FieldType& type, const Value& value, float width) {
    const float gap = ImGui::GetStyle().ItemInnerSpacing.x;
    const auto count = static_cast<float>(value.size());
    const float each = std::max((width - gap * (count - 1)) / count, 1.0F);
    auto member = members_in(value).begin();
    for (std::size_t index = 0; index < value.size(); ++index) {
        if (index != 0) {
            ImGui::SameLine(0, gap);
        }
        if (type.kind == FieldType::Kind::array) {
            const Descent descent{*this, {.kind = PathStep::Kind::element, .index = index}};
            draw_number(type.part(index), value[index], each);
            continue;
        }
        const auto& [key, number] = *member++;
        const Value* field = type.fields().find(key);
        const Descent descent{*this, {.key = key}};
        draw_number(field != nullptr ? type.field(*field) : type.for_value(number), number, each, display_text(key));
    }
}

void ValueEditor::draw_alternatives(const FieldType& type, const Value& value, float width) {
    const DisabledScope disabled{session_.options.read_only};
    if (!begin_combo(display_text(text_in(value["type"])), width)) {
        return;
    }
    for (std::size_t index = 0; index < type.alternatives(); ++index) {
        const IdScope scope{index};
        const FieldType alternative = type.part(index);
        const bool is_held = alternative.name() == text_in(value["type"]);
        if (choice(display_text(alternative.name()), is_held) && !is_held) {
            change("Set", set_to(Value::Object{{"type", alternative.name()}, {"value", alternative.blank()}}));
            wants_unfolding_ = true;
        }
    }
    ImGui::EndCombo();
}

void ValueEditor::draw_add_member(bool is_pressed) {
    if (is_pressed) {
        popup_text_.clear();
        ImGui::OpenPopup("add");
    }
    if (!ImGui::BeginPopup("add")) {
        return;
    }
    if (ImGui::IsWindowAppearing()) {
        ImGui::SetKeyboardFocusHere();
    }
    ImGui::SetNextItemWidth(12 * ImGui::GetFontSize());
    const bool is_entered =
        text_input("##name", "Name, then a kind", popup_text_, ImGuiInputTextFlags_EnterReturnsTrue);
    std::optional<Value> blank;
    {
        const DisabledScope disabled{popup_text_.empty()};
        blank = choose_kind();
    }
    if ((blank || is_entered) && !popup_text_.empty()) {
        const Descent descent{*this, {.key = popup_text_}};
        change("Add", add_member(popup_text_, blank.value_or(0)), 1);
        ImGui::CloseCurrentPopup();
    }
    ImGui::EndPopup();
}

void ValueEditor::append_to(const FieldType& type, const Value& container) {
    const std::size_t size = container.size();
    const auto* map = container.get_if<Value::Map>();
    const auto* set = container.get_if<Value::Set>();
    const FieldType element = type.part(map != nullptr ? 1 : 0);
    Value value = element.blank();
    if (element.kind == FieldType::Kind::any && size != 0 && set == nullptr) {
        // Without a schema, the last one is the best guess at what they look like.
        value = map != nullptr ? map->entries.back().second : container[size - 1];
    }
    std::vector<Value> keys;
    if (map != nullptr || set != nullptr) {
        const Value* like = size == 0 ? nullptr : map != nullptr ? &map->entries.back().first : &set->elements.back();
        keys = fresh_keys(type.part(0), like, size);
    }
    change("Add to", append_part(std::move(keys), std::move(value)));
}

} // namespace keepsake::detail::panels
