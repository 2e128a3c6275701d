#pragma once

#include "inspector/entity_rows.hpp"
#include "inspector/session.hpp"
#include "inspector/value_path.hpp"

#include <array>
#include <map>
#include <memory>

namespace keepsake::detail::panels {

/// Something that is edited as one Value: a component, a resource, the scene data.
struct Subject {
    /// What paths start with in labels and messages.
    std::string name;
    /// Follows the path in labels: " of Hero".
    std::string owner;
    std::function<Result<Value>()> read;
    std::function<Result<void>(Value)> write;
    /// Set for a part of an instance whose prefab is known: the override that a row shows. That is empty if the row is
    /// inherited, and nothing if it is neither.
    std::function<std::optional<std::string>(const ValuePath&)> override_at = {};
    /// Its prefab is not known, so an absent field has no value to show.
    bool lacks_prefab = false;
};

/// Draws a Value as rows of a label and a field, and turns what the user does into edits.
class ValueEditor {
public:
    using TypeOfMember = std::function<FieldType(const std::string&)>;

    explicit ValueEditor(Session& session) : session_{session}, picker_{session.scene} {}

    /// Reads the subject, unless it is large and was read a moment ago. `key` names that copy.
    void draw_read(Subject subject, const FieldType& type, const std::string& key);
    /// For a value that is at hand. `type_of` gives the types of members that `type` does not know.
    void draw(Subject subject, const FieldType& type, const Value& value, const TypeOfMember& type_of = {});

private:
    struct Row {
        std::string label;
        /// Drawn as a field in the place of the label.
        const Value* key = nullptr;
        FieldType key_type = {};
        bool can_remove = false;
        /// Of the list that it is in, if it can move there.
        std::size_t list_size = 0;
        /// The value lacks it, and this is its default.
        bool is_absent = false;
        bool starts_open = false;
    };
    struct Reading {
        Result<Value> value = Value{};
        int good_until = 0;
    };
    /// A step of the path, and its id scope, for as long as it lives.
    class Descent;

    // value_editor.cpp: rows. Those that return a bool tell whether they drew more than one.
    bool draw_row(const Row& row, const FieldType& declared, const Value& value);
    bool draw_label(const Row& row, const FieldType& declared, bool folds, bool starts_open);
    void draw_row_menu(const Row& row, const FieldType& declared);
    /// The one that the path leads to; empty if there is none.
    [[nodiscard]] std::string current_override() const;
    [[nodiscard]] static float room_until(float right);

    // value_parts.cpp: the rows below that of a container.
    void draw_parts(const FieldType& type, const Value& value);
    void draw_members(const FieldType& type, const Value& object, const TypeOfMember& type_of);
    void draw_unknown_inherited(const std::string& label, const Value& fallback);
    bool draw_element(const FieldType& type, const Value& container, std::size_t index);
    void draw_many(std::size_t count, const std::function<bool(std::size_t)>& draw_one);

    // value_summaries.cpp: what stands beside the label of a container.
    void draw_summary(const FieldType& type, const Value& value, bool is_open, float width);
    void draw_in_line(const FieldType& type, const Value& value, float width);
    void draw_alternatives(const FieldType& type, const Value& value, float width);
    void draw_add_member(bool is_pressed);
    void append_to(const FieldType& type, const Value& container);
    /// Returns a blank of the kind that was chosen.
    static std::optional<Value> choose_kind();
    [[nodiscard]] static bool fits_in_line(const FieldType& type, const Value& value);
    [[nodiscard]] static FieldType alternative_of(const FieldType& type, const Value& value);

    // value_colours.cpp
    [[nodiscard]] static bool is_colour(const FieldType& type, const Value& value);
    void draw_colour(const FieldType& type, const Value& value);

    // value_fields.cpp: single values.
    void draw_field(const FieldType& type, const Value& value, float width);
    void draw_text(const FieldType& type, const Value& value, float width, const char* hint = "");
    void draw_number(const FieldType& type, const Value& value, float width, std::string_view prefix = {});
    /// Returns whether it was only clicked.
    bool drag_number(const FieldType& type, const Value& value, ImVec2 size);
    void draw_enum(const FieldType& type, const Value& value, float width);
    void draw_link(const Value& value, float width);
    /// Also makes the last item take a dropped entity.
    void draw_picker(const Value& value, bool wants_open = false);

    /// Changes what the path leads to, but for its last `up` steps.
    void change(std::string_view verb, ValueChange how, std::size_t up = 0, bool merges = false);
    [[nodiscard]] std::function<void(const ValueChange&, bool merges)> changer(std::string_view verb,
                                                                               std::size_t up) const;

    Session& session_;
    std::map<std::string, Reading> readings_;
    std::pair<std::uint64_t, Id> read_at_{0, no_id};
    /// For each long container, the heights of the rows that are more than a line.
    std::map<ImGuiID, std::map<std::size_t, float>> tall_rows_;

    std::shared_ptr<const Subject> subject_;
    ValuePath path_;
    int depth_ = 0;
    /// Within a key or a set, where a change may move the row, and so cannot go on as a drag.
    int in_keys_ = 0;
    /// Set by a summary that adds to its container, so that the user sees it.
    bool wants_unfolding_ = false;
    float field_left_ = 0;
    float right_ = 0;

    struct {
        ImGuiID id = 0;
        Value start;
        float pixels = 0;
        bool has_moved = false;
    } drag_;
    struct {
        std::array<float, 4> picked{};
        bool is_255 = false;
        bool has_changed = false;
    } colour_;
    EntityRows picker_;
    std::string popup_text_;
};

class ValueEditor::Descent {
public:
    Descent(ValueEditor& editor, PathStep step, bool is_key = false);
    Descent(const Descent&) = delete;
    Descent& operator=(const Descent&) = delete;
    ~Descent();

private:
    ValueEditor& editor_;
    int keys_;
};

} // namespace keepsake::detail::panels
