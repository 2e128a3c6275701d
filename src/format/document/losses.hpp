#pragma once

#include "snapshot/snapshot_data.hpp"

namespace keepsake::detail {

/// Warns of whatever packed keeps and a scene document of this image would not.
void warn_of_document_losses(const Image& image, Problems& problems);

} // namespace keepsake::detail
