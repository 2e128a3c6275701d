#pragma once

#include "format/packed/packed.hpp"
#include "snapshot/snapshot_data.hpp"

#include <keepsake/executor.hpp>
#include <keepsake/format.hpp>

namespace keepsake::detail {

/// Writes a snapshot that does not dangle, unless there are problems already. On failure `out` is empty.
Result<SaveReport> write_save(const SnapshotData& world, const EncodeOptions& options, Problems& problems, Bytes& out,
                              const Executor& executor = {}, Pixels pixels = Pixels::in_header);

Result<void> check_options(const EncodeOptions& options);

/// A Value as a whole JSON or MessagePack file.
void write_document(const Value& document, const EncodeOptions& options, ByteWriter& out);

} // namespace keepsake::detail
