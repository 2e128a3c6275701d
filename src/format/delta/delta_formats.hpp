#pragma once

#include "delta/delta_data.hpp"
#include "format/decoded.hpp"

namespace keepsake::detail {

/// The content of a packed delta's frame.
void write_packed_delta(const DeltaData& delta, bool whole_components, ByteWriter& out);
Result<DeltaData> read_packed_delta(ByteView content, const Limits& limits);

/// ESEngine's incremental document.
[[nodiscard]] Value delta_document(const DeltaData& delta);
[[nodiscard]] DeltaData read_delta_document(const Value& document, Problems& problems);

/// The levels of a document around a component's data.
inline constexpr std::size_t delta_wrapping = 5;

/// `source` has the format, and words the messages.
struct DecodedDelta {
    Decoded source;
    DeltaData delta;
};

/// Reads any format, and checks all that needs no base.
[[nodiscard]] DecodedDelta read_delta(ByteView input, Problems& problems);

} // namespace keepsake::detail
