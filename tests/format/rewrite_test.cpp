#include "support/support.hpp"

#include <keepsake/lookup.hpp>
#include <keepsake/rewrite.hpp>

namespace keepsake::test::rewrite_test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

Bytes bytes_of(ByteView text) {
    return {text.begin(), text.end()};
}

Snapshot content_of(ByteView json) {
    Snapshot snapshot;
    EXPECT_OK(decode(json, snapshot));
    return snapshot;
}

struct Rewritten {
    std::string text;
    std::vector<Warning> warnings;
};

Rewritten rewritten(std::string_view original, const Snapshot& content) {
    Bytes out;
    const Result<SaveReport> report = rewrite_json(original, content, out, {.source = "level"});
    EXPECT_OK(report);
    EXPECT_TRUE(diff(content_of(out), content)->empty());
    return {std::string{ByteView{out}.text()}, report.value_or({}).warnings};
}

/// The original with the content of another document. Nothing may be lost on the way.
std::string with_content(std::string_view original, std::string_view json) {
    const Rewritten result = rewritten(original, content_of(json));
    EXPECT_THAT(result.warnings, IsEmpty());
    return result.text;
}

std::string with_value(std::string_view original, std::string_view path, const Value& value) {
    Snapshot content = content_of(original);
    EXPECT_OK(set_value(content, path, value));
    const Rewritten result = rewritten(original, content);
    EXPECT_THAT(result.warnings, IsEmpty());
    return result.text;
}

std::string replaced(std::string_view original, std::string_view from, std::string_view to) {
    std::string text{original};
    return text.replace(text.find(from), from.size(), to);
}

constexpr std::string_view cave = R"(// The first level.
{
	"entities": [
		// Starts at the door.
		{"components": [
			{"data": {"y": 2.50, "x": 1e2, /* metres */ "z": -0.0}, "type": "Position"},
			{"type": "Bag", "data": {"items": ["sw\u006frd", "a//b",], "gold": 5}}, // Plenty.
		], "name": "Hero"},

		{"name": "Bat"}
	],
	"name": "Cave"
}
)";

TEST(Rewrite, ChangesOnlyTheValueThatChanged) {
    EXPECT_EQ(rewritten(cave, content_of(cave)).text, cave);
    EXPECT_EQ(with_value(cave, "Hero/Position.x", 7), replaced(cave, "1e2", "7"));
    EXPECT_EQ(with_value(cave, "Hero/Bag.items[1]", "c"), replaced(cave, "a//b", "c"));
    EXPECT_EQ(with_value(cave, "Bat/active", false), replaced(cave, R"("Bat")", R"("Bat", "active": false)"));
}

TEST(Rewrite, KeepsTheEncodingAndTheLineEnds) {
    const std::string windows = "\xef\xbb\xbf{\r\n  \"entities\": [] // é\r\n}";
    EXPECT_EQ(with_value(windows, "data/a", 1),
              "\xef\xbb\xbf{\r\n  \"entities\": [], // é\r\n  \"sceneData\": {\r\n    \"a\": 1\r\n  }\r\n}");

    for (const bool big_endian : {false, true}) {
        const auto utf16 = [&](std::u16string_view text) {
            std::string bytes;
            for (const char16_t unit : text) {
                bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
                bytes += static_cast<char>(big_endian ? unit : unit >> 8);
            }
            return bytes;
        };
        EXPECT_EQ(with_value(utf16(u"\ufeff{\"entities\": [{\"name\": \"a\"}]} // 🐟"), "a/name", "勇"),
                  utf16(u"\ufeff{\"entities\": [{\"name\": \"勇\"}]} // 🐟"));
    }
}

TEST(Rewrite, WarnsOfEachCommentThatGoesWithItsPart) {
    const Snapshot bat_alone = content_of(R"({"name": "Cave", "entities": [{"id": 1, "name": "Bat"}]})");
    const Rewritten result = rewritten(cave, bat_alone);

    EXPECT_EQ(result.text, "// The first level.\n{\n\t\"entities\": [\n\t\t{\"id\": 1, \"name\": "
                           "\"Bat\"}\n\t],\n\t\"name\": \"Cave\"\n}\n");
    EXPECT_THAT(result.warnings, ElementsAre(problem(ErrorCode::not_saved, "level:4:3", "Starts at the door"),
                                             problem(ErrorCode::not_saved, "level:6:", "metres"),
                                             problem(ErrorCode::not_saved, "level:7:", "Plenty")));

    Bytes out = bytes_of(cave);
    EXPECT_THAT(rewrite_json(out, bat_alone, out, {.strict = true}), fails_with(ErrorCode::not_saved, "door"));
    EXPECT_EQ(ByteView{out}.text(), cave);
}

TEST(Rewrite, AMovedEntityTakesItsTextAlongAndIsIndentedAnew) {
    constexpr std::string_view before = R"({"entities": [
  // Shiny.
  {"name": "Pearl", "components": [
    {"type": "Worth", "data": {"gold": 1.0}}
  ]},
  {"name": "Clam"}
]})";
    EXPECT_EQ(with_content(before, R"({"entities": [{"id": 1, "name": "Clam", "children": [
        {"id": 0, "name": "Pearl", "components": [{"type": "Worth", "data": {"gold": 1}}]}]}]})"),
              R"({"entities": [
  {"id": 1, "name": "Clam", "children": [
    // Shiny.
    {"name": "Pearl", "components": [
      {"type": "Worth", "data": {"gold": 1.0}}
    ]}
  ]}
]})");
}

TEST(Rewrite, ElementsKeepTheirCommentsWhenOthersComeAndGo) {
    constexpr std::string_view list =
        "{\"type\": \"Waves\", \"data\": {\"sizes\": [\n 1, // a\n 2.0, // b\n 3 // c\n]}}";
    EXPECT_EQ(with_value(list, "data/sizes", Value::Array{0, 1, 2, 3, 4}),
              "{\"type\": \"Waves\", \"data\": {\"sizes\": [\n 0,\n 1, // a\n 2.0, // b\n 3, // c\n 4\n]}}");
    EXPECT_EQ(with_value(list, "data/sizes", Value::Array{3, 1, 2}),
              "{\"type\": \"Waves\", \"data\": {\"sizes\": [\n 3, // c\n 1, // a\n 2.0 // b\n]}}");
    EXPECT_EQ(with_value(list, "data/sizes", Value::Array{2, 2, 3}), replaced(list, " 1,", " 2,"));
}

TEST(Rewrite, ChildrenThatNameTheirParentStayAtTheTop) {
    constexpr std::string_view flat = R"({"entities": [{"id": 5}, {"id": 6, "parentId": 5, "tag": 1}]})";
    EXPECT_EQ(with_value(flat, "#6/tag", 2), replaced(flat, R"("tag": 1)", R"("tag": 2)"));
    EXPECT_EQ(with_content(flat, R"({"entities": [{"id": 5}, {"id": 6, "tag": 1}]})"),
              R"({"entities": [{"id": 5}, {"id": 6, "tag": 1}]})");
}

TEST(Rewrite, AVersionIsWrittenOnlyWhereTheRegistryDoesNotGiveIt) {
    constexpr std::string_view listed =
        R"({"entities": [{"components": [{"type": "A"}]}, {"components": [{"type": "B"}]}], "componentTypeRegistry": [{"typeName": "A", "version": 2}]})";
    EXPECT_EQ(with_content(listed, replaced(listed, R"("B")", R"("B", "version": 3)")),
              replaced(listed, R"("B")", R"("B", "version": 3)"));
}

TEST(Rewrite, AReferenceThatDanglesStaysUntilItWouldCatchAnEntity) {
    constexpr std::string_view lost = R"({"entities": [], "sceneData": {"to": {"__entityRef": {"id": 4}}, "n": 1}})";
    EXPECT_EQ(with_value(lost, "data/n", 2), replaced(lost, "1}", "2}"));
    EXPECT_EQ(with_content(lost, R"({"entities": [{"id": 4}], "sceneData": {"to": null, "n": 1}})"),
              "{\"entities\": [{\"id\": 4}], \"sceneData\": {\"to\": null, \"n\": 1}}");
}

TEST(Rewrite, WhatKeepsakeWroteStaysAsItWouldWriteIt) {
    for (const Encoding& encoding : {every_encoding[0], every_encoding[1]}) {
        const Bytes other = converted(R"({"entities": [{"children": [{"tag": 3}]}]})", encoding);
        EXPECT_EQ(with_content(ByteView{converted(cave, encoding)}.text(), ByteView{other}.text()),
                  ByteView{other}.text());
    }
}

TEST(Rewrite, FallsBackToAPlainDocumentAndSaysWhatIsLost) {
    const Rewritten broken = rewritten("{\"entities\": [ // mine\n", content_of(cave));
    EXPECT_EQ(broken.text, ByteView{converted(cave, every_encoding[1])}.text());
    EXPECT_THAT(broken.warnings, ElementsAre(problem(ErrorCode::not_saved, "level", "not a valid save"),
                                             problem(ErrorCode::not_saved, "level:1:16", "mine")));

    // The edit leaves the reference alone, and only reading it back shows that it now finds the new entity.
    const Rewritten caught = rewritten(R"({"entities": [], "sceneData": {"to": {"__entityRef": {"guid": "g"}}}})",
                                       content_of(R"({"entities": [{"guid": "g"}], "sceneData": {"to": null}})"));
    EXPECT_THAT(caught.warnings, ElementsAre(problem(ErrorCode::not_saved, "would not read as the new content")));
}

TEST(Rewrite, ADeepHierarchyIsWrittenAnewRatherThanOverflowTheStack) {
    std::string deep = R"({"entities": [)";
    for (int i = 0; i < 1000; ++i) {
        deep += R"({"children": [)";
    }
    for (int i = 0; i <= 1000; ++i) {
        deep += "]}";
    }
    Snapshot content = content_of(deep);
    ASSERT_OK(set_value(content, "#999/tag", 1));
    EXPECT_THAT(rewritten(deep, content).warnings, ElementsAre(problem(ErrorCode::not_saved, "levels deep")));
}

TEST(MergeComments, TheirNewCommentsJoinOursBesideTheSameParts) {
    const std::string theirs = replaced(replaced(replaced(cave, R"({"name": "Bat"})", "{\"name\": \"Bat\"} // Plenty."),
                                                 R"("gold")", R"(/* coins */ "gold")"),
                                        "\t\"name\": \"Cave\"", "\t// Shown in the menu.\n\t\"name\": \"Cave\"");
    Bytes merged = bytes_of(with_value(cave, "Hero/Position.x", 7));

    EXPECT_THAT(merge_comments(cave, theirs, merged), IsEmpty());
    EXPECT_EQ(ByteView{merged}.text(), replaced(theirs, "1e2", "7"));

    EXPECT_THAT(merge_comments(cave, theirs, merged), IsEmpty());
    EXPECT_EQ(ByteView{merged}.text(), replaced(theirs, "1e2", "7"));
}

TEST(MergeComments, OneThatWeRemovedStaysAwayAndOneWithoutAPlaceIsNamed) {
    const std::string theirs = replaced(cave, R"({"name": "Bat"})", R"(/* Bites. */ {"name": "Bat"})");
    const std::string ours = replaced(replaced(cave, R"({"name": "Bat"})", ""), "// Plenty.", "");
    for (const Bytes& before : {bytes_of(ours), converted(cave, every_encoding[3])}) {
        Bytes merged = before;
        EXPECT_THAT(merge_comments(cave, theirs, merged, "theirs"),
                    ElementsAre(problem(ErrorCode::not_saved, "theirs:10:3", "Bites")));
        EXPECT_EQ(merged, before);
    }
}

} // namespace
} // namespace keepsake::test::rewrite_test
