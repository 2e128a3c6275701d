#include "cli/shell.hpp"

namespace keepsake::test::salvage_test {
namespace {

using testing::FieldsAre;
using testing::HasSubstr;

class CliSalvage : public Shell {
protected:
    CliSalvage() {
        EXPECT_THAT(run("keepsake convert village.json save.keep"), succeeds());
        std::string bytes = read("save.keep");
        bytes[bytes.rfind("Hero")] ^= 1;
        write("save.keep", bytes);
    }
};

TEST_F(CliSalvage, WritesWhatIsIntactAndListsTheRest) {
    EXPECT_THAT(run("keepsake convert save.keep out.json"), exits_with(1, "checksum"));
    EXPECT_THAT(run("keepsake salvage save.keep -o rest.keep"),
                FieldsAre(0, HasSubstr(R"(save.keep: section "name" is lost)"), ""));
    EXPECT_EQ(inspect(read("rest.keep"))->entity_count, inspect(read("village.json"))->entity_count);
    EXPECT_THAT(run("keepsake salvage rest.keep -o again.json"), FieldsAre(0, "rest.keep: nothing is lost\n", ""));
}

TEST_F(CliSalvage, NeverWritesOverTheDamagedFile) {
    const std::string before = read("save.keep");
    EXPECT_THAT(run("keepsake salvage save.keep -o ./save.keep"), exits_with(2, "name another"));
    EXPECT_EQ(read("save.keep"), before);
}

} // namespace
} // namespace keepsake::test::salvage_test
