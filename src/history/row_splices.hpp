#pragma once

#include "delta/compare.hpp"

namespace keepsake::detail {

// The large rows of a timeline's step that change little, as edits of rows of the tick before.

struct RowSplice {
    /// Both ticks have it.
    std::size_t position = 0;
    /// The row of the same entity in the tick before.
    std::size_t source = 0;
    Bytes edits;
};

/// By rising position. The pair must be aligned.
[[nodiscard]] std::vector<RowSplice> find_row_splices(const TablePair& pair);

void write_row_splices(std::span<const RowSplice> splices, ByteWriter& out);
/// Fails the reader unless they fit the table. No row is the source of two.
[[nodiscard]] std::vector<RowSplice> read_row_splices(const Table& table, ByteReader& in);

/// Does the splices that move nothing, and takes them off the list.
void splice_in_place(Table& table, std::vector<RowSplice>& splices);

} // namespace keepsake::detail
