#pragma once

#include "delta/loose_rows.hpp"

namespace keepsake::detail {

/// What a delta expects of the world that it is applied to, be that a scene or a snapshot. Each check reports what is
/// amiss, as ErrorCode::wrong_base.
class Preconditions {
public:
    /// Unless `strict`, the delta is known to follow, and the receiver's own edits are no fault.
    Preconditions(const DeltaData& delta, bool strict, Problems& problems)
        : delta_{delta}, strict_{strict}, problems_{problems} {}

    void report_missing(Id entity) const;
    void report_added_again(Id entity) const;

    /// Whether the change can go ahead. `present` is asked only if the row is there, and may give one without a type.
    bool check_row(const RowChanges& changes, std::size_t row, bool is_there, FunctionRef<LooseRow()> present);
    /// `present` is null if the key is absent. References pass, as in RowMixer::agrees.
    void check_value(const Value* present, const ValueChange& change) const;

private:
    const DeltaData& delta_;
    bool strict_;
    Problems& problems_;
    RowMixer mixer_;
};

} // namespace keepsake::detail
