#pragma once

#include "support/temp_folder.hpp"

#include <sys/types.h>

#include <memory>
#include <string>
#include <vector>

struct pg_conn; // NOLINT(readability-identifier-naming)

namespace keepsake::test {

/// A PostgreSQL of the tests' own, which listens only on a Unix socket in its temporary folder. Its defaults are the
/// worst for a storage: commits are not flushed, and transactions are serializable. It throws if it cannot start.
class PostgresServer {
public:
    /// The one that all cases share. It starts on first use, and ends with the program.
    static PostgresServer& shared();

    /// A server of a test's own; with `primary`, a standby of that one.
    explicit PostgresServer(const PostgresServer* primary = nullptr);
    PostgresServer(const PostgresServer&) = delete;
    PostgresServer& operator=(const PostgresServer&) = delete;
    ~PostgresServer() { crash(); }

    /// Returns once it takes connections. Call it on the main thread: the server ends with the thread that started it.
    void start();
    /// Ends it without a checkpoint, so that it loses what it has not flushed and must recover.
    void crash();

    [[nodiscard]] std::string socket_folder() const { return folder_.path().string(); }
    [[nodiscard]] pid_t pid() const noexcept { return pid_; }
    /// As `admin`, who needs no password. `more` may add settings or override them.
    [[nodiscard]] std::string connection(const std::string& more = "") const;

private:
    [[nodiscard]] pid_t spawn(std::vector<std::string> command) const;
    [[noreturn]] void fail(const std::string& what) const;

    TempFolder folder_;
    uid_t user_;
    gid_t group_;
    pid_t pid_ = 0;
};

/// A session that goes around the library.
class SqlSession {
public:
    explicit SqlSession(const std::string& more = "", const PostgresServer& server = PostgresServer::shared());

    /// The first value of the last statement, or "". A failure fails the test.
    std::string run(const std::string& sql);

private:
    std::unique_ptr<pg_conn, void (*)(pg_conn*)> session_;
};

} // namespace keepsake::test
