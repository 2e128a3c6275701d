#include "support/support.hpp"

#include <keepsake/cereal.hpp>

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/polymorphic.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/unordered_map.hpp>
#include <cereal/types/unordered_set.hpp>
#include <cereal/types/vector.hpp>
#include <entt/entity/snapshot.hpp>

#include <sstream>

namespace keepsake::test::cereal_test {
namespace {

using testing::ElementsAre;

enum class Rank : std::uint8_t { page, knight };

struct Weapon {
    virtual ~Weapon() = default;
    template <class Archive>
    void serialize(Archive& /*archive*/) {}
};

struct Bow : Weapon {
    std::int32_t arrows = 0;
    template <class Archive>
    void serialize(Archive& archive) {
        archive(CEREAL_NVP(arrows));
    }
};

class Squire {
public:
    Rank rank = Rank::page;
    std::map<std::string, entt::entity> friends;
    std::array<float, 2> place{};
    std::vector<std::int16_t> pairs;
    std::shared_ptr<Weapon> weapon;
    std::shared_ptr<Weapon> spare;
    std::int32_t age = 0;
    std::uint32_t loaded_version = 99;

private:
    friend class cereal::access;

    template <class Archive>
    void serialize(Archive& archive, std::uint32_t version) {
        archive(CEREAL_NVP(rank), CEREAL_NVP(friends), CEREAL_NVP(place), CEREAL_NVP(weapon), CEREAL_NVP(spare));
        if (version >= 2) {
            archive(CEREAL_NVP(age));
        }
        loaded_version = version;
        // As code for binary archives has it: a count, and two numbers for each.
        cereal::size_type count = pairs.size() / 2;
        archive(cereal::make_size_tag(count));
        pairs.resize(static_cast<std::size_t>(count) * 2);
        archive(cereal::binary_data(pairs.data(), pairs.size() * sizeof(std::int16_t)));
    }
};

struct Household {
    Squire squire;
};

} // namespace
} // namespace keepsake::test::cereal_test

CEREAL_CLASS_VERSION(keepsake::test::cereal_test::Squire, 2)
CEREAL_REGISTER_TYPE_WITH_NAME(keepsake::test::cereal_test::Bow, "Bow")
CEREAL_REGISTER_POLYMORPHIC_RELATION(keepsake::test::cereal_test::Weapon, keepsake::test::cereal_test::Bow)

namespace keepsake::test::cereal_test {
namespace {

const Schema& households() {
    static const Schema schema = [] {
        Schema types;
        types.component<Household>("Household").field<&Household::squire>("squire", by_cereal);
        return types;
    }();
    return schema;
}

KEEPSAKE_EVERY_FORMAT(Cereal);

TEST_P(Cereal, SavesAFieldByItsOwnFunctionAndRemapsItsEntities) {
    Scene from{households()};
    const Entity hero = from.create("Hero");
    Squire& squire = hero.add<Household>().squire;
    squire.rank = Rank::knight;
    squire.friends = {{"best", hero.handle()}, {"none", entt::null}};
    squire.place = {1.5F, 2};
    squire.pairs = {1, -2, 3, 4};
    squire.age = 19;
    const auto bow = std::make_shared<Bow>();
    bow->arrows = 12;
    squire.weapon = squire.spare = bow;

    Scene to{households()};
    to.create("First");
    ASSERT_OK(to.load(save(from, {.strict = true}), {.strategy = Strategy::merge, .strict = true}));
    const Entity copy = to.find("Hero").clone().value();
    const Squire& loaded = copy.get<Household>().squire;
    EXPECT_EQ(loaded.rank, Rank::knight);
    EXPECT_EQ(loaded.friends.at("best"), copy.handle());
    EXPECT_TRUE(loaded.friends.at("none") == entt::null);
    EXPECT_THAT(loaded.place, ElementsAre(1.5F, 2));
    EXPECT_THAT(loaded.pairs, ElementsAre(1, -2, 3, 4));
    EXPECT_EQ(loaded.age, 19);
    EXPECT_EQ(loaded.weapon, loaded.spare);
    EXPECT_EQ(static_cast<Bow&>(*loaded.weapon).arrows, 12);
}

TEST(CerealField, HasItsOwnVersionsAndSaysWhatItLacks) {
    Scene scene{households()};
    const Entity hero = scene.create("Hero");
    hero.add<Household>();
    Value fields = hero.read("Household").value();
    fields["squire"].erase("age");
    EXPECT_THAT(hero.write("Household", fields),
                fails_with(ErrorCode::rejected, "Household.squire", ".age", "no such member"));
    fields["squire"]["cereal_class_version"] = 1;
    ASSERT_OK(hero.write("Household", fields));
    EXPECT_EQ(hero.get<Household>().squire.loaded_version, 1U);
    fields["squire"]["value0"] = 1'000'000'000'000;
    EXPECT_THAT(hero.write("Household", fields), fails_with(ErrorCode::rejected, "count is larger"));
}

struct Larder {
    std::unordered_map<std::int32_t, std::shared_ptr<Weapon>> shelves;
    std::unordered_multiset<std::string> labels;
    template <class Archive>
    void serialize(Archive& archive) {
        archive(shelves, labels);
    }
};

TEST(CerealField, IsTheSameWhateverTheOrderOfItsHashTables) {
    Schema schema;
    schema.component<Larder>("Larder").whole(by_cereal);
    Scene scene{schema};
    Larder& larder = scene.create("Cook").add<Larder>();
    const auto bow = std::make_shared<Bow>();
    larder.shelves = {{1, bow}, {2, bow}, {3, nullptr}, {40, bow}};
    larder.labels = {"jam", "ham", "jam", "tea"};
    const Value before = scene.find("Cook").read("Larder").value();
    ASSERT_OK(scene.load(saved(scene)));
    const Entity cook = scene.find("Cook");
    EXPECT_EQ(cook.read("Larder").value(), before);
    EXPECT_EQ(cook.get<Larder>().shelves.at(1), cook.get<Larder>().shelves.at(40));
    EXPECT_EQ(cook.get<Larder>().labels.count("jam"), 2U);
}

struct Gold {
    std::int32_t coins = 0;
    template <class Archive>
    void serialize(Archive& archive) {
        archive(coins);
    }
};

class Importing : public testing::Test {
protected:
    Importing() {
        entt::registry old;
        old.emplace<Gold>(old.create(), 40);
        std::ostringstream out;
        cereal::BinaryOutputArchive archive{out};
        entt::snapshot{old}.get<entt::entity>(archive).get<Gold>(archive);
        write_file(file, "OLD1" + out.str()).value();
    }

    static Schema described() {
        Schema types;
        types.component<Gold>("Gold").field<&Gold::coins>("coins");
        return types;
    }
    static Result<void> read_old(ByteView bytes, Scene& empty) {
        if (!bytes.text().starts_with("OLD1")) {
            return reject("it is no save of this game");
        }
        std::istringstream in{std::string{bytes.text().substr(4)}};
        cereal::BinaryInputArchive archive{in};
        entt::snapshot_loader{empty.registry()}.get<entt::entity>(archive).get<Gold>(archive);
        return {};
    }
    [[nodiscard]] std::int32_t& coins() { return scene.registry().storage<Gold>().begin()->coins; }

    TempFolder folder;
    std::filesystem::path file = folder / "slot1.sav";
    Schema schema = described();
    Scene scene{schema};
    MemoryStorage storage;
    SaveSlots slots{storage, {.import_save = read_old}};
};

TEST_F(Importing, LoadsTheOldFormatAndKeepsItAsABackup) {
    EXPECT_TRUE(slots.import_file("one", file).value());
    EXPECT_FALSE(slots.import_file("two", folder / "none.sav").value());
    EXPECT_THAT(slots.list().value(), ElementsAre(testing::Field(&SlotInfo::imported, true)));
    scene.create("Gone");
    EXPECT_TRUE(slots.load("one", scene, {.strict = true}).value().slot.imported);
    EXPECT_EQ(scene.entity_count(), 1U);
    EXPECT_EQ(std::exchange(coins(), 50), 40);

    ASSERT_OK(slots.save("one", scene));
    EXPECT_FALSE(slots.import_file("one", file).value());
    EXPECT_FALSE(slots.load("one", scene).value().slot.imported);
    EXPECT_EQ(coins(), 50);

    const Revision newest = storage.read("one", 0, {}).value().revision;
    ASSERT_OK(storage.write("one", "garbage", {.backups = 2, .damaged = newest}));
    EXPECT_THAT(slots.load("one", scene).value().warnings, ElementsAre(problem(ErrorCode::damaged)));
    EXPECT_EQ(coins(), 40);
}

TEST_F(Importing, GetsOldJsonThatCouldPassForAScene) {
    const std::string old = R"({"entities": [], "gold": 7})";
    ASSERT_OK(write_file(file, old));
    SaveSlots of_json{storage, {.import_save = [&](ByteView bytes, Scene& empty) -> Result<void> {
                          EXPECT_EQ(bytes.text(), old);
                          empty.create().add<Gold>(7);
                          return {};
                      }}};
    EXPECT_TRUE(of_json.import_file("one", file).value());
    EXPECT_TRUE(of_json.info("one").value().imported);
    ASSERT_OK(of_json.load("one", scene));
    ASSERT_EQ(scene.entity_count(), 1U);
    EXPECT_EQ(coins(), 7);
}

TEST_F(Importing, ThatIsRefusedChangesNothing) {
    ASSERT_OK(storage.write("one", "something else", {}));
    scene.create("Stays");
    EXPECT_THAT(slots.load("one", scene), fails_with(ErrorCode::rejected, "one", "old format", "no save of this game"));
    EXPECT_TRUE(scene.find("Stays"));
}

TEST_F(Importing, WarnsOfWhatTheSchemaWouldLose) {
    ASSERT_OK(slots.import_file("one", file));
    const Schema bare;
    Scene forgetful{bare};
    EXPECT_THAT(slots.load("one", forgetful).value().warnings, ElementsAre(problem(ErrorCode::not_saved, "Gold")));
}

} // namespace
} // namespace keepsake::test::cereal_test
