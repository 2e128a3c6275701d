#include "base/waiting_time.hpp"
#include "postgres/transaction.hpp"
#include "world/sql.hpp"

#include <keepsake/postgres.hpp>

#include <optional>
#include <vector>

namespace keepsake {
namespace detail {
namespace {

class PostgresRow final : public SqlRow {
public:
    PostgresRow(const Rows& rows, int row) noexcept : rows_{rows}, row_{row} {}

    [[nodiscard]] std::int64_t number(int column) const override { return rows_.number(row_, column); }
    [[nodiscard]] ByteView bytes(int column) const override { return rows_.bytes(row_, column); }

private:
    const Rows& rows_;
    int row_;
};

class PostgresConnection final : public SqlConnection {
public:
    PostgresConnection(ConnectionSettings settings, std::chrono::milliseconds timeout)
        : connection_{std::move(settings), timeout} {}

    Result<void> open() { return connection_.open(); }

    [[nodiscard]] const std::string& name() const noexcept override { return name_; }
    [[nodiscard]] const SqlDialect& dialect() const noexcept override {
        static constexpr SqlDialect postgres{
            .bytes_type = "BYTEA",
            .now = "CAST(extract(epoch FROM clock_timestamp()) * 1000 AS BIGINT)",
            .find_table = "SELECT 1 FROM pg_class WHERE relname = $1 AND pg_table_is_visible(oid)",
            .lock_set_up = "SELECT pg_advisory_xact_lock(hashtext('keepsake_world'))",
            .is_shared = true};
        return postgres;
    }

    /// A claim is synced too, since this process outlives a crash of the database.
    Result<void> begin(SqlAccess access) override {
        const Result<void> opened = open();
        return opened ? transaction_.emplace(connection_, access == SqlAccess::read).status() : opened;
    }

    Result<void> run(const std::string& sql, std::span<const SqlValue> values, RowVisitor visit) override {
        std::vector<Parameter> parameters;
        for (const SqlValue& value : values) {
            std::visit([&](const auto& content) { parameters.emplace_back(content); }, value);
        }
        const Result<Rows> rows = connection_.run(sql, parameters);
        if (!rows) {
            return rows.error();
        }
        for (int row = 0; row < rows->count(); ++row) {
            visit(PostgresRow{*rows, row});
        }
        return {};
    }

    Result<void> commit() override {
        Result<void> committed = transaction_ ? transaction_->commit() : Result<void>{};
        transaction_.reset();
        return committed;
    }

    void roll_back() noexcept override {
        if (transaction_) {
            connection_.close();
            transaction_.reset();
        }
    }

private:
    std::string name_ = "the world's database";
    Connection connection_;
    std::optional<Transaction> transaction_;
};

} // namespace
} // namespace detail

PostgresDatabase::PostgresDatabase(std::unique_ptr<detail::SqlConnection> connection) noexcept
    : WorldDatabase{std::move(connection)} {}

Result<PostgresDatabase> PostgresDatabase::open(std::string_view connection, const PostgresDatabaseOptions& options) {
    using namespace detail;
    const Result<void> valid = check_waiting_time("the timeout", options.timeout);
    Result<ConnectionSettings> settings = valid ? parse_connection_settings(connection) : valid.error();
    if (!settings) {
        return settings.error();
    }
    auto made = std::make_unique<PostgresConnection>(std::move(*settings), options.timeout);
    const Result<void> opened = made->open();
    return opened ? Result<PostgresDatabase>{PostgresDatabase{std::move(made)}} : opened.error();
}

} // namespace keepsake
