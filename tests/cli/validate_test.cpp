#include "cli/shell.hpp"

namespace keepsake::test::validate_test {
namespace {

using testing::AllOf;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::StartsWith;

using CliValidate = Shell;

constexpr std::string_view two_errors = R"({"entities": [
    {"id": 1, "name": "Hero"},
    {"id": 1, "name": "Twin"},
    {"id": 2, "active": "yes"}
]})";

constexpr std::string_view dangling_reference =
    R"({"entities": [{"id": 1, "components": [{"type": "Follower", "data": {"target": {"__entityRef": {"id": 9}}}}]}]})";

TEST_F(CliValidate, GivesAVerdictOnEachFile) {
    ASSERT_THAT(run("keepsake convert village.json village.keep"), succeeds());

    EXPECT_THAT(run("keepsake validate village.json village.keep"),
                FieldsAre(0, "village.json: valid\nvillage.keep: valid\n", ""));
}

TEST_F(CliValidate, ListsEveryProblemOfEveryFileWithItsPlace) {
    write("a.json", two_errors);
    write("b.json", "{\"entities\": [\n}");

    EXPECT_THAT(run("keepsake validate a.json b.json village.json"),
                FieldsAre(1, "a.json: invalid, 2 errors\nb.json: invalid, 1 error\nvillage.json: valid\n",
                          AllOf(HasSubstr("error: a.json:3:"), HasSubstr("error: a.json:4:"),
                                HasSubstr("error: b.json:2:1:"))));
}

TEST_F(CliValidate, AWarningFailsOnlyWhenStrict) {
    write("a.json", dangling_reference);

    EXPECT_THAT(run("keepsake validate a.json"),
                FieldsAre(0, "a.json: valid, 1 warning\n", StartsWith("warning: a.json")));
    EXPECT_THAT(run("keepsake validate --strict a.json"),
                FieldsAre(1, "a.json: invalid, 1 error\n", StartsWith("error: a.json")));
}

TEST_F(CliValidate, AMissingFileOutranksAnInvalidOneAndHidesNone) {
    write("a.json", two_errors);

    EXPECT_THAT(run("keepsake validate missing.json a.json"),
                FieldsAre(2, "a.json: invalid, 2 errors\n", HasSubstr("missing.json")));
}

TEST_F(CliValidate, FindsDamagePastAPackedHeader) {
    std::string packed = run("keepsake convert village.json - --to packed").out;
    ASSERT_FALSE(packed.empty());
    packed.back() ^= 1;
    write("damaged.keep", packed);

    EXPECT_THAT(run("keepsake info damaged.keep"), succeeds());
    EXPECT_THAT(run("keepsake validate damaged.keep"), FieldsAre(1, HasSubstr("invalid"), HasSubstr("checksum")));
}

TEST_F(CliValidate, ChecksTheLibrarysTypesAndWithALibraryThePrefabs) {
    write("key.json", R"({"entities": [{"components": [{"type": "ks.Placed", "data": {"key": 7}}]}]})");
    write("reef.json", R"({"entities": [{"components": [{"type": "ks.Prefab", "data": {"name": "Tang"}}]}]})");
    write("cod.json", R"({"entities": [{"name": "Cod"}]})");
    write("tang.json", R"({"entities": [{"name": "Tang"}]})");

    EXPECT_THAT(run("keepsake validate key.json reef.json"),
                FieldsAre(1, "key.json: invalid, 1 error\nreef.json: valid\n", HasSubstr("ks.Placed.key")));
    EXPECT_THAT(run("keepsake validate --prefabs cod.json reef.json"),
                FieldsAre(1, "reef.json: invalid, 1 error\n", HasSubstr("no prefab \"Tang\"")));
    EXPECT_THAT(run("keepsake validate --prefabs cod.json --prefabs tang.json reef.json"), succeeds());
    EXPECT_THAT(run("keepsake validate --prefabs missing reef.json"), exits_with(2, "missing"));
}

TEST_F(CliValidate, ReadsAPipe) {
    write("a.json", two_errors);

    EXPECT_THAT(run("cat a.json | keepsake validate -"),
                FieldsAre(1, "<stdin>: invalid, 2 errors\n", HasSubstr("<stdin>:3:")));
}

} // namespace
} // namespace keepsake::test::validate_test
