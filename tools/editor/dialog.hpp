#pragma once

#include <functional>
#include <string>
#include <vector>

namespace editor {

struct Choice {
    /// Alt with its first letter chooses it.
    std::string label;
    std::function<void()> action = {};
};

/// A question or a message. Enter takes the first choice, so that must lose nothing. Escape takes the last.
struct Dialog {
    std::string title;
    std::string text;
    std::vector<Choice> choices = {{"OK"}};
};

/// Starts a window in the middle that blocks the rest. If it returns true, call ImGui::EndPopup.
bool begin_modal(const std::string& title, float width);

/// A row of buttons at the right. Returns the one that was chosen in this frame, or null.
const Choice* draw_choices(const std::vector<Choice>& choices);

const Choice* draw_dialog(const Dialog& dialog);

/// A bar for work that is under way. True once it has closed, because the work is over or is cancelled.
bool draw_progress(const std::string& title, const char* stage, float fraction, bool is_over);

} // namespace editor
