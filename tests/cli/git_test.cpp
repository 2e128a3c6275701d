#include "cli/shell.hpp"

namespace keepsake::test::git_test {
namespace {

using testing::_;
using testing::AllOf;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::Not;

std::string cave(int hp, int mana, int gold = 1) {
    return R"({"entities":[{"id":7,"name":"Hero","components":[{"type":"Stats","data":{"hp":)" + std::to_string(hp) +
           R"(,"mana":)" + std::to_string(mana) + R"(,"gold":)" + std::to_string(gold) + "}}]}]}\n";
}

const std::string hp_twice = "entity 7 \"Hero\", Stats.hp: both changed it (base 1, ours 2, theirs 4)\n";

/// A new repository, apart from the user's configuration and from any repository around it.
class CliRepository : public Shell {
protected:
    void SetUp() override {
        if (run("git --version").status != 0) {
            GTEST_SKIP() << "git is not installed";
        }
        ASSERT_THAT(run("mkdir -p repository/levels"), succeeds());
        ASSERT_THAT(git("git init -q -b main && git config user.name Test && git config user.email t@example.invalid"),
                    succeeds());
    }

    [[nodiscard]] Outcome git(const std::string& line) const {
        return run("unset $(git rev-parse --local-env-vars) GIT_EXTERNAL_DIFF; export GIT_CONFIG_GLOBAL=/dev/null "
                   "GIT_CONFIG_NOSYSTEM=1 GIT_CEILING_DIRECTORIES=\"$PWD\"; cd repository && " +
                   line);
    }
    void must(const std::string& line) const {
        const Outcome outcome = git(line);
        EXPECT_EQ(outcome.status, 0) << line << "\n" << outcome.out << outcome.err;
    }

    void commit(const std::string& text) const {
        write("repository/" + level, text);
        must("git add . && git commit -qm edit");
    }

    /// Leaves us on main, and theirs on the branch `other`.
    void fork(const std::string& base, const std::string& ours, const std::string& theirs) const {
        must("keepsake git-setup");
        commit(base);
        must("git checkout -qb other");
        commit(theirs);
        must("git checkout -q main");
        commit(ours);
    }

    /// Each branch merges the other's last commit, and commits this text.
    void cross(const std::string& ours, const std::string& theirs) const {
        must("git tag first && { git merge -q --no-commit other; true; }");
        commit(ours);
        must("git checkout -q other && { git merge -q --no-commit first; true; }");
        commit(theirs);
        must("git checkout -q main");
    }

    void expect_level(const std::string& text) const {
        write("expected.json", text);
        EXPECT_THAT(git("keepsake diff ../expected.json levels/*.json"), FieldsAre(0, "", ""));
    }

    const std::string level = "levels/it's $(a) cave*.json";
};

TEST_F(CliRepository, SetUpKeepsOtherAttributesAndChangesNothingTheSecondTime) {
    write("repository/.gitattributes", "*.png binary");

    EXPECT_THAT(git("cd levels && keepsake git-setup"), succeeds());
    const std::string config = read("repository/.git/config");
    EXPECT_THAT(git("keepsake git-setup && keepsake git-setup '*.keep'"), succeeds());

    EXPECT_EQ(
        read("repository/.gitattributes"),
        "*.png binary\nlevels/**/*.json diff=keepsake merge=keepsake\n*.keep diff=keepsake merge=keepsake -text\n");
    EXPECT_EQ(read("repository/.git/config"), config);
}

TEST_F(CliRepository, SetUpInACloneTakesThePatternsThatAreThere) {
    write("repository/.gitattributes", "*.level\tdiff=keepsake merge=keepsake\r\n");

    EXPECT_THAT(git("keepsake git-setup"), succeeds());

    EXPECT_EQ(read("repository/.gitattributes"), "*.level\tdiff=keepsake merge=keepsake\r\n");
}

TEST_F(CliRepository, PatternsAndPathsStayText) {
    write("odd", "it's 100%A $(echo x)");
    must(R"sh(mkdir "../$(cat ../odd)" && ln -s "$(command -v keepsake)" "../$(cat ../odd)/k")sh");
    fork(cave(1, 1), cave(2, 1), cave(1, 3));

    EXPECT_THAT(git(R"sh(keepsake git-setup --program "../$(cat ../odd)/k" '#my "maps"/*.map')sh"), succeeds());

    EXPECT_THAT(git(R"(git check-attr merge '#my "maps"/a.map')"), FieldsAre(0, HasSubstr("merge: keepsake"), ""));
    must("git commit -qam patterns && git merge --no-edit other");
    expect_level(cave(2, 3));
    EXPECT_THAT(git("git diff HEAD~"), FieldsAre(0, HasSubstr("Stats.mana: 1 -> 3"), ""));
    EXPECT_THAT(git("git log -p"), FieldsAre(0, HasSubstr("\"mana\": 3"), ""));
}

TEST_F(CliRepository, SetUpRefusesWhatItCannotDo) {
    EXPECT_THAT(git("keepsake git-setup '*.map' '!old.map'"), exits_with(2, "negative"));
    EXPECT_THAT(git("keepsake git-setup 'a\nb'"), exits_with(2, "control code"));
    EXPECT_THAT(git("keepsake git-setup levels/"), exits_with(2, "no file"));
    EXPECT_THAT(git("k=$(command -v keepsake) && PATH=/nowhere \"$k\" git-setup"), exits_with(2, "cannot run git"));
    EXPECT_THAT(git("mkdir ../bare && cd ../bare && keepsake git-setup"), exits_with(2, "inside the repository"));
    EXPECT_THAT(git("git status --porcelain && cat .git/config"), FieldsAre(0, Not(HasSubstr("keepsake")), ""));
}

TEST_F(CliRepository, ACrissCrossMergeStopsWhereTheBranchesSettledAConflictDifferently) {
    fork(cave(1, 1), cave(2, 1), cave(4, 1));
    cross(cave(2, 1), cave(4, 1));

    EXPECT_THAT(git("git merge --no-edit other"), FieldsAre(1, HasSubstr(hp_twice), _));

    must("keepsake conflicts --theirs");
    expect_level(cave(4, 1));
}

TEST_F(CliRepository, ACrissCrossMergeStopsWhereAChangeMayHaveBeenTakenBack) {
    fork(cave(1, 1), cave(2, 3), cave(4, 1));
    cross(cave(2, 1), cave(2, 3, 5));

    EXPECT_THAT(git("git merge --no-edit other"), FieldsAre(1, HasSubstr("the common ancestors conflict"), _));
}

TEST_F(CliRepository, ACrissCrossMergeWithoutConflictsKeepsEveryEdit) {
    fork(cave(1, 1), cave(2, 1), cave(1, 3));
    cross(cave(1, 3), cave(2, 3, 5));

    must("git merge --no-edit other");

    expect_level(cave(1, 3, 5));
}

TEST_F(CliRepository, LogAndBlameSurviveAnInvalidRevision) {
    must("keepsake git-setup");
    commit(cave(1, 1));
    commit("{\"entities\": [ oops\n");
    must("keepsake convert ../village.json - --to packed | head -c 60 >cut.keep && : >empty.keep");
    commit(cave(2, 1));

    EXPECT_THAT(git("git log -p"),
                FieldsAre(0, AllOf(HasSubstr("oops"), HasSubstr("+not a valid save: "), HasSubstr("\"hp\": 1")), ""));
    EXPECT_THAT(git("git blame levels/*.json"), FieldsAre(0, HasSubstr("\"hp\": 2"), ""));
    EXPECT_THAT(git("git diff HEAD~"), FieldsAre(0, _, HasSubstr("error")));
}

TEST_F(CliRepository, TheDriverNamesTheFileAndTheSideThatIsInvalid) {
    fork(cave(1, 1), cave(2, 1), "{\"entities\": [ oops\n");
    EXPECT_THAT(git("git merge other"), FieldsAre(1, _, HasSubstr("error: " + level + " (theirs):1:")));
}

TEST_F(CliRepository, RemovingAnInheritedComponentConflictsWithOverridingIt) {
    const auto pond = [](const std::string& listed, const std::string& more) {
        return R"({"entities": [{"name": "Bob", "components": [{"type": "ks.Prefab", "data": {"name": "Tang", )"
               R"("overrides": {"__type": "Set", "value": [)" +
               listed + "]}}}" + more + "]}]}";
    };
    const auto paint = [](const std::string& red) { return R"(, {"type": "Paint", "data": {"r": )" + red + "}}"; };
    write("removed.json", pond(R"("-Paint")", ""));
    write("painted.json", pond("", paint("2")));
    for (const std::string& base : {pond("", ""), pond("", paint("1"))}) {
        write("base.json", base);
        for (const auto& [ours, theirs, cause] : {std::tuple{"removed.json", "painted.json", "we deleted it"},
                                                  std::tuple{"painted.json", "removed.json", "they deleted it"}}) {
            const Outcome merged = run(std::string{"keepsake merge -o out.json base.json "} + ours + " " + theirs);
            EXPECT_THAT(merged, FieldsAre(1, HasSubstr(std::string{R"("Bob", Paint: )"} + cause), ""));
            EXPECT_EQ(std::ranges::count(merged.out, '\n'), 1);
            EXPECT_THAT(run(std::string{"keepsake diff out.json "} + ours), FieldsAre(0, "", ""));
        }
    }
}

TEST_F(CliRepository, ConflictsAreListedAgainAndResolvedEitherWay) {
    write("repository/notes.txt", "a");
    fork(cave(1, 1), cave(2, 1, 5), cave(4, 3));
    must("echo b >notes.txt && git commit -qam b && git checkout -q other && echo c >notes.txt && git commit -qam c");
    ASSERT_EQ(git("git checkout -q main && git merge other").status, 1);

    EXPECT_THAT(git("keepsake conflicts"), FieldsAre(1, "conflict: " + level + ": " + hp_twice, ""));
    EXPECT_THAT(git("mkdir sub && cd sub && keepsake conflicts --theirs"),
                FieldsAre(0, "resolved: ../" + level + ": " + hp_twice, ""));
    expect_level(cave(4, 3, 5));
    EXPECT_THAT(git("keepsake conflicts --ours levels/*.json"), succeeds());
    expect_level(cave(2, 3, 5));
    EXPECT_THAT(git("git add levels && keepsake conflicts"), FieldsAre(0, "", ""));
    EXPECT_THAT(git("keepsake conflicts levels/other.json"), exits_with(2, "no unmerged file"));
}

TEST_F(CliRepository, AMergeKeepsOurTextAndTakesTheirComments) {
    const auto text = [](const std::string& hp, const std::string& speed, const std::string& their_line) {
        return "// The cave\n{\"entities\": [\n\t{\"name\": \"Hero\", \"components\": [\n"
               "\t\t{\"type\": \"Stats\", \"data\": {\"hp\": " +
               hp + ", \"armour\": 1.50}}, // tuned\n" + their_line +
               "\t\t{\"type\": \"Legs\", \"data\": {\"speed\": " + speed + "}}\n\t]}\n]}\n";
    };
    fork(text("1", "1", ""), text("2", "1", ""), text("1", "3", "\t\t// faster\n"));
    must("git merge other -m merge");
    EXPECT_EQ(git("cat levels/*.json").out, text("2", "3", "\t\t// faster\n"));
}

TEST_F(CliRepository, AFileThatIsNoLevelStopsTheMergeWithBothSides) {
    fork("[1]\n", "[2]\n", "[3]\n");
    const Outcome merge = git("git merge other");
    EXPECT_EQ(merge.status, 1);
    EXPECT_THAT(merge.err, testing::HasSubstr("merged by lines"));
    EXPECT_EQ(git("cat levels/*.json").out, "<<<<<<< ours\n[2]\n=======\n[3]\n>>>>>>> theirs\n");
}

TEST_F(CliRepository, ResolvingDoesNotOverwriteAnEditMadeSinceTheMerge) {
    fork(cave(1, 1), cave(2, 1), cave(4, 1));
    ASSERT_EQ(git("git merge other").status, 1);
    write("repository/" + level, cave(3, 1));

    EXPECT_THAT(git("keepsake conflicts --theirs"), exits_with(1, "edited after the merge"));
    EXPECT_EQ(read("repository/" + level), cave(3, 1));

    must("git checkout --merge levels && keepsake conflicts --theirs");
    expect_level(cave(4, 1));
}

TEST_F(CliRepository, AFileThatASideDeletedIsLeftToGit) {
    fork(cave(1, 1), cave(2, 1), cave(4, 1));
    ASSERT_EQ(git("git rm -rq levels && git commit -qm gone && git merge other").status, 1);

    EXPECT_THAT(git("keepsake conflicts --ours"), FieldsAre(1, HasSubstr("we deleted or renamed the file"), ""));
}

TEST_F(CliRepository, SealedLevelsMergeAndStaySealed) {
    write("the key", std::string(64, 'a'));
    const std::string keyed = "keepsake --key-file '../the key' ";
    if (git(keyed + "git-setup").err.find("libsodium") != std::string::npos) {
        GTEST_SKIP() << "there are no seals in this build";
    }
    EXPECT_THAT(git(keyed + "git-setup"), exits_with(2, "--seal"));
    must(keyed + "--seal encrypted git-setup");
    const auto commit_sealed = [&](const std::string& text) {
        write("plain.json", text);
        must(keyed + "--seal encrypted convert ../plain.json a.keep && git add . && git commit -qm edit");
    };
    commit_sealed(cave(1, 1));
    must("git checkout -qb other");
    commit_sealed(cave(4, 3));
    must("git checkout -q main");
    commit_sealed(cave(2, 1));

    EXPECT_THAT(git("git merge other"), FieldsAre(1, HasSubstr(hp_twice), _));
    EXPECT_THAT(git(keyed + "conflicts --theirs"), exits_with(2, "--seal"));
    must(keyed + "--seal encrypted conflicts --theirs && git commit -qam merged");

    EXPECT_THAT(git("git log -p"), FieldsAre(0, HasSubstr("\"mana\": 3"), ""));
    EXPECT_THAT(git(keyed + "convert a.keep -"), FieldsAre(0, HasSubstr("\"hp\": 4"), ""));
}

} // namespace

} // namespace keepsake::test::git_test
