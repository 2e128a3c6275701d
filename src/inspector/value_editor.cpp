#include "inspector/value_editor.hpp"

#include "inspector/field_text.hpp"
#include "inspector/override_panel.hpp"
#include "inspector/widgets.hpp"

#include <algorithm>
#include <cmath>
#include <list>

namespace keepsake::detail::panels {
namespace {

std::size_t weight_of(const Value& value) {
    std::size_t weight = 1 + text_in(value).size() / 256;
    const auto* set = value.get_if<Value::Set>();
    if (const auto* elements = set != nullptr ? &set->elements : value.get_if<Value::Array>()) {
        for (const Value& element : *elements) {
            weight += weight_of(element);
        }
    } else if (const auto* map = value.get_if<Value::Map>()) {
        for (const auto& [key, entry] : map->entries) {
            weight += weight_of(key) + weight_of(entry);
        }
    } else if (const auto* bytes = value.get_if<Bytes>()) {
        weight += bytes->size() / 256;
    }
    for (const auto& [key, member] : members_in(value)) {
        weight += weight_of(member);
    }
    return weight;
}

/// What is left of a value within its filled optionals.
std::pair<FieldType, const Value*> unwrapped(FieldType type, const Value* value) {
    for (; type.kind == FieldType::Kind::optional && !value->is_null(); type = type.part(0)) {
        value = is_null_within(*value) ? &(*value)[0] : value;
    }
    return {type, value};
}

} // namespace

ValueEditor::Descent::Descent(ValueEditor& editor, PathStep step, bool is_key)
    : editor_{editor}, keys_{is_key ? 1 : 0} {
    const std::size_t id = std::hash<std::string>{}(step.key) + 4 * step.index + static_cast<std::size_t>(step.kind);
    ImGui::PushID(static_cast<int>(id));
    editor_.path_.push_back(std::move(step));
    editor_.in_keys_ += keys_;
}

ValueEditor::Descent::~Descent() {
    editor_.in_keys_ -= keys_;
    editor_.path_.pop_back();
    ImGui::PopID();
}

void ValueEditor::draw_read(Subject subject, const FieldType& type, const std::string& key) {
    if (const std::pair now{session_.revision, session_.selection}; std::exchange(read_at_, now) != now) {
        readings_.clear();
    }
    Reading& reading = readings_[key];
    if (reading.good_until <= ImGui::GetFrameCount()) {
        constexpr std::size_t values_per_frame = 1000;
        reading.value = subject.read();
        reading.good_until =
            ImGui::GetFrameCount() + static_cast<int>(reading.value ? weight_of(*reading.value) / values_per_frame : 0);
    }
    if (reading.value) {
        draw(std::move(subject), type, *reading.value);
    } else {
        wrapped_text(error_colour, reading.value.error().message);
    }
}

void ValueEditor::draw(Subject subject, const FieldType& type, const Value& value, const TypeOfMember& type_of) {
    subject_ = std::make_shared<const Subject>(std::move(subject));
    const float left = ImGui::GetCursorScreenPos().x;
    const float width = ImGui::GetContentRegionAvail().x;
    field_left_ = left + std::floor(std::min(width * 0.36F, 13 * ImGui::GetFontSize()));
    right_ = left + width;
    if (!value.is_null() && value.kind() != Value::Kind::object) {
        draw_row({.label = "value", .starts_open = true}, {}, value);
        return;
    }
    draw_members(type, value, type_of);
    if (type.is_loose() && !session_.options.read_only) {
        ImGui::SetCursorScreenPos({field_left_, ImGui::GetCursorScreenPos().y});
        ImGui::PushStyleColor(ImGuiCol_Button, 0);
        ImGui::PushStyleColor(ImGuiCol_Text, faint_colour());
        const bool is_pressed = ImGui::Button("+ Add member");
        ImGui::PopStyleColor(2);
        draw_add_member(is_pressed);
    }
}

std::function<void(const ValueChange&, bool)> ValueEditor::changer(std::string_view verb, std::size_t up) const {
    const std::string place = path_text(subject_->name, path_);
    return [&session = session_, subject = subject_, place, label = std::string{verb} + ' ' + place + subject_->owner,
            path = ValuePath{path_.begin(), path_.end() - static_cast<std::ptrdiff_t>(up)}](const ValueChange& how,
                                                                                            bool merges) {
        session.edit({.label = label, .merges = merges}, [&]() -> Result<void> {
            Result<Value> value = subject->read();
            if (!value) {
                return value.error();
            }
            if (const Result<void> changed = change_at(*value, path, how); !changed) {
                return Error{changed.error().code, place + subject->owner + ": " + changed.error().message};
            }
            return subject->write(std::move(*value));
        });
    };
}

void ValueEditor::change(std::string_view verb, ValueChange how, std::size_t up, bool merges) {
    session_.later([apply = changer(verb, up), how = std::move(how), merges] { apply(how, merges); });
}

float ValueEditor::room_until(float right) {
    return std::max(right - ImGui::GetCursorScreenPos().x, 1.0F);
}

bool ValueEditor::draw_row(const Row& row, const FieldType& declared, const Value& value) {
    const auto [inner, content] = unwrapped(declared, &value);
    const FieldType type = inner.for_value(*content);
    const bool folds = type.has_parts() && type.kind != FieldType::Kind::optional;
    const bool starts_open = row.starts_open && content->size() <= 8 && !fits_in_line(type, *content);
    const bool is_open = draw_label(row, declared, folds, starts_open);
    const ImGuiID fold_id = ImGui::GetID("label");

    const bool can_remove = row.can_remove && !session_.options.read_only;
    const float right = right_ - (can_remove ? ImGui::GetFrameHeight() : 0);
    const std::optional<PathStep> own_step = can_remove ? std::optional{path_.back()} : std::nullopt;
    const std::size_t steps = path_.size();
    std::list<Descent> contents;
    const Value* held = &value;
    for (FieldType outer = declared; outer.kind == FieldType::Kind::optional; outer = outer.part(0)) {
        const DisabledScope disabled{session_.options.read_only};
        bool is_filled = !held->is_null();
        if (ImGui::Checkbox("##filled", &is_filled)) {
            const Value blank = outer.part(0).blank();
            change(is_filled ? "Fill" : "Clear", set_to(!is_filled              ? Value{}
                                                        : is_null_within(blank) ? Value{Value::Array(1, blank)}
                                                                                : blank));
        }
        ImGui::SameLine(0, ImGui::GetStyle().ItemInnerSpacing.x);
        if (held->is_null()) {
            break;
        }
        held = is_null_within(*held) ? &(*held)[0] : held;
        contents.emplace_back(*this, PathStep{.kind = PathStep::Kind::content});
    }
    if (folds) {
        draw_summary(type, *content, is_open, room_until(right));
        if (std::exchange(wants_unfolding_, false)) {
            ImGui::GetStateStorage()->SetBool(fold_id, true);
        }
    } else {
        draw_field(type, *content, room_until(right));
    }
    if (own_step) {
        ImGui::SameLine(0, 0);
        const IdScope scope{"remove"};
        if (square_button(cross, "Remove")) {
            change("Remove", remove_part(*own_step), path_.size() - steps + 1);
        }
    }
    if (is_open) {
        ++depth_;
        draw_parts(type, *content);
        --depth_;
    }
    return is_open;
}

bool ValueEditor::draw_label(const Row& row, const FieldType& declared, bool folds, bool starts_open) {
    const ImVec2 at = ImGui::GetCursorScreenPos();
    const float font = ImGui::GetFontSize();
    const float gap = ImGui::GetStyle().ItemInnerSpacing.x;
    const float arrow_left = at.x + std::min(static_cast<float>(depth_) * font * 0.75F, (field_left_ - at.x) / 2) + 2;
    const float text_left = arrow_left + font + 2;
    const float top = at.y + ImGui::GetStyle().FramePadding.y;
    const float room = field_left_ - gap - text_left;

    ImGuiStorage& storage = *ImGui::GetStateStorage();
    const ImGuiID id = ImGui::GetID("label");
    const bool is_pressed = ImGui::InvisibleButton(
        "label", {room_until(row.key != nullptr ? text_left : field_left_), ImGui::GetFrameHeight()});
    // A row stays as it started, although elements come and go.
    const bool is_open = folds && storage.GetBool(id, starts_open) != is_pressed;
    if (folds) {
        storage.SetBool(id, is_open);
        paint_arrow({arrow_left, top}, is_open);
    }
    const bool is_override = !current_override().empty();
    const bool is_inherited = subject_->override_at && subject_->override_at(path_) == "";
    if (is_override) {
        ImGui::GetWindowDrawList()->AddRectFilled({at.x, at.y + 2}, {at.x + 2, at.y + ImGui::GetFrameHeight() - 2},
                                                  accent_colour());
    }
    if (ImGui::IsItemHovered()) {
        std::string tip = declared.is_loose() ? "" : display_text(declared.name());
        if (declared.range != nullptr) {
            tip += ", " + field_text((*declared.range)[0]) + " to " + field_text((*declared.range)[1]);
        }
        tip += row.is_absent ? "\nNot in the data, so this default applies" : "";
        tip += is_override
                   ? std::string{tip.empty() ? "" : "\n"} + "Overrides the prefab; right-click to revert or apply"
                   : "";
        tooltip(text_width(row.label) > room ? row.label + (tip.empty() ? "" : "\n") + tip : tip);
    }
    draw_row_menu(row, declared);
    ImGui::SameLine(0, 0);
    if (row.key == nullptr) {
        paint_text({text_left, top}, room,
                   is_override                     ? accent_colour()
                   : row.is_absent || is_inherited ? faint_colour()
                                                   : plain_colour(),
                   row.label);
        return is_open;
    }
    path_.back().kind = PathStep::Kind::key;
    ++in_keys_;
    {
        const IdScope scope{"key"};
        draw_field(row.key_type, *row.key, std::max(room, 1.0F));
    }
    --in_keys_;
    path_.back().kind = PathStep::Kind::element;
    ImGui::SameLine(0, gap);
    return is_open;
}

std::string ValueEditor::current_override() const {
    return subject_->override_at ? subject_->override_at(path_).value_or("") : "";
}

void ValueEditor::draw_row_menu(const Row& row, const FieldType& declared) {
    const Value* fallback = path_.empty() ? nullptr : path_.back().fallback;
    const bool is_free = declared.kind == FieldType::Kind::any;
    const std::string overridden = current_override();
    if (session_.options.read_only || !(row.can_remove || is_free || fallback != nullptr || !overridden.empty()) ||
        !ImGui::BeginPopupContextItem("menu")) {
        return;
    }
    if (!overridden.empty()) {
        draw_override_items(session_, session_.selection, overridden);
    }
    const PathStep step = path_.empty() ? PathStep{} : path_.back();
    if (row.can_remove && step.kind == PathStep::Kind::member) {
        ImGui::SetNextItemWidth(12 * ImGui::GetFontSize());
        session_.typing.field(field_text(step.key), "Name", false, [&] {
            return session_.deferred([apply = changer("Rename", 1), from = step.key](const std::string& text) {
                const Result<Value> to = parse_field({.kind = FieldType::Kind::string}, text, from);
                apply(to ? rename_member(from, text_in(*to)) : refuse_with(to.error()), false);
            });
        });
    }
    if (fallback != nullptr && ImGui::MenuItem("Reset to default")) {
        change("Reset", set_to(*fallback));
    }
    if (row.list_size != 0 && ImGui::MenuItem("Duplicate")) {
        change("Duplicate", duplicate_element(step.index), 1);
    }
    if (row.list_size != 0 && ImGui::MenuItem("Move up", nullptr, false, step.index != 0)) {
        change("Move", swap_with_next(step.index - 1), 1);
    }
    if (row.list_size != 0 && ImGui::MenuItem("Move down", nullptr, false, step.index + 1 < row.list_size)) {
        change("Move", swap_with_next(step.index), 1);
    }
    if (is_free && ImGui::BeginMenu("Replace with")) {
        if (std::optional<Value> blank = choose_kind()) {
            change("Replace", set_to(std::move(*blank)));
        }
        ImGui::EndMenu();
    }
    if (row.can_remove && ImGui::MenuItem("Remove")) {
        change("Remove", remove_part(step), 1);
    }
    ImGui::EndPopup();
}

} // namespace keepsake::detail::panels
