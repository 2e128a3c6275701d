#pragma once

#include "schema/schema_state.hpp"

namespace keepsake::detail {

/// Files hold the engine's links and ids apart from its components. Where such a member is listed as a field too, this
/// makes the field one that is read, and always written blank: a second copy could disagree with the first.
void blank_engine_fields(const SchemaState& schema, TypeDescription& type);

} // namespace keepsake::detail
