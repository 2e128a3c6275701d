#pragma once

#include "net/wire/wire_type.hpp"
#include "snapshot/row_check.hpp"

// Rows in few bytes. A whole row is written as the change from one that has only zeros.

namespace keepsake::detail {

/// Moves each stepped field to its nearest step, unless that lies outside the field's range.
void round_to_steps(const WireType& type, std::span<std::byte> row);

void write_whole_row(const WireType& type, ByteView row, ByteWriter& out);
/// A mask of the fields that differ, and then those.
void write_row_change(const WireType& type, ByteView before, ByteView after, ByteWriter& out);

/// These fail the reader if its bytes make no sense. What they write has yet to pass check_wire_row().
void read_whole_row(const WireType& type, ByteReader& in, ByteWriter& row);
void read_row_change(const WireType& type, ByteView before, ByteView mask, ByteReader& in, ByteWriter& row);

/// Holds a row from outside against its layout.
Result<void> check_wire_row(const WireType& type, ByteView row, const Limits& limits, Expansion& expansion);

} // namespace keepsake::detail
