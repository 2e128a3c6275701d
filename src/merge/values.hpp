#pragma once

#include "merge/conflicts.hpp"

#include <set>

namespace keepsake::detail {

using IdTest = FunctionRef<bool(Id)>;

/// Calls `visit` with the innermost fields in which two values differ. Either may be null, for absent.
/// `key` is that of the map's or set's entry that they are, if they are one.
using DifferenceVisitor = FunctionRef<void(const Spot&, const Value* before, const Value* after, const Value* key)>;
void for_each_difference(const Spot& spot, const Value* before, const Value* after, DifferenceVisitor visit);

/// The entities that a changed field refers to and did not before, and those that its key names.
[[nodiscard]] std::set<Id> new_targets(const Value* before, const Value* after, const Value* key);

/// Whether a side left a field alone. Deleting an entity nulls the references to it, and that is no edit of theirs.
[[nodiscard]] bool left_alone(const Sides& sides, const Side& side, const Value* before, const Value* after,
                              const Value* key = nullptr);

/// Objects merge by key, maps and sets by entry, and all else as a whole. The result may still refer to dead entities.
class ValueMerger {
public:
    /// `spared` has the entities that they deleted and that stay.
    ValueMerger(const Sides& sides, const std::set<Id>& spared, Conflicts& conflicts)
        : sides_{sides}, spared_{spared}, conflicts_{conflicts} {}

    /// Nothing for absent.
    [[nodiscard]] std::optional<Value> merge(const Spot& spot, const Fields& fields, const Value* key = nullptr);
    /// Whether a change of theirs can stand. If it refers to what we deleted, that is a conflict.
    [[nodiscard]] bool accepts(const Spot& spot, const Fields& fields, const Value* key = nullptr);

private:
    [[nodiscard]] const Value* choose(const Spot& spot, const Fields& fields, const Value* key);

    const Sides& sides_;
    const std::set<Id>& spared_;
    Conflicts& conflicts_;
};

} // namespace keepsake::detail
