#include "postgres/transaction.hpp"

#include "base/text.hpp"

namespace keepsake::detail {

Transaction::Transaction(Connection& connection, bool only_reads) : connection_{connection} {
    if (only_reads) {
        run("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
        return;
    }
    // Whatever the database's defaults are, a statement must see what the last holder of a lock wrote, and a commit
    // must be on disk. The timeouts free the locks of a client that has frozen or gone.
    run("BEGIN ISOLATION LEVEL READ COMMITTED");
    run(R"(SELECT set_config('lock_timeout', $1::text, true),
                  set_config('idle_in_transaction_session_timeout', $1::text, true),
                  CASE current_setting('synchronous_commit') WHEN 'off'
                  THEN set_config('synchronous_commit', 'on', true) END)",
        {std::int64_t{connection.timeout().count()}});
}

Rows Transaction::run(const std::string& sql, std::initializer_list<Parameter> parameters) {
    if (status_) {
        Result<Rows> rows = connection_.run(sql, parameters);
        if (rows) {
            return std::move(*rows);
        }
        status_ = rows.error();
    }
    return Rows{nullptr};
}

Result<void> Transaction::commit() {
    if (!status_) {
        return status_;
    }
    run("COMMIT");
    if (!status_) {
        return Error{ErrorCode::io, concat("the commit may or may not have taken effect: ", status_.error().message)};
    }
    return {};
}

Result<void> Transaction::roll_back() {
    run("ROLLBACK");
    return status_;
}

} // namespace keepsake::detail
