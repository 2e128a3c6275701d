#include "base/file.hpp"
#include "base/source_name.hpp"
#include "base/text.hpp"
#include "base/unwind.hpp"
#include "base/waiting_time.hpp"
#include "world/sql.hpp"

#include <keepsake/sqlite.hpp>

#include <sqlite3.h>

#include <unordered_map>

namespace keepsake {
namespace detail {
namespace {

using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

class SqliteRow final : public SqlRow {
public:
    explicit SqliteRow(sqlite3_stmt* statement) noexcept : statement_{statement} {}

    [[nodiscard]] std::int64_t number(int column) const override { return sqlite3_column_int64(statement_, column); }
    [[nodiscard]] ByteView bytes(int column) const override {
        const void* first = sqlite3_column_blob(statement_, column);
        return {first, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
    }

private:
    sqlite3_stmt* statement_;
};

int bind(sqlite3_stmt* statement, int index, const SqlValue& value) {
    if (const auto* number = std::get_if<std::int64_t>(&value)) {
        return sqlite3_bind_int64(statement, index, *number);
    }
    // A null pointer would be SQL's null.
    if (const auto* text = std::get_if<std::string_view>(&value)) {
        return sqlite3_bind_text64(statement, index, text->empty() ? "" : text->data(), text->size(), nullptr,
                                   SQLITE_UTF8);
    }
    const ByteView bytes = std::get<ByteView>(value);
    return sqlite3_bind_blob64(statement, index, bytes.empty() ? "" : bytes.text().data(), bytes.size(), nullptr);
}

class SqliteConnection final : public SqlConnection {
public:
    explicit SqliteConnection(const std::filesystem::path& path) : name_{path_text(path)} {}

    Result<void> open(const std::filesystem::path& path, const SqliteDatabaseOptions& options) {
        // Absolute, so that no name has a meaning of its own, as `:memory:` has.
        std::error_code failed;
        const std::u8string file = std::filesystem::absolute(path, failed).u8string();
        if (file.empty() || (!options.create && !std::filesystem::exists(path, failed))) {
            return Error{ErrorCode::not_found, "there is no such file"};
        }
        sqlite3* opened = nullptr;
        const int status = sqlite3_open_v2(
            reinterpret_cast<const char*>(file.c_str()), &opened,
            SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (options.create ? SQLITE_OPEN_CREATE : 0), nullptr);
        database_.reset(opened);
        if (status != SQLITE_OK) {
            return failure();
        }
        sqlite3_busy_timeout(opened, static_cast<int>(options.timeout.count()));
        return execute("SELECT count(*) FROM sqlite_master");
    }

    [[nodiscard]] const std::string& name() const noexcept override { return name_; }
    [[nodiscard]] const SqlDialect& dialect() const noexcept override {
        static constexpr SqlDialect sqlite{.bytes_type = "BLOB",
                                           .now = "CAST((julianday('now') - 2440587.5) * 86400000 AS BIGINT)",
                                           .find_table = "SELECT 1 FROM sqlite_master WHERE name = $1",
                                           .lock_set_up = ""};
        return sqlite;
    }

    Result<void> begin(SqlAccess access) override {
        if (Result<void> set = access != SqlAccess::read ? sync_for(access) : Result<void>{}; !set) {
            return set;
        }
        return run_kept(access == SqlAccess::read ? "BEGIN" : "BEGIN IMMEDIATE");
    }

    Result<void> run(const std::string& sql, std::span<const SqlValue> values, RowVisitor visit) override {
        // One without values may have them in its text, and never come again.
        Statement once{nullptr, sqlite3_finalize};
        return step(values.empty() ? once : kept(sql), sql, values, visit);
    }

    Result<void> commit() override {
        Result<void> done = run_kept("COMMIT");
        // Now, for the game may be waiting for the next claim. If it fails, that tries again.
        if (done && syncs_for_ == SqlAccess::write) {
            static_cast<void>(sync_for(SqlAccess::claim));
        }
        return done;
    }

    void roll_back() noexcept override {
        if (sqlite3_get_autocommit(database_.get()) == 0) {
            sqlite3_exec(database_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
        }
    }

private:
    [[nodiscard]] Error failure() const {
        const int status = sqlite3_errcode(database_.get());
        return {status == SQLITE_NOTADB    ? ErrorCode::wrong_kind
                : status == SQLITE_CORRUPT ? ErrorCode::damaged
                : status == SQLITE_TOOBIG  ? ErrorCode::limit_exceeded
                                           : ErrorCode::io,
                sqlite3_errmsg(database_.get())};
    }

    Result<void> execute(const char* sql) {
        return sqlite3_exec(database_.get(), sql, nullptr, nullptr, nullptr) == SQLITE_OK ? Result<void>{} : failure();
    }

    Result<void> sync_for(SqlAccess access) {
        if (access == syncs_for_) {
            return {};
        }
        // Not before the first write, so that a look at a file leaves it as it is. Pages hold a good part of a region.
        Result<void> set = syncs_for_ == SqlAccess::read
                               ? execute("PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; PRAGMA fullfsync = ON")
                               : Result<void>{};
        set = set ? execute(access == SqlAccess::write ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL")
                  : set;
        syncs_for_ = set ? access : syncs_for_;
        return set;
    }

    Statement& kept(const std::string& sql) {
        return statements_.try_emplace(sql, nullptr, sqlite3_finalize).first->second;
    }
    Result<void> run_kept(const std::string& sql) {
        return step(kept(sql), sql, {}, [](const SqlRow&) {});
    }

    Result<void> step(Statement& statement, const std::string& sql, std::span<const SqlValue> values,
                      RowVisitor visit) {
        if (sqlite3_stmt* prepared = nullptr; !statement) {
            if (sqlite3_prepare_v2(database_.get(), sql.c_str(), -1, &prepared, nullptr) != SQLITE_OK) {
                return failure();
            }
            statement.reset(prepared);
        }
        const AtExit reset{[&] { sqlite3_reset(statement.get()); }};
        for (std::size_t i = 0; i < values.size(); ++i) {
            // SQLite numbers them in the order of the text.
            if (bind(statement.get(), sqlite3_bind_parameter_index(statement.get(), concat("$", i + 1).c_str()),
                     values[i]) != SQLITE_OK) {
                return failure();
            }
        }
        int status = sqlite3_step(statement.get());
        for (; status == SQLITE_ROW; status = sqlite3_step(statement.get())) {
            visit(SqliteRow{statement.get()});
        }
        return status == SQLITE_DONE ? Result<void>{} : failure();
    }

    std::string name_;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_{nullptr, sqlite3_close};
    std::unordered_map<std::string, Statement> statements_;
    SqlAccess syncs_for_ = SqlAccess::read;
};

} // namespace
} // namespace detail

SqliteDatabase::SqliteDatabase(std::unique_ptr<detail::SqlConnection> connection) noexcept
    : WorldDatabase{std::move(connection)} {}

Result<SqliteDatabase> SqliteDatabase::open(const std::filesystem::path& path, const SqliteDatabaseOptions& options) {
    using namespace detail;
    constexpr int first_with_returning = 3'035'000;
    if (sqlite3_libversion_number() < first_with_returning) {
        return Error{ErrorCode::invalid_argument,
                     concat("a world needs SQLite 3.35, and this is ", sqlite3_libversion())};
    }
    if (const Result<void> valid = check_waiting_time("the timeout", options.timeout, {}); !valid) {
        return valid.error();
    }
    auto connection = std::make_unique<SqliteConnection>(path);
    if (const Result<void> opened = connection->open(path, options); !opened) {
        return at_place(connection->name(), opened.error());
    }
    return SqliteDatabase{std::move(connection)};
}

} // namespace keepsake
