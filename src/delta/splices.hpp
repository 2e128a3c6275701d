#pragma once

#include "delta/held_fields.hpp"

namespace keepsake::detail {

// A delta changes each field as a whole. Splices are a layer over that: they are cut out of a finished delta, and
// resolved into whole fields again before it is applied.

/// Turns the small changes of large fields into splices, as far as `may` allows, and leaves the unchanged fields out of
/// large rows. The delta must have old values.
void make_splices(DeltaData& delta, FunctionRef<bool(const Splice&)> may);

/// Gives the row that has a splice's field; nothing leaves the splice as it is.
using FieldSource = FunctionRef<std::optional<HeldField>(const Splice&)>;

/// Turns splices into changes of whole fields, from their values on the `known` side. On failure the delta is
/// unchanged.
Result<void> resolve_splices(DeltaData& delta, DeltaSide known, FieldSource source);
/// The same from the world that the delta is for, which must have every field.
Result<void> resolve_all_splices(DeltaData& delta, FieldSource world);

/// For splices that do not fit what they are to change.
[[nodiscard]] Error splice_misfit(const Splice& splice);

} // namespace keepsake::detail
