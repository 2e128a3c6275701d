// The readers pass over text that repeats from one entity to the next. Whatever differs must still be seen.

#include "support/support.hpp"

#include <random>

namespace keepsake::test::repetition_test {
namespace {

using testing::SizeIs;

struct Size {
    float width = 1;
    float height = 1;
    bool operator==(const Size&) const = default;
};

struct Crate {
    Size size;
    int weight = 1;
    bool open = false;
    std::string label;
    bool operator==(const Crate&) const = default;
};

struct Crates {
    int count = 1;
};

Schema crate_schema() {
    Schema schema;
    schema.type<Size>("Size").field<&Size::width>("width").field<&Size::height>("height");
    schema.component<Crate>("Crate")
        .field<&Crate::size>("size")
        .field<&Crate::weight>("weight")
        .field<&Crate::open>("open")
        .field<&Crate::label>("label");
    schema.component<Crates>("Crates").field<&Crates::count>("count");
    return schema;
}

/// Entities 1 to 5, with `members` after each id, and `last_members` after the last.
std::string five_entities(const std::string& members, const std::string& last_members) {
    std::string json = R"({"entities":[)";
    for (const char id : {'1', '2', '3', '4'}) {
        json.append(R"({"id":)").append(1, id).append(members).append("},");
    }
    return json.append(R"({"id":5)").append(last_members).append("}]}");
}

std::string with_crates(const std::string& data) {
    return R"(,"components":[{"type":"Crates","version":1,"data":)" + data + "}]";
}

KEEPSAKE_EVERY_FORMAT(Repetition);

TEST_P(Repetition, RareDifferencesAreKept) {
    const Schema schema = crate_schema();
    Scene scene{schema};
    std::minstd_rand random;
    const auto rarely = [&] { return random() % 12 == 0; };
    Entity previous = scene.create();
    for (int i = 0; i < 300; ++i) {
        const Entity entity = scene.create(rarely() ? "named" : "");
        entity.set_tag(rarely() ? 10 : 0);
        entity.set_active(!rarely());
        if (!rarely()) {
            entity.add<Crate>(
                Crate{{rarely() ? 1.5F : 1, rarely() ? 1e20F : 1}, rarely() ? 10 : 1, rarely(), rarely() ? "x" : ""});
        }
        if (rarely()) {
            entity.add<Crates>(Crates{rarely() ? 11 : 1});
        }
        if (rarely()) {
            ASSERT_TRUE(entity.set_parent(previous));
        }
        previous = entity;
    }
    Scene loaded{schema};

    ASSERT_OK(loaded.load(save(scene), {.strict = true}));

    EXPECT_EQ(saved_json(loaded), saved_json(scene));
}

TEST(RepeatedText, NumberThatOnlyStartsTheSameIsRead) {
    const Schema schema = crate_schema();
    for (const char* ten : {"10", "1e1", "1.0e1"}) {
        Scene scene{schema};

        ASSERT_OK(scene.load(
            five_entities(with_crates(R"({"count":1})"), with_crates(R"({"count":)" + std::string{ten} + "}"))));

        EXPECT_EQ(scene.find(Id{4}).get<Crates>().count, 1);
        EXPECT_EQ(scene.find(Id{5}).get<Crates>().count, 10) << ten;
    }
}

TEST(RepeatedText, ErrorIsReportedForEachEntity) {
    const Schema schema = crate_schema();
    for (const std::string& members :
         {std::string{R"(,"tag":"x","children":[])"}, std::string{R"(,"tag":0,"tag":0)"},
          std::string{R"(,"children":7)"}, with_crates(R"({"count":"x"})"), with_crates(R"({"count":1},"data":{})"),
          std::string{R"(,"components":[{"type":"Crates","version":"x","data":{}}])"}}) {
        EXPECT_THAT(validate(five_entities(members, members), schema).errors, SizeIs(5)) << members;
    }
}

TEST(RepeatedText, UnknownKeyIsKeptForEachEntity) {
    const Schema schema = crate_schema();
    for (const std::string& members :
         {std::string{R"(,"note":1,"children":[])"}, with_crates(R"({"count":1},"note":1)"),
          std::string{R"(,"components":[{"type":"Crates","note":1,"version":1,"data":{"count":1}}])"}}) {
        Scene scene{schema};
        ASSERT_TRUE(scene.load(five_entities(members, members)));

        const std::string json = saved_json(scene);
        std::size_t notes = 0;
        for (std::size_t at = json.find("note"); at != std::string::npos; at = json.find("note", at + 1)) {
            ++notes;
        }
        EXPECT_EQ(notes, 5U) << members;
    }
}

TEST(RepeatedText, DocumentCutAnywhereIsRefused) {
    const Schema schema = crate_schema();
    const std::string members = with_crates(R"({"count":1})") + R"(,"children":[])";
    const std::string json = five_entities(members, members);
    for (const Bytes& whole :
         {converted(json, {.format = Format::json}), converted(json, {.format = Format::msgpack})}) {
        for (auto end = whole.begin(); end != whole.end(); ++end) {
            EXPECT_FALSE(validate(Bytes(whole.begin(), end), schema).ok()) << end - whole.begin();
        }
    }
}

} // namespace
} // namespace keepsake::test::repetition_test
