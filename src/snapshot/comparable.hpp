#pragma once

#include "snapshot/snapshot_data.hpp"

#include <optional>

namespace keepsake::detail {

/// The image without the properties that say nothing: unset values, and the spelling of a guid that was replaced.
/// That is the image itself, or a copy in `storage`, which may hold the image already.
[[nodiscard]] const Image& without_idle_rows(const Image& image, std::optional<Image>& storage);

/// The image without what only packed can tell apart, so that it compares equal to its conversions: no dangling
/// references, no properties at their unset value, and the same nested versions for all rows of a table.
/// That is the image itself, or a copy in `storage`.
[[nodiscard]] const Image& made_comparable(const Image& image, std::optional<Image>& storage);

} // namespace keepsake::detail
