#include "support/support.hpp"

namespace keepsake::test::guid_clash_test {
namespace {

KEEPSAKE_EVERY_FORMAT(GuidClash);

TEST_P(GuidClash, ALevelEntityThatStaysGivesUpAGuidThatTheSaveBrings) {
    const Schema schema;
    const Guid guid = Guid::from_text("well");
    Scene played{schema};
    played.create("Bucket").set_guid(guid);
    Scene patched{schema};
    const Entity well = patched.create("Well");
    well.add<Placed>("well");
    well.set_guid(guid);

    const Result<LoadReport> loaded = patched.load(save(played));
    ASSERT_OK(loaded);
    EXPECT_THAT(loaded->warnings, testing::ElementsAre(problem(ErrorCode::duplicate, "Bucket", "Well")));
    EXPECT_EQ(patched.find(guid).name(), "Bucket");
    EXPECT_FALSE(well.guid());
    EXPECT_OK(Scene{schema}.load(save(patched)));
}

} // namespace
} // namespace keepsake::test::guid_clash_test
