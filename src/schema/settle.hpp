#pragma once

#include "schema/schema_state.hpp"

namespace keepsake::detail {

/// Adds to the descriptions what the game has left to the library, now that all are there: the members and values that
/// were found by name, the types that need no description, and which description the fields of each type go by.
void settle(SchemaState& schema);

} // namespace keepsake::detail
