#pragma once

#include "snapshot/table.hpp"

#include <keepsake/detail/function_ref.hpp>
#include <keepsake/value.hpp>

#include <optional>

namespace keepsake::detail {

/// Reads each row as a value, lets `edit` change it, and writes it as a row of `type`. Nothing if a row does not fit.
[[nodiscard]] std::optional<Table> rewrite_rows(const Table& table, const TableTypePtr& type,
                                                FunctionRef<void(Value& row)> edit);

} // namespace keepsake::detail
