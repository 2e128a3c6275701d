#include "support/support.hpp"
#include "system_fonts.hpp"
#include "view.hpp"
#include "window.hpp"

#include <imgui.h>

namespace keepsake::test::window_test {

class HeadlessWindow : public testing::Test {
protected:
    static void SetUpTestSuite() {
        // SDL would otherwise join the buses of the user's desktop.
        SDL_setenv("DBUS_SESSION_BUS_ADDRESS", "disabled:", 1);
        SDL_setenv("DBUS_SYSTEM_BUS_ADDRESS", "disabled:", 1);
    }

    /// The last of them.
    Thumbnail frames(int count, const std::function<void()>& draw) {
        Thumbnail picture;
        while (count-- > 0) {
            window->begin_frame();
            ImGui::SetNextWindowPos({0, 0});
            ImGui::SetNextWindowSize({240, 120});
            ImGui::Begin("test", nullptr, ImGuiWindowFlags_NoDecoration);
            draw();
            ImGui::End();
            window->end_frame([&] { picture = window->read_pixels(); });
        }
        return picture;
    }

    static void tap(SDL_Scancode key, const char* text = nullptr) {
        SDL_Event event{};
        event.key.keysym = {key, SDL_GetKeyFromScancode(key), 0, 0};
        event.type = SDL_KEYDOWN;
        SDL_PushEvent(&event);
        if (text != nullptr) {
            SDL_Event typed{};
            typed.type = SDL_TEXTINPUT;
            SDL_strlcpy(typed.text.text, text, sizeof typed.text.text);
            SDL_PushEvent(&typed);
        }
        event.type = SDL_KEYUP;
        SDL_PushEvent(&event);
    }

    const std::unique_ptr<gui::Window> window = gui::Window::open({"test", 240, 120, true}).value();
};

TEST_F(HeadlessWindow, KeysThatComeWithinOneFrameKeepTheirOrder) {
    std::array<char, 16> text{};
    std::vector<std::string> entered;
    const auto draw = [&] {
        if (ImGui::IsWindowAppearing()) {
            ImGui::SetKeyboardFocusHere();
        }
        if (ImGui::InputText("##text", text.data(), text.size(), ImGuiInputTextFlags_EnterReturnsTrue)) {
            entered.emplace_back(text.data());
        }
    };
    frames(4, draw);

    tap(SDL_SCANCODE_A, "a");
    tap(SDL_SCANCODE_A, "a");
    tap(SDL_SCANCODE_B, "b");
    tap(SDL_SCANCODE_BACKSPACE);
    tap(SDL_SCANCODE_C, "c");
    tap(SDL_SCANCODE_RETURN);
    tap(SDL_SCANCODE_D, "d");
    frames(24, draw);

    EXPECT_THAT(entered, testing::ElementsAre("aac"));
}

TEST_F(HeadlessWindow, ClicksThatComeWithinOneFrameAllCount) {
    int clicks = 0;
    const auto draw = [&] { clicks += ImGui::Button("Button", {200, 80}) ? 1 : 0; };
    frames(2, draw);

    for (const SDL_EventType type : {SDL_MOUSEBUTTONDOWN, SDL_MOUSEBUTTONUP, SDL_MOUSEBUTTONDOWN, SDL_MOUSEBUTTONUP}) {
        SDL_Event event{};
        event.type = type;
        event.button.button = SDL_BUTTON_LEFT;
        event.button.x = event.button.y = 50;
        SDL_PushEvent(&event);
    }
    frames(6, draw);

    EXPECT_EQ(clicks, 2);
}

TEST_F(HeadlessWindow, DrawsChineseAndAccentedNames) {
    if (!gui::find_system_font(U'勇', false) || !gui::find_system_font(U'Ł', false)) {
        GTEST_SKIP() << "the system has no font for them";
    }
    // The second is what stands for a missing character.
    std::set<Bytes> pictures;
    for (const char* name : {"", "\uFFFD", "勇", "者", "é", "Ł", "ź"}) {
        EXPECT_TRUE(pictures.insert(frames(3, [&] { ImGui::TextUnformatted(name); }).pixels).second) << name;
    }
    EXPECT_GE(ImGui::GetIO().Fonts->TexUvScale.y, 1.0F / 512) << "only what is drawn is loaded";
}

TEST_F(HeadlessWindow, TheViewDrawsEntitiesInOnePlaceOnce) {
    const Schema schema = Schema::verbatim();
    Scene scene{schema};
    ASSERT_OK(scene.create("Far").write("Position", Value::Object{{"x", 500}, {"y", 500}}));
    const Entity fish = scene.create("Fish");
    ASSERT_OK(fish.write("Position", Value::Object{{"x", 0}, {"y", 0}}));
    const auto vertices = [&] {
        const detail::InspectorHost host;
        editor::Map map{scene, host, std::nullopt};
        map.update();
        editor::View view;
        frames(2, [&] { view.draw(map, {}); });
        return ImGui::GetDrawData()->TotalVtxCount;
    };
    const int for_two = vertices();

    ASSERT_OK(fish.clone_many(2000));

    EXPECT_EQ(vertices(), for_two);
}

} // namespace keepsake::test::window_test
