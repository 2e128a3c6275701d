#pragma once

#include "postgres/connection_settings.hpp"

#include <keepsake/bytes.hpp>
#include <keepsake/result.hpp>

#include <libpq-fe.h>

#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace keepsake::detail {

/// The numbers are fixed in PostgreSQL's catalog.
enum class SqlType : Oid { bytea = 17, bigint = 20, text = 25 };

/// A value for `$1`, `$2` and so on. It does not own text or bytes.
class Parameter {
public:
    explicit Parameter(ByteView bytes) noexcept : type_{SqlType::bytea}, bytes_{bytes} {}
    Parameter(std::string_view text) noexcept : type_{SqlType::text}, bytes_{text} {}
    Parameter(std::int64_t number);

    [[nodiscard]] SqlType type() const noexcept { return type_; }
    /// In PostgreSQL's binary format.
    [[nodiscard]] ByteView bytes() const noexcept { return type_ == SqlType::bigint ? ByteView{number_} : bytes_; }

private:
    SqlType type_;
    ByteView bytes_;
    Bytes number_;
};

/// What a statement gave. A null reads as empty, or as 0.
class Rows {
public:
    explicit Rows(PGresult* result) noexcept : result_{result, PQclear} {}

    [[nodiscard]] int count() const noexcept { return PQntuples(result_.get()); }
    [[nodiscard]] ByteView bytes(int row, int column) const noexcept;
    [[nodiscard]] std::int64_t number(int row, int column) const noexcept;

private:
    std::unique_ptr<PGresult, void (*)(PGresult*)> result_;
};

/// A session with the server, which never prints and never waits past its timeout. For one thread at a time.
class Connection {
public:
    Connection(ConnectionSettings settings, std::chrono::milliseconds timeout) noexcept
        : settings_{std::move(settings)}, timeout_{timeout} {}

    [[nodiscard]] std::chrono::milliseconds timeout() const noexcept { return timeout_; }

    /// Connects, unless it is connected.
    Result<void> open();
    /// Any failure closes the connection. That rolls back a transaction, and lets the next open() find the new primary
    /// after a failover. It never reconnects by itself, so the rest of a transaction cannot run outside it.
    Result<Rows> run(const std::string& sql, std::span<const Parameter> parameters);
    Result<Rows> run(const std::string& sql, std::initializer_list<Parameter> parameters = {}) {
        return run(sql, std::span{parameters});
    }
    void close() noexcept { session_.reset(); }

private:
    [[nodiscard]] Error close_with(Error error);
    [[nodiscard]] Error no_answer() const;

    ConnectionSettings settings_;
    std::chrono::milliseconds timeout_;
    Session session_{nullptr, PQfinish};
};

} // namespace keepsake::detail
