// The lists of a delta document are read entry by entry, and mean what they would as a whole.

#include "support/support.hpp"

namespace keepsake::test::long_list_test {
namespace {

using testing::HasSubstr;

std::string refusal(const std::string& document) {
    Delta delta;
    const Result<DecodeReport> read = decode(document, delta);
    return read ? "taken" : read.error().message;
}

std::string with_data(const std::string& data) {
    return R"({"componentChanges":[{"operation":"component_added","entityId":1,"componentType":"T",)"
           R"("componentData":{"type":"T","data":{"k":)" +
           data + "}}}]}";
}

TEST(DeltaList, BrokenSyntaxAtTheEndComesBeforeAWrongEntry) {
    EXPECT_THAT(refusal(R"({"entityChanges":[{"operation":"none","entityId":1},{"a":)"),
                HasSubstr("delta.entityChanges[1].a: expected a value"));
}

TEST(DeltaList, APathInADocumentThatIsReadWholeStartsWithItsKey) {
    EXPECT_THAT(refusal(R"({"entityChanges":[],"__type":"x","a":{"b":1,"b":2}})"), HasSubstr(": a: duplicate key"));
}

TEST(DeltaList, LastWordOnAPropertyCounts) {
    Delta delta;
    ASSERT_TRUE(decode(std::string{R"({"keepsake":{},"entityChanges":[
        {"operation":"entity_updated","entityId":2,"entityData":{"tag":5}},
        {"operation":"entity_updated","entityId":1,"entityData":{"tag":6}},
        {"operation":"entity_updated","entityId":2,"entityData":{"tag":7}}]})"},
                       delta));

    const std::vector<Change> changes = delta.changes();
    ASSERT_EQ(changes.size(), 2U);
    EXPECT_EQ(to_string(changes[1]), "~ entity 2, tag: 7");
}

TEST(DeltaList, KeyTwiceIsRefusedInAnySpelling) {
    for (const char* data :
         {R"({"a":1,"b":2,"a":3})", R"({"__type":"Set","value":[1,2,1]})", R"({"__type":"Set","value":[1.5,1,1.50]})",
          R"({"__type":"Map","value":[["a",1],["a",2]]})"}) {
        EXPECT_THAT(refusal(with_data(data)),
                    HasSubstr("delta.componentChanges[0].componentData.data.k: duplicate key"));
    }
}

TEST(DeltaList, ComponentDataHasTheWholeLimitOfNesting) {
    const auto nested = [](std::size_t depth) { return with_data(std::string(depth, '[') + std::string(depth, ']')); };

    EXPECT_EQ(refusal(nested(Limits{}.max_nesting)), "taken");
    EXPECT_THAT(refusal(nested(Limits{}.max_nesting + 1)), HasSubstr("max_nesting"));
}

} // namespace
} // namespace keepsake::test::long_list_test
