#include "support/support.hpp"

#include <cmath>
#include <unordered_map>

namespace keepsake::test::javascript_test {
namespace {

using testing::ElementsAre;

struct Sight {
    float range = 0;
    std::string label;
    int eyes = 2;
};
struct Heat {
    std::unordered_map<double, int> counts;
};

struct Game {
    Game() {
        schema.component<Sight>("Sight")
            .field<&Sight::range>("range")
            .field<&Sight::label>("label")
            .field<&Sight::eyes>("eyes");
        schema.component<Heat>("Heat").field<&Heat::counts>("counts");
        scene.emplace(schema);
    }
    Result<LoadReport> load(const std::string& data, bool strict = false) {
        return scene->load(R"({"entities":[{"name":"A","components":[{"type":"Sight","data":)" + data + "}]}]}",
                           {.strict = strict});
    }
    [[nodiscard]] const Sight& sight() const { return scene->find("A").get<Sight>(); }

    Schema schema;
    std::optional<Scene> scene;
};

TEST(JavaScript, NullInAFloatIsInfinityWithAWarning) {
    Game game;
    EXPECT_THAT(game.load(R"({"range":null})").value().warnings,
                ElementsAre(problem(ErrorCode::ambiguous, "Sight.range", "Infinity")));
    EXPECT_EQ(game.sight().range, std::numeric_limits<float>::infinity());

    EXPECT_FALSE(game.load(R"({"range":null})", true));
    EXPECT_THAT(game.load(R"({"eyes":null})"), fails_with(ErrorCode::type_mismatch, "Sight.eyes"));
    EXPECT_THAT(game.scene->find("A").write("Sight", Value::Object{{"range", Value{}}}),
                fails_with(ErrorCode::type_mismatch));
}

TEST(JavaScript, HalfAnEmojiIsAReplacementCharacterWithAWarning) {
    Game game;
    EXPECT_THAT(game.load(R"({"label":"hi \ud83d\u0021 \ude00"})").value().warnings,
                ElementsAre(problem(ErrorCode::ambiguous, "\\ud83d", "U+FFFD")));
    EXPECT_EQ(game.sight().label, "hi \xef\xbf\xbd! \xef\xbf\xbd");
    EXPECT_FALSE(game.load(R"({"label":"\ud83d"})", true));
}

KEEPSAKE_EVERY_FORMAT(OddKeys);

TEST_P(OddKeys, AMapWithSeveralNaNsLoads) {
    Game game;
    game.scene->create("A").add<Heat>().counts = {{std::nan(""), 1}, {std::nan(""), 2}, {0.5, 3}};
    ASSERT_OK(game.scene->load(save(*game.scene), {.strict = true}));
    EXPECT_EQ(game.scene->find("A").get<Heat>().counts.size(), 3U);
}

} // namespace
} // namespace keepsake::test::javascript_test
