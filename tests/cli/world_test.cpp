#include "shell.hpp"

#include <keepsake/sqlite.hpp>

#ifdef KEEPSAKE_HAS_SQLITE

namespace keepsake::test::world_test {
namespace {

using testing::FieldsAre;
using testing::HasSubstr;

/// Each entity's name is that of its region, and the game is still running.
class CliWorld : public Shell {
protected:
    CliWorld() {
        store.load("cave").value();
        scene.create("cave");
        scene.create("peak\x1b[2J");
        store.commit().value();
        store.wait().value();
    }

    Schema schema;
    Scene scene{schema};
    WorldStore store = WorldStore::open(SqliteDatabase::open(folder / "world.db").value(), scene,
                                        {.region_of = [](Entity entity) { return std::string{entity.name()}; }})
                           .value();
};

TEST_F(CliWorld, ListsItsRegions) {
    const Outcome listed = run("keepsake regions world.db");
    EXPECT_THAT(listed.out, testing::AllOf(HasSubstr("0  cave  held by local\n"), HasSubstr("1  peak"),
                                           testing::Not(HasSubstr("\x1b"))));
    const Value json = from_json(run("keepsake regions world.db --json").out).value();
    EXPECT_EQ(json[0]["server"], "local");
    EXPECT_EQ(json[1]["arrivals"], 1);
    EXPECT_THAT(run("keepsake regions none.db"), exits_with(2, "none.db: there is no such file"));
}

TEST_F(CliWorld, IsExportedAndCopied) {
    ASSERT_THAT(run("keepsake copy-world world.db copy.db && keepsake export world.db -o all.keep"), succeeds());
    EXPECT_THAT(run("keepsake export copy.db -o - | keepsake diff all.keep -"), FieldsAre(0, "", ""));
    EXPECT_THAT(run("keepsake export copy.db cave -o - | keepsake get - cave/name"), FieldsAre(0, "\"cave\"\n", ""));
    EXPECT_THAT(run("keepsake export world.db pit -o pit.json"), exits_with(2, "no region \"pit\""));
    EXPECT_THAT(run("keepsake export world.db -o world.db"), exits_with(2, "would replace"));
    EXPECT_THAT(run("keepsake copy-world world.db copy.db").err, HasSubstr("holds a world already"));
}

} // namespace
} // namespace keepsake::test::world_test

#endif
