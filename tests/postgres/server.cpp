#include "postgres/server.hpp"

#include <fcntl.h>
#include <grp.h>
#include <gtest/gtest.h>
#include <libpq-fe.h>
#include <pwd.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <stdexcept>
#include <thread>

extern char** environ; // NOLINT(readability-redundant-declaration): not every unistd.h has it.

namespace keepsake::test {
namespace {

std::string program(const char* name) {
    return std::filesystem::path{KEEPSAKE_POSTGRES_BIN} / name;
}

/// PGHOSTADDR or PGSERVICE would send libpq to another server.
void forget_libpq_variables() {
    std::vector<std::string> names;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        if (const std::string_view text = *entry; text.starts_with("PG")) {
            names.emplace_back(text.substr(0, text.find('=')));
        }
    }
    for (const std::string& name : names) {
        ::unsetenv(name.c_str());
    }
}

} // namespace

PostgresServer& PostgresServer::shared() {
    static PostgresServer server;
    return server;
}

PostgresServer::PostgresServer(const PostgresServer* primary) : user_{::geteuid()}, group_{::getegid()} {
    forget_libpq_variables();
    ::setenv("PGPASSFILE", (folder_ / "no-passwords").c_str(), 1);
    write_text(folder_ / "log", "");
    std::filesystem::permissions(folder_.path(), std::filesystem::perms::owner_all);
    if (user_ == 0) { // PostgreSQL refuses to run as root.
        const passwd* nobody = ::getpwnam("nobody");
        if (nobody == nullptr || ::chown(folder_.path().c_str(), nobody->pw_uid, nobody->pw_gid) != 0) {
            fail("cannot give the folder to the user nobody");
        }
        user_ = nobody->pw_uid;
        group_ = nobody->pw_gid;
    }
    int status = -1;
    if (primary != nullptr) {
        ::waitpid(spawn({program("pg_basebackup"), "--pgdata=data", "--dbname=" + primary->connection(),
                         "--write-recovery-conf", "--checkpoint=fast", "--no-sync"}),
                  &status, 0);
        status == 0 ? start() : fail("pg_basebackup failed");
        return;
    }
    ::waitpid(spawn({program("initdb"), "--pgdata=data", "--username=admin", "--auth=reject", "--encoding=UTF8",
                     "--locale=C", "--no-sync"}),
              &status, 0);
    if (status != 0) {
        fail("initdb failed");
    }
    write_text(folder_ / "data/pg_hba.conf",
               "local all admin trust\nlocal replication admin trust\nlocal all all scram-sha-256\n");
    // Without fsync, since the tests crash the server and not the machine.
    write_text(folder_ / "data/postgresql.conf", "listen_addresses = ''\n"
                                                 "fsync = off\n"
                                                 "client_min_messages = warning\n"
                                                 "autovacuum = off\n"
                                                 "shared_buffers = 16MB\n"
                                                 "dynamic_shared_memory_type = mmap\n"
                                                 "synchronous_commit = off\n"
                                                 "wal_writer_delay = 10s\n"
                                                 "default_transaction_isolation = serializable\n");
    start();
}

pid_t PostgresServer::spawn(std::vector<std::string> command) const {
    std::vector<char*> arguments(command.size() + 1);
    std::ranges::transform(command, arguments.begin(), [](std::string& word) { return word.data(); });
    const std::string log_path = folder_ / "log";
    const pid_t child = ::fork();
    if (child < 0) {
        fail("cannot fork");
    }
    if (child == 0) {
        const int log = ::open(log_path.c_str(), O_WRONLY | O_APPEND);
        const bool ready =
            ::dup2(log, STDOUT_FILENO) >= 0 && ::dup2(log, STDERR_FILENO) >= 0 &&
            ::chdir(folder_.path().c_str()) == 0 &&
            (user_ == ::geteuid() || (::setgroups(0, nullptr) == 0 && ::setgid(group_) == 0 && ::setuid(user_) == 0));
#ifdef __linux__
        ::prctl(PR_SET_PDEATHSIG, SIGQUIT); // A test that aborts leaves no server behind.
#endif
        if (ready) {
            ::execv(arguments[0], arguments.data());
        }
        ::_exit(127);
    }
    return child;
}

void PostgresServer::fail(const std::string& what) const {
    throw std::runtime_error{what + " in " + socket_folder() + "\n" + read_text(folder_ / "log")};
}

void PostgresServer::start() {
    pid_ = spawn({program("postgres"), "-D", "data", "-p", "5432", "-k", socket_folder()});
    while (PQping(connection().c_str()) != PQPING_OK) {
        if (::waitpid(pid_, nullptr, WNOHANG) != 0) {
            pid_ = 0;
            fail("the server did not start");
        }
        std::this_thread::sleep_for(std::chrono::milliseconds{10});
    }
}

void PostgresServer::crash() {
    if (pid_ != 0) {
        ::kill(pid_, SIGQUIT);
        ::waitpid(pid_, nullptr, 0);
        pid_ = 0;
    }
}

std::string PostgresServer::connection(const std::string& more) const {
    return "host='" + socket_folder() + "' port=5432 user=admin dbname=postgres " + more;
}

SqlSession::SqlSession(const std::string& more, const PostgresServer& server)
    : session_{PQconnectdb(server.connection(more).c_str()), PQfinish} {}

std::string SqlSession::run(const std::string& sql) {
    const std::unique_ptr<PGresult, void (*)(PGresult*)> result{PQexec(session_.get(), sql.c_str()), PQclear};
    EXPECT_STREQ(PQerrorMessage(session_.get()), "") << sql;
    return PQntuples(result.get()) != 0 ? PQgetvalue(result.get(), 0, 0) : "";
}

} // namespace keepsake::test
