#pragma once

#include "delta/delta_data.hpp"
#include "format/decoded.hpp"

namespace keepsake::detail {

/// The content of a packed delta's frame.
void write_packed_delta(const DeltaData& delta, bool whole_components, ByteWriter& out);
Result<DeltaData> read_packed_delta(ByteView content, const Limits& limits);

/// ESEngine's incremental document. The writer stops early once the output is past the limit of input.
void write_delta_document(const DeltaData& delta, const DeltaEncodeOptions& options, ByteWriter& out);
/// `source` has the format, and gets its locator.
[[nodiscard]] DeltaData read_delta_document(ByteView input, Decoded& source, Problems& problems);

/// `source` has the format, and words the messages.
struct DecodedDelta {
    Decoded source;
    DeltaData delta;
};

/// Reads any format, and checks all that needs no base.
[[nodiscard]] DecodedDelta read_delta(ByteView input, Problems& problems);

} // namespace keepsake::detail
