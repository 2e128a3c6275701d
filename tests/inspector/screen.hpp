#pragma once

#include <imgui.h>

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace keepsake::test {

/// Dear ImGui without a display. It reads the text back from the triangles of each frame, so a test finds things as a
/// user does, and never by ImGui's ids.
class Screen {
public:
    static constexpr float width = 900;
    static constexpr float height = 800;

    /// `draw` is called in each frame. The first window that it begins fills the screen.
    explicit Screen(std::function<void()> draw);
    Screen(const Screen&) = delete;
    Screen& operator=(const Screen&) = delete;
    ~Screen();

    void frames(int count = 3);
    /// Draws frames until the text shows, for ten seconds of ImGui's time at most.
    [[nodiscard]] bool comes_to_show(std::string_view text);

    /// Each run of visible characters on one line, in the order of drawing.
    [[nodiscard]] std::vector<std::string> texts() const;
    [[nodiscard]] bool shows(std::string_view text) const;
    /// The middle of the first such text, or of a later one. The test fails if there is none.
    [[nodiscard]] ImVec2 at(std::string_view text, std::size_t skipped = 0) const;
    /// The same for the first text on the label's line that is right of it.
    [[nodiscard]] ImVec2 beside(std::string_view label, std::string_view text) const;
    [[nodiscard]] static int vertex_count();
    [[nodiscard]] static bool shows_texture(const void* texture);

    /// And draws that many frames.
    void move_to(ImVec2 place, int count = 2);
    void press(ImVec2 place, ImGuiMouseButton button = ImGuiMouseButton_Left);
    void release();
    void click(ImVec2 place, ImGuiMouseButton button = ImGuiMouseButton_Left);
    void click(std::string_view text) { click(at(text)); }
    /// Over several frames.
    void drag(ImVec2 from, ImVec2 to);
    void scroll(ImVec2 place, float notches_down);
    void type(const char* text);
    void key(ImGuiKey key);
    enum class Modifier { ctrl, shift };
    void hold(Modifier modifier, bool is_down);
    /// Clicks a field, types over what it holds, and presses Enter.
    void enter(ImVec2 field, const char* text);

private:
    struct Text {
        std::string letters;
        ImVec2 start;
        float end = 0;
    };

    void read_texts();
    [[nodiscard]] ImVec2 find(std::string_view text, const std::function<bool(ImVec2)>& suits) const;

    std::function<void()> draw_;
    ImGuiContext* context_;
    std::vector<Text> texts_;
};

} // namespace keepsake::test
