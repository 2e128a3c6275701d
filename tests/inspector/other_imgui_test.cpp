#include "inspector/inspected.hpp"

// The linker sends the inspector's calls of ImGui::GetVersion here; see CMakeLists.txt.
#ifdef __linux__

namespace keepsake::test::other_imgui_test {

const char* linked_version = IMGUI_VERSION;

const char* get_version() __asm__("__wrap__ZN5ImGui10GetVersionEv");
const char* get_version() {
    return linked_version;
}

// There is no ImGui context, so any call of ImGui before the check would crash without the message.
TEST(InspectorDeathTest, TheFirstDrawWithAnotherImGuiNamesBothVersions) {
    const Schema schema;
    Scene scene{schema};
    Inspector inspector{scene};
    const char* message = "built with Dear ImGui " IMGUI_VERSION ", but the game has 1.50.*KEEPSAKE_IMGUI_TARGET";

    linked_version = "1.50";
    EXPECT_DEATH(inspector.draw(), message);
    EXPECT_DEATH(inspector.draw_entities(), message);
    linked_version = IMGUI_VERSION;
}

} // namespace keepsake::test::other_imgui_test

#endif
