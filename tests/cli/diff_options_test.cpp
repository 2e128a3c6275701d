#include "cli/shell.hpp"

#include <algorithm>

namespace keepsake::test::diff_options_test {
namespace {

using testing::AllOf;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::Not;

class CliDiffOptions : public Shell {
protected:
    CliDiffOptions() {
        for (const std::string n : {"1", "2", "3"}) {
            std::string text = R"({"sceneData":{"sky":{"hour":#,"stars":true}},"entities":[{"id":7,"name":"Hero",
                "tag":#,"components":[{"type":"game.Body","data":{"at":{"x":#,"y":#}}},
                                      {"type":"Stats","data":{"hp":#,"hpMax":#}}]}]})";
            std::ranges::replace(text, '#', n[0]);
            write(n, text);
        }
    }

    const std::string all_but_stats = "keepsake diff --ignore tag --ignore game.Body --ignore sceneData.sky.hour ";
};

TEST_F(CliDiffOptions, IgnoreLeavesOutTypesAndFields) {
    EXPECT_THAT(run(all_but_stats + "--ignore Stats.hp 1 2"),
                FieldsAre(1, "~ entity 7 \"Hero\", Stats.hpMax: 1 -> 2\n", ""));
    EXPECT_THAT(run(all_but_stats + "1 2 --ignore Stats"), FieldsAre(0, "", ""));
    EXPECT_THAT(run("keepsake diff 1 2 --ignore game --ignore game.Body.at.x --ignore sceneData"),
                FieldsAre(1, AllOf(HasSubstr("at.y"), Not(HasSubstr("at.x")), Not(HasSubstr("sky"))), ""));
}

TEST_F(CliDiffOptions, AnEntityThatCameIsListedWithoutWhatIsIgnored) {
    EXPECT_THAT(run(all_but_stats + "--ignore Stats.hp --ignore sceneData /dev/null 1"),
                FieldsAre(1, "+ entity 7 \"Hero\"\n+ entity 7 \"Hero\", Stats: {hpMax: 1}\n", ""));
}

TEST_F(CliDiffOptions, JsonHasEachChangeWithItsValues) {
    EXPECT_THAT(run(all_but_stats + "--ignore Stats.hpMax --json 1 2 | tr -d ' \n'"),
                FieldsAre(0,
                          R"({"changes":[{"operation":"component_updated","entity":7,"name":"Hero","subject":"Stats",)"
                          R"("fields":[{"path":"hp","before":1,"after":2}]}]})",
                          ""));
    EXPECT_EQ(run("keepsake diff --json 1 2").status, 1);
    EXPECT_THAT(run("keepsake diff --json 1 1"), FieldsAre(0, HasSubstr(R"("changes": [])"), ""));
}

TEST_F(CliDiffOptions, OptionsThatContradictEachOtherAreRefused) {
    EXPECT_THAT(run("keepsake diff 1 2 --ignore Stats -o delta"), exits_with(2, "every change"));
    EXPECT_THAT(run("keepsake diff 1 2 --json -o -"), exits_with(2, "standard output"));
    EXPECT_THAT(run("keepsake diff 1 2 --ignore Stats."), exits_with(2, "a type or a field"));
    EXPECT_THAT(run("keepsake merge 1 2 3 -o out --ours --theirs"), exits_with(2, "--theirs"));
}

TEST_F(CliDiffOptions, NulIsAnAbsentSideUnlessAFileHasThatName) {
    EXPECT_THAT(run("keepsake diff 1 nul"), FieldsAre(1, HasSubstr("- entity 7"), ""));
    EXPECT_THAT(run("keepsake merge nul 1 1 -o out"), succeeds());
    EXPECT_THAT(run("cp 1 nul && keepsake diff 1 nul"), FieldsAre(0, "", ""));
}

TEST_F(CliDiffOptions, AMergeResolvesWithEitherSide) {
    const std::string line = "resolved: entity 7 \"Hero\", Stats.hp: both changed it (base 1, ours 2, theirs 3)\n";

    EXPECT_THAT(run("keepsake merge 1 2 3 -o a --ours"), FieldsAre(0, HasSubstr(line), ""));
    EXPECT_THAT(run("keepsake merge 1 2 3 -o b --theirs"), FieldsAre(0, HasSubstr(line), ""));

    EXPECT_THAT(run("keepsake diff a 2 && keepsake diff b 3"), FieldsAre(0, "", ""));
}

} // namespace

} // namespace keepsake::test::diff_options_test
