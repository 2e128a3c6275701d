#pragma once

#include "snapshot/table.hpp"

namespace keepsake::detail {

/// Calls `visit(key, content)` for each key of a shared object in a sound part of a row. `key` points at its 8 bytes.
/// `content` is the layout of the object where that follows the key, for a derived class its own; else null.
void for_each_shared_key(const Layout& layout, ByteReader& in, bool is_partial,
                         FunctionRef<void(const std::byte*, const Layout*)> visit);

/// Keys are random. This gives the table with them counted from 1 in each row, or nothing if it has none.
[[nodiscard]] std::optional<Table> with_counted_keys(const Table& table);

} // namespace keepsake::detail
