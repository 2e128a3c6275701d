#include "cli/shell.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

namespace keepsake::test::help_test {
namespace {

using testing::AllOf;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::Not;

using CliHelp = Shell;

TEST_F(CliHelp, HelpSaysWhatTheFlagSays) {
    for (const std::string command : {"", "set", "schema check"}) {
        EXPECT_THAT(run("keepsake help " + command), FieldsAre(0, run("keepsake " + command + " --help").out, ""));
    }
}

TEST_F(CliHelp, AMistypedCommandGetsTheNearestOne) {
    EXPECT_THAT(run("keepsake vlaidate village.json"), exits_with(2, R"(did you mean "validate"?)"));
    EXPECT_THAT(run("keepsake assign"), exits_with(2, R"(did you mean "assign-guids"?)"));
    EXPECT_THAT(run("keepsake schema chek a b"), exits_with(2, R"(did you mean "check"?)"));
    EXPECT_THAT(run("keepsake help INFO"), exits_with(2, R"(did you mean "info"?)"));
    EXPECT_THAT(run("keepsake bake"), FieldsAre(2, "", AllOf(HasSubstr("bake"), Not(HasSubstr("did you mean")))));
}

TEST_F(CliHelp, TheManPageHasEachCommandWithItsOptions) {
    EXPECT_THAT(run("keepsake help --man"),
                FieldsAre(0,
                          AllOf(testing::StartsWith(".TH KEEPSAKE 1"), HasSubstr(".SS keepsake schema check\n"),
                                HasSubstr(R"(\fBkeepsake convert\fR \fIIN\fR \fIOUT\fR [\fB\-\-to\fR \fIjson|)")),
                          ""));
}

TEST_F(CliHelp, BashCompletesCommandsOptionsAndChoices) {
    if (run("command -v bash").status != 0) {
        GTEST_SKIP() << "needs bash";
    }
    write("try", R"sh(eval "$(keepsake help --completion)"
        COMP_WORDS=(keepsake "$@"); COMP_CWORD=$#; _keepsake; echo "${COMPREPLY[*]}")sh");

    EXPECT_EQ(run("bash try val").out, "validate\n");
    EXPECT_EQ(run("bash try --key-file k schema ''").out, "check\n");
    EXPECT_EQ(run("bash try help con").out, "convert conflicts\n");
    EXPECT_EQ(run("bash try find info --w").out, "--with --where\n");
    EXPECT_EQ(run("bash try convert a b --to m").out, "msgpack\n");
    EXPECT_EQ(run("bash try info vil").out, "\n");
}

TEST_F(CliHelp, LongWorkShowsProgressOnATerminalAlone) {
    const std::string slow = "(sleep 2; cat village.json) | keepsake validate -";
    EXPECT_THAT(run(slow), succeeds());

    const int master = ::posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK);
    if (master < 0 || ::grantpt(master) != 0 || ::unlockpt(master) != 0) {
        GTEST_SKIP() << "needs a pseudo-terminal";
    }
    const std::string terminal = ::ptsname(master);
    const int keeps_it_open = ::open(terminal.c_str(), O_RDWR | O_NOCTTY);
    EXPECT_THAT(run("(sleep 4; cat village.json) | keepsake validate - 2>" + terminal),
                FieldsAre(0, "<stdin>: valid\n", ""));
    std::string shown(1024, '\0');
    shown.resize(static_cast<std::size_t>(std::max<ssize_t>(::read(master, shown.data(), shown.size()), 0)));
    ::close(keeps_it_open);
    ::close(master);

    EXPECT_THAT(shown, AllOf(testing::StartsWith("\rWorking on <stdin>... 1 s"), testing::EndsWith("   \r")));
}

} // namespace
} // namespace keepsake::test::help_test
