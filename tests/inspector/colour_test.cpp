#include "inspector/inspected.hpp"

namespace keepsake::test::colour_test {

using namespace inspected;

class InspectorColour : public Inspected {
protected:
    /// Drags from the middle of the picker's square to beyond its white corner.
    Value pick_white(const char* colour) {
        const Entity lamp = scene.create("Lamp");
        EXPECT_OK(lamp.write("Paint", Value::Object{{"body", from_json(colour).value()}}));
        open(lamp);
        const ImVec2 red = screen.beside("body", "r");
        const ImVec2 swatch{red.x - 20, red.y};
        screen.click(swatch);
        screen.drag({swatch.x + 80, swatch.y + 80}, {swatch.x - 40, swatch.y - 40});
        return lamp.read("Paint")->take("body");
    }
};

TEST_F(InspectorColour, ADragInThePickerIsOneStepInWholeNumbers) {
    EXPECT_EQ(to_json(pick_white(R"({"r": 200, "g": 30, "b": 0})")), R"({"r":255,"g":255,"b":255})");
    EXPECT_EQ(history.size(), 1U);
}

TEST_F(InspectorColour, FractionsStayFractionsAndAlphaStaysAsItIs) {
    EXPECT_EQ(to_json(pick_white(R"({"r": 0.5, "g": 0.25, "b": 0, "a": 0.12345})")),
              R"({"r":1,"g":1,"b":1,"a":0.12345})");
}

} // namespace keepsake::test::colour_test
