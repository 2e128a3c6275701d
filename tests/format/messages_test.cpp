#include "support/support.hpp"

namespace keepsake::test::messages_test {
namespace {

TEST(PlainDataMessages, AWrongHeadIsPlacedAtItsValue) {
    const auto refusal = [](std::string_view head) {
        Snapshot snapshot;
        return decode("{\"data\": {},\n" + std::string{head} + "}", snapshot, {.source = "settings"});
    };
    EXPECT_THAT(refusal(R"("version": "two", "type": "A")"),
                fails_with(ErrorCode::type_mismatch, "settings:2:12:", "two"));
    EXPECT_THAT(refusal(R"("type": "")"), fails_with(ErrorCode::type_mismatch, "settings:2:9:"));
    EXPECT_THAT(refusal(R"("types": {"B": -1}, "type": "A")"), fails_with(ErrorCode::type_mismatch, "settings:2:16:"));
}

TEST(SchemaFileMessages, AMissingKeyIsNotCalledNull) {
    EXPECT_THAT(SchemaFile::open(R"({"keepsakeSchema": 1, "scene": {}})").error().message,
                testing::AllOf(testing::HasSubstr(R"(the key "version" is missing)"),
                               testing::Not(testing::HasSubstr("null"))));
    EXPECT_THAT(SchemaFile::open(R"({"keepsakeSchema": 1, "scene": {"version": null}})"),
                fails_with(ErrorCode::malformed, "scene.version", "found null"));
}

} // namespace
} // namespace keepsake::test::messages_test
