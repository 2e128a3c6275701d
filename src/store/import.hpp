#pragma once

#include <keepsake/slots.hpp>

namespace keepsake::detail {

/// Whether no Keepsake has written these bytes, as far as they tell. A damaged document cannot be told from that.
[[nodiscard]] bool is_foreign(ByteView bytes, const Limits& limits);

/// An old save as a slot holds it. One that would read as a document of ours gets a mark in front, so that it does not.
[[nodiscard]] Bytes as_foreign(Bytes old_save, const Limits& limits);

/// Loads a file of the game's old format. It warns of the components that the import made and the schema lacks.
Result<LoadReport> load_imported(const SaveSlotsOptions& slots, ByteView bytes, Scene& scene,
                                 const LoadOptions& options);

} // namespace keepsake::detail
