#include "cli/shell.hpp"
#include "live/running_game.hpp"
#include "websocket/tls_proxy.hpp"

namespace keepsake::test::command_test {
namespace {

using testing::AllOf;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::Not;

class CliGame : public Shell {
protected:
    /// With `$G` as the game's address.
    [[nodiscard]] Outcome run_on(const RunningGame& game, const std::string& line) const {
        return run("G=" + game.address() + "; " + line);
    }

    RunningGame forest{RunningGame::open_to_tools()};
};

TEST_F(CliGame, EveryReadingCommandTakesAnAddress) {
    EXPECT_THAT(run_on(forest, "keepsake info $G"),
                FieldsAre(0, AllOf(HasSubstr("Forest"), HasSubstr("Scene version:   3"), HasSubstr("Stats")), ""));
    EXPECT_THAT(run_on(forest, "keepsake get $G Wolf/Stats.hp"), FieldsAre(0, "30\n", ""));
    EXPECT_THAT(run_on(forest, "keepsake find $G --where 'Stats.hp < 50'"), FieldsAre(0, "#1\tWolf\n", ""));
    EXPECT_THAT(run_on(forest, "keepsake validate $G --schema $G"), FieldsAre(0, forest.address() + ": valid\n", ""));
    ASSERT_THAT(run_on(forest, "keepsake convert $G before.json"), succeeds());

    forest.between_frames([](Scene& scene) { scene.find("Hero").get<Stats>().hp = 7; });
    EXPECT_THAT(run_on(forest, "keepsake diff before.json $G --ignore Stats.age"),
                FieldsAre(1, "~ entity 0 \"Hero\", Stats.hp: 100 -> 7\n", ""));
}

#ifdef KEEPSAKE_HAS_OPENSSL
TEST_F(CliGame, ItAttachesOverTlsIfItTrustsTheCertificate) {
    const TlsProxy proxy{forest.port()};
    const std::string line = "keepsake set " + proxy.url() + " Wolf/Stats.hp 12";
    EXPECT_THAT(run(line), exits_with(1, proxy.url() + ": cannot attach: the server's certificate is not accepted"));

    write("authority.pem", proxy.authority());
    EXPECT_THAT(run("SSL_CERT_FILE=authority.pem " + line), succeeds());
    EXPECT_EQ(forest.stats_of("Wolf").hp, 12);
}
#endif

TEST_F(CliGame, WhatItConvertsLoadsInTheGame) {
    ASSERT_THAT(run_on(forest, "keepsake convert $G now.keep"), succeeds());

    forest.between_frames([&](Scene& scene) {
        scene.find("Wolf").destroy();
        scene.registry().ctx().get<Weather>().rain = 5;
        ASSERT_OK(scene.load_file(folder / "now.keep", {.strict = true}));
        EXPECT_EQ(prefab_of(scene.find("Wolf")), "Wolf");
        EXPECT_EQ(scene.registry().ctx().get<Weather>().rain, 0);
    });
}

TEST_F(CliGame, SetChangesOneFieldAndReturnsOnceTheGameHasIt) {
    std::vector<std::string> offered;
    RunningGame game{{.replication = {.accept = [&](ClientId, const Delta& delta) {
                          for (const Change& change : delta.changes()) {
                              for (const FieldChange& field : change.fields) {
                                  offered.push_back(change.subject + "." + field.path);
                              }
                          }
                          return Result<void>{};
                      }}}};

    EXPECT_THAT(run_on(game, "keepsake set $G Wolf/Stats.hp 12"), FieldsAre(0, "", ""));

    EXPECT_EQ(game.stats_of("Wolf").hp, 12);
    EXPECT_THAT(offered, testing::ElementsAre("Stats.hp"));
}

TEST_F(CliGame, SetReachesResourcesReferencesKeysAndNames) {
    EXPECT_THAT(run_on(forest, R"(keepsake set $G data/Weather.rain 4 &&
                                  keepsake set $G Wolf/Stats.friendOf '{"__entityRef": {"id": 0}}' &&
                                  keepsake set $G Hero/ks.Placed.key '"knight"' &&
                                  keepsake set $G Hero/name '"Knight"' && keepsake assign-guids $G)"),
                FieldsAre(0, forest.address() + ": 2 guids assigned\n", ""));

    forest.between_frames([](Scene& scene) {
        const Entity knight = scene.find("Knight");
        ASSERT_EQ(knight.id(), Id{0});
        EXPECT_EQ(knight.get<Placed>().key, "knight");
        EXPECT_TRUE(knight.guid());
        EXPECT_EQ(scene.find("Wolf").get<Stats>().friend_of, knight.handle());
        EXPECT_EQ(scene.registry().ctx().get<Weather>().rain, 4);
    });
}

TEST_F(CliGame, SetTellsWhyTheGameRefuses) {
    const RunningGame closed;
    const RunningGame rude{
        {.replication = {.accept = [](ClientId, const Delta&) -> Result<void> { return reject("no\x1b[2J"); }}}};

    EXPECT_THAT(run_on(forest, "keepsake set $G Hero/Stats.hp 101"), exits_with(1, "Stats.hp"));
    EXPECT_THAT(run_on(closed, "keepsake set $G Hero/Stats.hp 1"), exits_with(1, "takes no changes"));
    EXPECT_THAT(run_on(rude, "keepsake set $G Hero/Stats.hp 1"),
                FieldsAre(1, "", AllOf(HasSubstr("refused: no"), Not(HasSubstr("\x1b")))));
    EXPECT_THAT(run_on(closed, "keepsake validate village.json --schema $G"), exits_with(2, "describe_types"));
    EXPECT_EQ(forest.stats_of("Hero").hp, 100);
}

TEST_F(CliGame, ATokenAdmitsAndIsNeverShown) {
    const RunningGame guarded{{.admit = [](const Applicant& applicant) -> Result<ClientView> {
        return applicant.token == "sesame" ? Result<ClientView>{ClientView{}} : reject("wrong word");
    }}};

    EXPECT_THAT(run_on(guarded, "keepsake validate \"$G?token=sesame\""),
                FieldsAre(0, guarded.address() + ": valid\n", ""));
    EXPECT_THAT(run_on(guarded, "keepsake info \"$G?token=barley\""),
                FieldsAre(1, "", AllOf(HasSubstr("wrong word"), Not(HasSubstr("barley")))));
}

TEST_F(CliGame, AGameThatDoesNotAnswerIsAnError) {
    forest.between_frames([&](Scene&) {
        EXPECT_THAT(run_on(forest, "keepsake info $G --timeout 1"),
                    exits_with(2, forest.address() + ": no game answers"));
    });
}

TEST_F(CliGame, AnAddressIsNoOutputAndMustBeOne) {
    EXPECT_THAT(run_on(forest, "keepsake convert village.json $G"), exits_with(2, "running game"));
    EXPECT_THAT(run("keepsake info ws://"), exits_with(2, "host:port"));
}

} // namespace
} // namespace keepsake::test::command_test
