#pragma once

#include <imgui.h>

#include <string>
#include <string_view>

// Text from a scene never serves as an ImGui label or format, where `##` and `%` mean something. These draw it.

namespace keepsake::detail::panels {

inline constexpr ImU32 error_colour = IM_COL32(240, 104, 98, 255);
inline constexpr ImU32 warning_colour = IM_COL32(232, 178, 80, 255);
/// The multiplication sign, which ImGui's own font has.
inline constexpr const char* cross = "\xc3\x97";

class IdScope {
public:
    explicit IdScope(std::string_view name);
    explicit IdScope(std::size_t index) { ImGui::PushID(static_cast<int>(index)); }
    IdScope(const IdScope&) = delete;
    IdScope& operator=(const IdScope&) = delete;
    ~IdScope() { ImGui::PopID(); }
};

class DisabledScope {
public:
    explicit DisabledScope(bool disabled) { ImGui::BeginDisabled(disabled); }
    DisabledScope(const DisabledScope&) = delete;
    DisabledScope& operator=(const DisabledScope&) = delete;
    ~DisabledScope() { ImGui::EndDisabled(); }
};

[[nodiscard]] ImU32 plain_colour();
[[nodiscard]] ImU32 faint_colour();
[[nodiscard]] ImU32 accent_colour();
[[nodiscard]] float text_width(std::string_view text);

/// These three are no items. Text that is wider than `width` ends in dots.
void paint_text(ImVec2 at, float width, ImU32 colour, std::string_view text);
/// With a faint note at the right, if there is room.
void paint_with_note(ImVec2 at, float width, ImU32 colour, std::string_view text, std::string_view note);
/// In a square of the font's size.
void paint_arrow(ImVec2 at, bool is_open);

void wrapped_text(ImU32 colour, std::string_view text);
/// On a line of framed widgets.
void framed_text(ImU32 colour, std::string_view text, float width);
/// For the last item.
void tooltip(std::string_view text);

bool text_input(const char* label, const char* hint, std::string& text, ImGuiInputTextFlags flags = 0);
bool enabled_button(const char* label, bool enabled);
/// Flat until it is hovered.
bool square_button(const char* label, std::string_view tip);
/// A Selectable, with a faint note at its right.
bool choice(std::string_view text, bool is_selected, std::string_view note = {}, ImU32 colour = plain_colour());
bool begin_combo(std::string_view preview, float width);

/// A heading that folds what follows.
struct Section {
    bool is_open = false;
    bool wants_removal = false;
};
Section section(std::string_view title, std::string_view note = {}, bool can_remove = false);

/// For the field at the top of a popup, which comes next: gives it the keyboard, and returns its width.
float prepare_search_field();

/// Calls `draw` with each visible index, of rows of one height.
template <class Draw>
void visible_rows(std::size_t first, std::size_t end, float height, Draw draw) {
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(end - first), height);
    while (clipper.Step()) {
        for (int row = clipper.DisplayStart; row < clipper.DisplayEnd; ++row) {
            draw(first + static_cast<std::size_t>(row));
        }
    }
}

} // namespace keepsake::detail::panels
