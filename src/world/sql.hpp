#pragma once

#include <keepsake/bytes.hpp>
#include <keepsake/detail/function_ref.hpp>
#include <keepsake/result.hpp>

#include <cstdint>
#include <span>
#include <string>
#include <variant>

// All that a world needs of a database: transactions, and statements in the SQL that SQLite and PostgreSQL share.

namespace keepsake::detail {

/// For `$1`, `$2` and so on.
using SqlValue = std::variant<std::int64_t, std::string_view, ByteView>;

/// It lasts for one call. A null reads as empty, or as 0.
class SqlRow {
public:
    /// The column must be a BIGINT.
    [[nodiscard]] virtual std::int64_t number(int column) const = 0;
    [[nodiscard]] virtual ByteView bytes(int column) const = 0;

protected:
    ~SqlRow() = default;
};

struct SqlDialect {
    std::string_view bytes_type;
    /// The database's clock, in milliseconds.
    std::string_view now;
    /// Gives a row if there is a table `$1`.
    std::string_view find_table;
    /// Makes others who would create the tables wait. Empty if any writer does that.
    std::string_view lock_set_up;
    /// Whether other machines can reach it.
    bool is_shared = false;
};

enum class SqlAccess : std::uint8_t {
    /// All statements see one state.
    read,
    /// What it writes need not outlive a crash that this process does not.
    claim,
    /// Its commit is on disk.
    write,
};

/// For one thread at a time.
class SqlConnection {
public:
    using RowVisitor = FunctionRef<void(const SqlRow&)>;

    SqlConnection() = default;
    SqlConnection(const SqlConnection&) = delete;
    SqlConnection& operator=(const SqlConnection&) = delete;
    virtual ~SqlConnection() = default;

    /// For messages.
    [[nodiscard]] virtual const std::string& name() const noexcept = 0;
    [[nodiscard]] virtual const SqlDialect& dialect() const noexcept = 0;

    virtual Result<void> begin(SqlAccess access) = 0;
    virtual Result<void> run(const std::string& sql, std::span<const SqlValue> values, RowVisitor visit) = 0;
    /// After a failure it may have taken effect all the same.
    virtual Result<void> commit() = 0;
    /// Does nothing outside a transaction.
    virtual void roll_back() noexcept = 0;
};

/// After a failure it skips every statement, so callers check once. It rolls back unless it is committed.
class SqlTransaction {
public:
    SqlTransaction(SqlConnection& connection, SqlAccess access)
        : connection_{connection}, status_{connection.begin(access)} {}
    SqlTransaction(const SqlTransaction&) = delete;
    SqlTransaction& operator=(const SqlTransaction&) = delete;
    ~SqlTransaction() { connection_.roll_back(); }

    [[nodiscard]] const SqlDialect& dialect() const noexcept { return connection_.dialect(); }
    [[nodiscard]] bool failed() const noexcept { return !status_; }

    void each(const std::string& sql, std::initializer_list<SqlValue> values, SqlConnection::RowVisitor visit) {
        if (status_) {
            // A failure that `visit` has reported stays.
            if (const Result<void> done = connection_.run(sql, values, visit); !done) {
                fail(done.error());
            }
        }
    }
    void run(const std::string& sql, std::initializer_list<SqlValue> values = {}) {
        each(sql, values, [](const SqlRow&) {});
    }
    /// The first column of the last row, or `otherwise`.
    [[nodiscard]] std::int64_t number(const std::string& sql, std::initializer_list<SqlValue> values,
                                      std::int64_t otherwise) {
        each(sql, values, [&](const SqlRow& row) { otherwise = row.number(0); });
        return otherwise;
    }
    /// Only the first counts.
    void fail(const Error& error) {
        if (status_) {
            status_ = error;
        }
    }

    /// A failure's message is led by the database's name.
    Result<void> commit() {
        if (status_) {
            status_ = connection_.commit();
        }
        return status_ ? status_ : Error{status_.error().code, connection_.name() + ": " + status_.error().message};
    }

private:
    SqlConnection& connection_;
    Result<void> status_;
};

} // namespace keepsake::detail
