#pragma once

#include "format/decoded.hpp"
#include "format/schema_file/model.hpp"

namespace keepsake::detail {

/// Fits a save to the game's types as a load would, and reports what does not fit. It passes over the library's own.
void check_against(Decoded& decoded, const SchemaModel& schema, Problems& problems);

} // namespace keepsake::detail
