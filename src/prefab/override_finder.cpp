#include "prefab/override_finder.hpp"

#include "base/processor.hpp"
#include "scene/capture/selection.hpp"

namespace keepsake::detail {

struct OverrideFinder::Plan {
    struct Stretch {
        std::size_t offset = 0;
        std::size_t size = 0;
    };

    std::size_t base_row = nowhere;
    /// Null if there is nothing to compare.
    const BaseRow* base = nullptr;
    /// For every entity that has such a row.
    std::vector<OverrideEditor::Step> steps;
    /// The pieces that follow the prefab so far, with the step for each that differs.
    std::vector<std::pair<std::size_t, OverrideEditor::Step>> following;
    /// Their bytes in a row of fixed size.
    std::vector<Stretch> stretches;
};

KEEPSAKE_NOINLINE OverrideFinder::Plan OverrideFinder::plan_for(const PartKind& kind, const TableType& type,
                                                                const OverridePieces& pieces) {
    Plan plan;
    plan.base_row = kind.base_part().find(type);
    const BaseRow* base = plan.base_row != nowhere ? &kind.base_part().rows[plan.base_row] : nullptr;
    // A component that was removed and has come back is all the entity's own.
    const bool was_removed = type.role == Role::component && kind.overrides.contains(pieces.absence());
    if (was_removed) {
        plan.steps.push_back(editor_.removing(pieces.absence()));
    }
    const bool inherits = base != nullptr && base->type->same_rows(type) && !was_removed;
    const FlatFields::Mask overridden = pieces.overridden(kind.overrides);
    for (std::size_t piece = 0; piece < pieces.size() && !type.is_dynamic(); ++piece) {
        if (overridden[piece] != 0) {
            continue;
        }
        const OverrideEditor::Step step = editor_.adding(pieces.path(piece));
        if (!inherits) {
            plan.steps.push_back(step);
            continue;
        }
        plan.following.emplace_back(piece, step);
        const Plan::Stretch bytes =
            pieces.fields().size() == 0
                ? Plan::Stretch{0, type.row_size()}
                : Plan::Stretch{pieces.fields()[piece].offset, pieces.fields()[piece].layout->fixed_size};
        if (!plan.stretches.empty() && plan.stretches.back().offset + plan.stretches.back().size == bytes.offset) {
            plan.stretches.back().size += bytes.size;
        } else {
            plan.stretches.push_back(bytes);
        }
    }
    plan.base = plan.following.empty() || type.layout->is_tag() ? nullptr : base;
    return plan;
}

KEEPSAKE_NOINLINE void OverrideFinder::find_in_pieces(std::size_t link, const Plan& plan, const OverridePieces& pieces,
                                                      ByteView own, ByteView base) {
    pieces.split(own, own_pieces_);
    pieces.split(base, base_pieces_);
    for (const auto& [piece, step] : plan.following) {
        if (!same_bytes(own_pieces_[piece], base_pieces_[piece])) {
            editor_.take(states_[link], step);
        }
    }
}

KEEPSAKE_FLATTEN void OverrideFinder::find_in(const Table& table) {
    const OverridePieces pieces{*table.type};
    const bool has_fixed_rows = table.has_fixed_rows();
    PlansByKind<Plan> plans{editor_.kinds().size()};

    instances_.index().for_each_match(table.ids, [&](std::size_t row, std::size_t link) {
        const Plan& plan =
            plans.of(first_states_[link], [&] { return plan_for(first_kind(link), *table.type, pieces); });
        if (plan.base_row != nowhere) {
            instances_.note_present(link, plan.base_row);
        }
        for (const OverrideEditor::Step step : plan.steps) {
            editor_.take(states_[link], step);
        }
        if (plan.base == nullptr) {
            return;
        }
        // By bytes, since -0 is not 0 and a NaN is itself.
        const ByteView own = table.row(row);
        const ByteView base = instances_.inherited(link, *plan.base);
        const auto is_same = [&](const Plan::Stretch& bytes) {
            return same_bytes(&own[bytes.offset], &base[bytes.offset], bytes.size);
        };
        if (has_fixed_rows ? std::ranges::all_of(plan.stretches, is_same) : same_bytes(own, base)) [[likely]] {
            return;
        }
        find_in_pieces(link, plan, pieces, own, base);
    });
}

void OverrideFinder::find_absences(std::span<const std::string> components) {
    using Steps = std::vector<std::optional<OverrideEditor::Step>>;
    PlansByKind<Steps> plans{editor_.kinds().size()};
    const auto steps_for = [&](const PartKind& kind) {
        Steps steps;
        for (const BaseRow& row : kind.base_part().rows) {
            std::string path = absence_of(*row.type);
            const bool is_news = !kind.overrides.contains(path) &&
                                 (row.type->role == Role::property || is_listed(components, row.type->name));
            steps.push_back(is_news ? std::optional{editor_.adding(std::move(path))} : std::nullopt);
        }
        return steps;
    };
    instances_.for_each_absent([&](std::size_t link, std::size_t row) {
        if (const auto& step = plans.of(first_states_[link], [&] { return steps_for(first_kind(link)); })[row]) {
            editor_.take(states_[link], *step);
        }
    });
}

void OverrideFinder::find_lost_names(const SnapshotData& world) {
    const Table* names = world.find(Property::name);
    if (names != nullptr && names->size() == world.entities.size()) {
        return;
    }
    std::vector<std::uint8_t> is_named(instances_.size());
    if (names != nullptr) {
        instances_.index().for_each_match(names->ids, [&](std::size_t, std::size_t link) { is_named[link] = 1; });
    }
    const std::string path = absence_of(*property_type(Property::name));
    const OverrideEditor::Step step = editor_.adding(path);
    for (std::size_t link = 0; link < is_named.size(); ++link) {
        if (is_named[link] == 0 && !first_kind(link).base_part().name.empty() &&
            !first_kind(link).overrides.contains(path)) {
            editor_.take(states_[link], step);
        }
    }
}

void OverrideFinder::find_in_rows(const SnapshotData& world, std::span<const std::string> components) {
    for (const Table& table : world.tables) {
        if (is_inheritable(*table.type)) {
            find_in(table);
        }
    }
    find_absences(components);
    find_lost_names(world);
}

void OverrideFinder::find_destroyed_parts() {
    struct PartSteps {
        std::vector<std::uint8_t> is_listed;
        /// Made at the first need. It lists the part, or takes it off the list.
        std::vector<std::optional<OverrideEditor::Step>> steps;
    };
    const auto path_of = [](const BasePart& part) {
        return OverridePath{OverrideKind::destroyed_part, part.path}.text();
    };
    PlansByKind<PartSteps> plans{editor_.kinds().size()};
    for (std::size_t link = 0; link < instances_.size(); ++link) {
        if (!instances_.is_root(link)) {
            continue;
        }
        const PartKind& kind = first_kind(link);
        const std::vector<BasePart>& parts = kind.base->parts();
        PartSteps& plan = plans.of(first_states_[link], [&] {
            PartSteps fresh{{}, decltype(PartSteps::steps)(parts.size())};
            for (const BasePart& part : parts) {
                fresh.is_listed.push_back(kind.overrides.contains(path_of(part)) ? 1 : 0);
            }
            return fresh;
        });
        const std::span<const Id> holders = instances_.parts(link);
        for (std::size_t index = 1; index < parts.size(); ++index) {
            if (const bool is_gone = holders[index] == no_id; is_gone != (plan.is_listed[index] != 0)) {
                std::optional<OverrideEditor::Step>& step = plan.steps[index];
                if (!step) {
                    step = is_gone ? editor_.adding(path_of(parts[index])) : editor_.removing(path_of(parts[index]));
                }
                editor_.take(states_[link], *step);
            }
        }
    }
}

} // namespace keepsake::detail
