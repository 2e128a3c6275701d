#pragma once

#include "postgres/connection.hpp"

namespace keepsake::detail {

/// After a failure it skips every statement and gives no rows, so callers check once: with commit() or roll_back(), one
/// of which they must call. Its settings end with it, and nothing is left in the session.
class Transaction {
public:
    /// One that only reads sees one state throughout.
    explicit Transaction(Connection& connection, bool only_reads = false);

    [[nodiscard]] const Result<void>& status() const noexcept { return status_; }

    Rows run(const std::string& sql, std::initializer_list<Parameter> parameters = {});
    Result<void> commit();
    Result<void> roll_back();

private:
    Connection& connection_;
    Result<void> status_;
};

} // namespace keepsake::detail
