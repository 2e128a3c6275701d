#include "history/step_splices.hpp"

#include "base/checksum.hpp"
#include "delta/map_ids.hpp"

#include <algorithm>
#include <set>

namespace keepsake::detail {

namespace {

using Steps = std::span<DeltaData* const>;

std::optional<std::uint64_t> checksum_of(const Splice& splice, const std::optional<HeldField>& held) {
    const std::optional<Bytes> bytes = held ? bytes_of(splice, *held) : std::nullopt;
    return bytes ? std::optional{checksum(*bytes)} : std::nullopt;
}

/// A field has other bytes in a dynamic row than in a typed one.
using FieldForm = std::pair<FieldKey, const TableType*>;

FieldForm form_of(const Splice& splice) {
    return {splice.field, splice.type->is_dynamic() ? nullptr : splice.type.get()};
}

/// `near` is the side of the steps that faces the position.
void renumber_side(Steps steps, DeltaSide near, SnapshotFields& base, const IdMap& new_ids) {
    // Splices are edits of bytes, so those with references are resolved, renumbered and made anew, one step at a time.
    std::map<FieldKey, Splice> affected;
    for (const DeltaData* step : steps) {
        for (const Splice& splice : step->splices) {
            if (splice.has_references) {
                affected.try_emplace(splice.field, Splice{splice.field, splice.type});
            }
        }
    }
    std::map<FieldKey, HeldField> reached;
    for (DeltaData* step : steps) {
        // The nearest stays whole: the baseline's containers may take another order, or keep their ids.
        std::set<FieldKey> nearest;
        const std::size_t spliced = step->splices.size();
        static_cast<void>(resolve_splices(*step, near, [&](const Splice& splice) -> std::optional<HeldField> {
            if (const auto known = reached.find(splice.field); known != reached.end()) {
                return known->second;
            }
            if (!affected.contains(splice.field)) {
                return std::nullopt;
            }
            nearest.insert(
                {splice.field.role, splice.field.name, id_after(new_ids, splice.field.id), splice.field.path});
            return base.find(splice);
        }));
        DeltaFields far{*step, near == DeltaSide::after ? DeltaSide::before : DeltaSide::after};
        for (const auto& [field, splice] : affected) {
            if (std::optional<HeldField> held = far.find(splice)) {
                reached[field] = std::move(*held);
            }
        }
        renumber(*step, new_ids);
        if (step->splices.size() != spliced) {
            make_splices(*step, [&](const Splice& splice) { return !nearest.contains(splice.field); });
        }
    }
}

} // namespace

void secure_splices(const StepsAround& steps, const SnapshotData& base, const DeltaData& taken,
                    const SnapshotData& live) {
    SnapshotFields before{base};
    DeltaFields written{taken, DeltaSide::after};
    SnapshotFields now{live};
    const auto expected = [&](const Splice& splice) {
        return written.replaces(splice.field) ? written.find(splice) : before.find(splice);
    };
    // For each field, the checksum of the value that it should have had, if it has another.
    std::map<FieldForm, std::optional<std::uint64_t>> missed;
    const auto missed_value = [&](const Splice& splice) {
        const auto [entry, is_new] = missed.try_emplace(form_of(splice));
        if (is_new && (written.replaces(splice.field) || !before.agrees_with(now, splice.field))) {
            const std::optional<std::uint64_t> wanted = checksum_of(splice, expected(splice));
            entry->second = wanted != checksum_of(splice, now.find(splice)) ? wanted : std::nullopt;
        }
        return entry->second;
    };
    for (const auto& [side, near] :
         {std::pair{&steps.done, DeltaSide::after}, std::pair{&steps.undone, DeltaSide::before}}) {
        for (DeltaData* step : *side) {
            static_cast<void>(resolve_splices(*step, near, [&](const Splice& splice) {
                return missed_value(splice) == splice.to(near).checksum ? expected(splice) : std::nullopt;
            }));
        }
    }
}

void renumber_steps(const StepsAround& steps, const SnapshotData& base, const IdMap& new_ids) {
    SnapshotFields fields{base};
    renumber_side(steps.done, DeltaSide::after, fields, new_ids);
    renumber_side(steps.undone, DeltaSide::before, fields, new_ids);
}

} // namespace keepsake::detail
