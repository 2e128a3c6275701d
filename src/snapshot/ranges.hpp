#pragma once

#include "snapshot/table.hpp"

namespace keepsake::detail {

/// For a load: clamps or refuses each number outside its field's range. Partial rows have had that done.
void enforce_ranges(Table& table, Problems& problems);
/// For a save: warns of each, and leaves it as it is. False if a load would refuse one.
bool warn_of_ranges(Table& table, Problems& problems);

/// Where a number outside the range is clamped to. NaN goes to the minimum.
[[nodiscard]] const Value& nearest_bound(const Range& range, const Value& number);
[[nodiscard]] bool is_inside(const Range& range, Kind kind, ByteView number);
/// What a load says of a number outside the range: a warning if it clamps, else an error.
[[nodiscard]] Error range_problem(const Range& range, const Value& number);

} // namespace keepsake::detail
