#include "cli/shell.hpp"

#include <filesystem>

namespace keepsake::test::changes_test {
namespace {

using testing::_;
using testing::AllOf;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

/// A level of one line, in which the Hero has these numbers.
std::string level(int hp, int mana) {
    return R"({"entities":[{"id":7,"name":"Hero","components":[{"type":"Stats","data":{"hp":)" + std::to_string(hp) +
           R"(,"mana":)" + std::to_string(mana) + "}}]}]}";
}

const std::string hp_conflict = "conflict: entity 7 \"Hero\", Stats.hp: both changed it (base 1, ours 2, theirs 4)\n";

class CliChanges : public Shell {
protected:
    CliChanges() {
        write("base.json", level(1, 1));
        write("ours.json", level(2, 1));
        write("theirs.json", level(1, 3));
        write("both.json", level(2, 3));
        write("rival.json", level(4, 3));
    }

    void copy(const std::filesystem::path& from, const std::string& name) const { write(name, read_text(from)); }
    void copy_data(const std::string& from, const std::string& name) const {
        copy(KEEPSAKE_TEST_DATA "/" + from, name);
    }

    void expect_same(const std::string& one, const std::string& other) const {
        EXPECT_THAT(run("keepsake diff " + one + " " + other), FieldsAre(0, "", _)) << one << " " << other;
    }

    void expect_same_as_its_conversions(const std::filesystem::path& file) const {
        SCOPED_TRACE(file);
        copy(file, "original");
        for (const std::string copy : {"copy.json", "copy.msgpack", "copy.keep"}) {
            ASSERT_EQ(run("keepsake convert original " + copy).status, 0);
            expect_same("original", copy);
        }
    }
};

TEST_F(CliChanges, DiffListsFieldsAndExitsWithOne) {
    EXPECT_THAT(run("keepsake convert both.json - --to packed | keepsake diff base.json -"),
                FieldsAre(1, "~ entity 7 \"Hero\", Stats.hp: 1 -> 2\n~ entity 7 \"Hero\", Stats.mana: 1 -> 3\n", ""));
}

TEST_F(CliChanges, AFileNeverDiffersFromItsConversion) {
    for (const char* name : {"format-1/world.keep", "format-1/world.json", "format-1/settings.keep",
                             "format-1/slot.keep", "generations/first.keep", "generations/second.keep",
                             "esengine/2.2.1/village.msgpack", "esengine/2.11.2/village.json"}) {
        expect_same_as_its_conversions(std::filesystem::path{KEEPSAKE_TEST_DATA} / name);
    }
}

TEST_F(CliChanges, ARealLevelNeverDiffersFromItsConversionAndSurvivesAMerge) {
    const std::filesystem::path levels{KEEPSAKE_SHARED_DIR "/levels"};
    if (!std::filesystem::is_directory(levels)) {
        GTEST_SKIP() << levels << " is not there";
    }
    for (const auto& entry : std::filesystem::directory_iterator{levels}) {
        if (entry.path().extension() == ".json") {
            expect_same_as_its_conversions(entry.path());
            const std::string merge = "keepsake merge base.json base.json copy.keep -o -";
            EXPECT_THAT(run(merge + " | keepsake diff - copy.json"), FieldsAre(0, "", _)) << entry;
            EXPECT_THAT(run(merge + " --to json"), FieldsAre(0, read("copy.json"), _)) << entry;
        }
    }
}

TEST_F(CliChanges, PatchAppliesWhatDiffWroteInEveryFormat) {
    copy_data("esengine/2.11.2/village-after.json", "after.json");
    for (const std::string delta : {"delta.json", "delta.msgpack", "delta.keep"}) {
        EXPECT_THAT(run("keepsake diff village.json after.json -o " + delta), FieldsAre(1, HasSubstr("entity"), ""));
        EXPECT_THAT(run("keepsake patch village.json " + delta + " -o out.keep"), succeeds());
        expect_same("after.json", "out.keep");
    }
}

TEST_F(CliChanges, ADeltaGoesThroughAPipe) {
    EXPECT_THAT(
        run("keepsake diff base.json both.json -o - | keepsake patch base.json - -o - | keepsake diff - both.json"),
        FieldsAre(0, "", ""));
}

TEST_F(CliChanges, PatchRefusesAnotherBaseAndWritesNothing) {
    ASSERT_EQ(run("keepsake diff base.json ours.json -o delta.json").status, 1);

    EXPECT_THAT(run("keepsake patch rival.json delta.json -o rival.json"), exits_with(1, "does not fit"));
    EXPECT_THAT(run("keepsake patch delta.json base.json -o rival.json"), exits_with(1, "found a delta"));
    EXPECT_EQ(read("rival.json"), level(4, 3));
}

TEST_F(CliChanges, MergeTakesAnyMixOfFormats) {
    ASSERT_THAT(run("keepsake convert ours.json ours.keep && keepsake convert theirs.json theirs.msgpack"), succeeds());

    EXPECT_THAT(run("keepsake merge base.json ours.keep - -o out.json <theirs.msgpack"), FieldsAre(0, "", ""));

    EXPECT_EQ(read("out.json"), run("keepsake convert both.json -").out);
}

TEST_F(CliChanges, AConflictIsListedAndOurSideIsWritten) {
    EXPECT_THAT(run("keepsake merge base.json ours.json rival.json -o out.json"), FieldsAre(1, hp_conflict, ""));
    expect_same("out.json", "both.json");
    EXPECT_THAT(run("keepsake merge base.json ours.json rival.json -o -"), FieldsAre(1, read("out.json"), hp_conflict));
}

TEST_F(CliChanges, MergingIntoOursKeepsHowItWasWritten) {
    write("ours.json", level(2, 1).insert(1, R"("sceneData":{"long":")" + std::string(5000, 'x') + "\"},"));
    write("both.json", level(2, 3).insert(1, R"("sceneData":{"long":")" + std::string(5000, 'x') + "\"},"));
    for (const std::string how : {"", "--compact", "--to msgpack", "--to packed", "--to packed --compress",
                                  "| sed 's/  /\\t/g'", "| sed 's/  /    /g; s/$/\\r/'"}) {
        ASSERT_THAT(run("keepsake convert ours.json - " + how + " >temporary"), succeeds());

        EXPECT_THAT(run("keepsake merge base.json temporary theirs.json -o ./temporary"), succeeds());

        EXPECT_TRUE(read("temporary") == run("keepsake convert both.json - " + how).out) << how;
    }
}

TEST_F(CliChanges, OnlyTheBaseOfAMergeMayBeEmpty) {
    write("empty", "");

    EXPECT_THAT(run("keepsake merge empty ours.json ours.json -o out.json"), succeeds());
    expect_same("out.json", "ours.json");
    EXPECT_THAT(run("keepsake merge base.json ours.json empty -o ours.json"), exits_with(1, "an empty file"));
    EXPECT_THAT(run("keepsake diff empty empty"), exits_with(1, "an empty file"));
    EXPECT_EQ(read("ours.json"), level(2, 1));
}

TEST_F(CliChanges, TheNullDeviceIsAFileThatDoesNotExist) {
    copy_data("format-1/settings.keep", "settings.keep");

    EXPECT_THAT(run("keepsake diff base.json /dev/null"), FieldsAre(1, "- entity 7 \"Hero\"\n", ""));
    EXPECT_THAT(run("keepsake diff /dev/null settings.keep"), FieldsAre(1, HasSubstr("percent: 25"), ""));
}

TEST_F(CliChanges, MistakesAndMissingFilesExitWithTwo) {
    EXPECT_THAT(run("keepsake diff - -"), exits_with(2, "standard input"));
    EXPECT_THAT(run("keepsake patch - - -o out"), exits_with(2, "standard input"));
    EXPECT_THAT(run("keepsake merge base.json - - -o out"), exits_with(2, "standard input"));
    EXPECT_THAT(run("keepsake diff base.json ours.json --to packed"), exits_with(2, "--output"));
    EXPECT_THAT(run("keepsake merge base.json ours.json theirs.json"), exits_with(2, "--output"));
    EXPECT_THAT(run("keepsake diff base.json missing"), exits_with(2, "missing"));
    EXPECT_THAT(run("keepsake diff base.json ours.json -o nowhere/delta"), exits_with(2, "nowhere"));
    EXPECT_THAT(run("keepsake merge base.json ours.json rival.json -o nowhere/out"), exits_with(2, "nowhere"));
}

TEST_F(CliChanges, ControlCodesAreEscaped) {
    const auto nasty = [](const std::string& number) {
        return R"({"entities":[{"id":1,"name":"\u001b[2J","components":[{"type":"\u001b","data":{"\u001b":"\u001b)" +
               number + "\"}}]}]}";
    };
    for (const std::string name : {"1", "2", "3"}) {
        write(name, nasty(name));
    }
    const auto is_harmless = FieldsAre(1, AllOf(HasSubstr("\\x1b[2J"), Not(HasSubstr("\x1b"))), "");

    EXPECT_THAT(run("keepsake diff 1 2"), is_harmless);
    EXPECT_THAT(run("keepsake merge 1 2 3 -o out"), is_harmless);
}

TEST_F(CliChanges, InfoValidateAndConvertTakeADelta) {
    ASSERT_EQ(run("keepsake diff base.json both.json -o delta.json").status, 1);
    ASSERT_THAT(run("keepsake convert delta.json delta.keep && keepsake convert delta.keep delta.msgpack"), succeeds());
    write("bad.json", R"({"entityChanges": 5})");

    for (const std::string delta : {"delta.json", "delta.keep", "delta.msgpack"}) {
        EXPECT_THAT(run("keepsake info " + delta),
                    FieldsAre(0, AllOf(StartsWith("Delta of:"), HasSubstr("1  components updated")), ""));
        EXPECT_THAT(run("keepsake info --json - <" + delta), FieldsAre(0, HasSubstr(R"("changeCount": 1)"), ""));
        EXPECT_THAT(run("keepsake validate " + delta), FieldsAre(0, delta + ": valid delta\n", ""));
        EXPECT_THAT(run("keepsake patch base.json " + delta + " -o - | keepsake diff - both.json"), succeeds());
    }
    EXPECT_THAT(run("keepsake validate bad.json"),
                FieldsAre(1, "bad.json: invalid delta, 1 error\n", HasSubstr("entityChanges")));
}

TEST_F(CliChanges, AnArchiveOrAReplayIsNamed) {
    copy_data("format-1/bake.keep", "archive");
    const Schema schema;
    Scene scene{schema};
    Timeline timeline{scene};
    ASSERT_OK(timeline.record(1));
    ASSERT_OK(timeline.save_file(folder / "replay"));

    for (const std::string kind : {"archive", "replay"}) {
        EXPECT_THAT(run("keepsake info - <" + kind), FieldsAre(0, HasSubstr(kind), ""));
        EXPECT_THAT(run("keepsake validate - <" + kind), FieldsAre(0, HasSubstr("intact " + kind), ""));
        EXPECT_THAT(run("keepsake convert - out <" + kind), exits_with(1, kind));
        EXPECT_THAT(run("head -c 30 " + kind + " | keepsake validate -"),
                    FieldsAre(1, HasSubstr("invalid"), HasSubstr("cut short")));
    }
}

#ifdef KEEPSAKE_HAS_SEAL
TEST_F(CliChanges, AKeyOpensAndSealsEveryFile) {
    write("key", std::string(64, 'a'));
    write("empty", "");
    const std::string opening = "keepsake --key-file key ";
    const std::string sealing = opening + "--seal encrypted ";
    ASSERT_THAT(run("for f in base ours theirs both; do " + sealing + "convert $f.json $f; done"), succeeds());

    EXPECT_THAT(run(sealing + "diff base theirs -o delta"), FieldsAre(1, HasSubstr("mana"), ""));
    EXPECT_THAT(run(sealing + "patch ours delta -o patched && " + opening + "diff patched both"), succeeds());
    EXPECT_THAT(run(sealing + "merge base ours theirs -o ours && " + opening + "diff ours both"), succeeds());
    EXPECT_THAT(run(opening + "merge empty ours ours -o -"), FieldsAre(0, HasSubstr("Hero"), ""));
    EXPECT_THAT(run(opening + "diff base ours.json"), exits_with(1, "ours.json"));
    EXPECT_THAT(run("keepsake diff base ours"), exits_with(1, "sealed"));
}

TEST_F(CliChanges, ASchemaOnStandardInputNeedsNoSeal) {
    write("key", std::string(64, 'a'));
    copy_data("format-1/schema.json", "schema.json");

    EXPECT_THAT(run("keepsake --key-file key schema check - schema.json <schema.json"), succeeds());
}
#endif

/// A repository that is set up by the first `sh` block of the manual, word for word.
class CliGit : public CliChanges {
protected:
    void SetUp() override {
        if (run("git --version").status != 0) {
            GTEST_SKIP() << "git is not installed";
        }
        const std::string page = read_text(KEEPSAKE_DOCS_DIR "/version-control.md");
        const std::size_t start = page.find('\n', page.find("```sh"));
        write("set-up", page.substr(start, page.find("```", start) - start));
        ASSERT_THAT(run("mkdir -p repository/levels"), succeeds());
        ASSERT_THAT(
            git("git init -q -b main && git config user.name Test && git config user.email test@example.invalid && "
                "sh -e ../set-up && git add . && git commit -qm set-up"),
            succeeds());
    }

    /// Runs in the repository, apart from the user's configuration and from any repository around it.
    [[nodiscard]] Outcome git(const std::string& line) const {
        return run("unset $(git rev-parse --local-env-vars) GIT_EXTERNAL_DIFF; export GIT_CONFIG_GLOBAL=/dev/null "
                   "GIT_CONFIG_NOSYSTEM=1; cd repository && " +
                   line);
    }

    void commit(const std::string& save) const {
        ASSERT_THAT(git("for f in json keep; do keepsake convert ../" + save +
                        " \"levels/the cave.$f\"; done && git add . && git commit -qm " + save),
                    succeeds());
    }

    [[nodiscard]] Outcome merge_branches(const std::string& ours, const std::string& theirs) const {
        EXPECT_THAT(git("git checkout -qb other"), succeeds());
        commit(theirs);
        EXPECT_THAT(git("git checkout -q main && mkdir -p levels"), succeeds());
        commit(ours);
        return git("git merge --no-edit other");
    }

    void expect_levels(const std::string& save) const {
        EXPECT_EQ(read("repository/levels/the cave.json"), run("keepsake convert " + save + " -").out);
        EXPECT_TRUE(read("repository/levels/the cave.keep") == run("keepsake convert " + save + " - --to packed").out);
    }
};

TEST_F(CliGit, MergesEditsOfNeighbouringFields) {
    commit("base.json");

    EXPECT_EQ(merge_branches("ours.json", "theirs.json").status, 0);

    expect_levels("both.json");
    EXPECT_THAT(git("git status --porcelain"), FieldsAre(0, "", ""));
}

TEST_F(CliGit, StopsAtAConflictWithValidFiles) {
    commit("base.json");

    EXPECT_THAT(merge_branches("ours.json", "rival.json"), FieldsAre(1, HasSubstr(hp_conflict), _));

    expect_levels("both.json");
    EXPECT_THAT(git("git status --porcelain"), FieldsAre(0, StartsWith("UU "), ""));
    EXPECT_THAT(git("git diff && git diff --cached"), succeeds());
}

TEST_F(CliGit, MergesAFileThatBothBranchesAdded) {
    write("a.json", R"({"entities":[{"id":1,"guid":"g"},{"id":2,"name":"A"}]})");
    write("b.json", R"({"entities":[{"id":1,"guid":"g"},{"id":2,"name":"B"}]})");
    write("ab.json", R"({"entities":[{"id":1,"guid":"g"},{"id":2,"name":"A"},{"id":3,"name":"B"}]})");

    EXPECT_EQ(merge_branches("a.json", "b.json").status, 0);

    EXPECT_EQ(read("repository/levels/the cave.json"), run("keepsake convert ab.json -").out);
    expect_same("ab.json", "repository/levels/*.keep");
}

TEST_F(CliGit, ShowsChangesByField) {
    commit("base.json");
    commit("ours.json");
    const std::string change = "~ entity 7 \"Hero\", Stats.hp: 1 -> 2\n";

    EXPECT_THAT(git("git diff HEAD~"),
                FieldsAre(0, "levels/the cave.json\n" + change + "levels/the cave.keep\n" + change, ""));
    EXPECT_THAT(git("git show --ext-diff HEAD~"), FieldsAre(0, HasSubstr("+ entity 7 \"Hero\""), ""));
    EXPECT_THAT(git("git log -p -1 -- '*.keep'"), FieldsAre(0, HasSubstr("+            \"hp\": 2"), ""));
}

} // namespace

} // namespace keepsake::test::changes_test
