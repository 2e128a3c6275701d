#include "prefab/override_finder.hpp"

#include "base/processor.hpp"
#include "prefab/present_rows.hpp"
#include "scene/capture/selection.hpp"

namespace keepsake::detail {

namespace {

/// For the few words of a row, where calling memcmp costs more than the comparing.
bool same_words(const std::byte* left, const std::byte* right, std::size_t size) noexcept {
    constexpr std::size_t word = sizeof(std::uint64_t);
    if (size < word || size > 16 * word) {
        return same_bytes(left, right, size);
    }
    const auto difference = [&](std::size_t at) {
        return load_unaligned<std::uint64_t>(left + at) ^ load_unaligned<std::uint64_t>(right + at);
    };
    std::uint64_t any = difference(size - word);
    for (std::size_t at = 0; at + word < size && any == 0; at += word) {
        any = difference(at);
    }
    return any == 0;
}

/// Finds rows of fixed size, in rising order, with one look-up for each page.
class FixedRows {
public:
    explicit FixedRows(const Table& table) noexcept
        : table_{table}, row_size_{table.has_fixed_rows() ? table.type->row_size() : 0} {}

    [[nodiscard]] const std::byte* at(std::size_t row) noexcept {
        if (row >= end_) [[unlikely]] {
            const ByteView run = table_.rows_from(row);
            run_ = run.data();
            first_ = row;
            end_ = row + run.size() / row_size_;
        }
        const std::byte* const place = run_ + (row - first_) * row_size_;
        // Only some rows are read, which the processor does not take for a stream.
        prefetch(place, 2048);
        return place;
    }

private:
    const Table& table_;
    std::size_t row_size_;
    const std::byte* run_ = nullptr;
    std::size_t first_ = 0;
    std::size_t end_ = 0;
};

} // namespace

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

/// A plan for which it is enough that one stretch of a row, which may be empty, is as `bytes`.
struct OverrideFinder::Shortcut {
    /// Null if there is none.
    const std::byte* bytes = nullptr;
    std::uint32_t offset = 0;
    std::uint32_t size = 0;
    /// 1 if the part has such a row.
    std::size_t present = 0;

    static Shortcut for_any_row(bool is_present) noexcept {
        static constexpr std::byte nothing{};
        return {&nothing, 0, 0, is_present ? 1U : 0U};
    }

    static Shortcut of(const Plan& plan, bool has_fixed_rows) noexcept {
        if (!plan.steps.empty()) {
            return {};
        }
        if (plan.base == nullptr) {
            return for_any_row(plan.base_row != nowhere);
        }
        if (!has_fixed_rows || plan.stretches.size() != 1 || !plan.base->references.empty() ||
            plan.base->names_others) {
            return {};
        }
        const auto [offset, size] = plan.stretches.front();
        return {&plan.base->bytes[offset], static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(size), 1};
    }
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

KEEPSAKE_NOINLINE void OverrideFinder::follow(const Plan& plan, std::size_t link, const Table& table, std::size_t row,
                                              const OverridePieces& pieces) {
    present_ += plan.base_row != nowhere ? 1 : 0;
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
    if (table.has_fixed_rows() ? std::ranges::all_of(plan.stretches, is_same) : same_bytes(own, base)) [[likely]] {
        return;
    }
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
    PlansByKind<Plan> plans{editor_.kinds().size()};
    // By the cells of StatesBySlot.
    std::vector<Shortcut> shortcuts(StatesBySlot::first_state + editor_.kinds().size());
    shortcuts[StatesBySlot::no_instance] = Shortcut::for_any_row(false);
    const auto by_plan = [&](std::size_t row, std::size_t link) {
        const auto make = [&] {
            Plan plan = plan_for(first_kind(link), *table.type, pieces);
            shortcuts[StatesBySlot::first_state + first_states_[link]] = Shortcut::of(plan, table.has_fixed_rows());
            return plan;
        };
        follow(plans.of(first_states_[link], make), link, table, row, pieces);
    };
    FixedRows rows{table};
    std::size_t present = 0;
    const auto passes = [&, known = shortcuts.data()](std::size_t row, std::size_t cell) {
        const Shortcut& quick = known[cell];
        const bool is_same = quick.bytes != nullptr &&
                             (quick.size == 0 || same_words(rows.at(row) + quick.offset, quick.bytes, quick.size));
        present += is_same ? quick.present : 0;
        return is_same;
    };
    const auto by_link = [&](std::size_t row, std::size_t link) {
        if (!passes(row, StatesBySlot::first_state + first_states_[link])) {
            by_plan(row, link);
        }
    };
    if (slots_) {
        slots_->for_each(table.ids, [&](std::size_t row, Id id, StatesBySlot::Cell cell) {
            if (!passes(row, cell)) [[unlikely]] {
                if (const IdIndex::Position link = instances_.index().find(id); link != IdIndex::absent) {
                    by_link(row, link);
                }
            }
        });
    } else {
        instances_.index().for_each_match(table.ids, by_link);
    }
    present_ += present;
}

void OverrideFinder::find_absences(const SnapshotData& world, std::span<const std::string> components) {
    PresentRows present{instances_};
    for (const Table& table : world.tables) {
        if (!is_inheritable(*table.type)) {
            continue;
        }
        PlansByKind<std::size_t> positions{editor_.kinds().size()};
        instances_.index().for_each_match(table.ids, [&](std::size_t, std::size_t link) {
            const auto find = [&] { return first_kind(link).base_part().find(*table.type); };
            if (const std::size_t position = positions.of(first_states_[link], find); position != nowhere) {
                present.note(link, position);
            }
        });
    }

    using Steps = std::vector<std::vector<OverrideEditor::Step>>;
    PlansByKind<Steps> plans{editor_.kinds().size()};
    const auto steps_for = [&](const PartKind& kind) {
        Steps steps;
        for (const BaseRow& row : kind.base_part().rows) {
            std::string path = absence_of(*row.type);
            const bool is_news = !kind.overrides.contains(path) &&
                                 (row.type->role == Role::property || is_listed(components, row.type->name));
            std::vector<OverrideEditor::Step>& of_row = steps.emplace_back();
            if (!is_news) {
                continue;
            }
            of_row.push_back(editor_.adding(std::move(path)));
            for (const std::string& text : kind.overrides) {
                if (row.type->role == Role::component && is_within(text, row.type->name)) {
                    of_row.push_back(editor_.removing(text));
                }
            }
        }
        return steps;
    };
    present.for_each_absent([&](std::size_t link, std::size_t row) {
        for (const OverrideEditor::Step step :
             plans.of(first_states_[link], [&] { return steps_for(first_kind(link)); })[row]) {
            editor_.take(states_[link], step);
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
    if (instances_.size() > world.entities.size() / 8) {
        slots_.emplace(world.entities, instances_.ids(), first_states_);
    }
    for (const Table& table : world.tables) {
        if (is_inheritable(*table.type)) {
            find_in(table);
        }
    }
    if (present_ != instances_.row_count()) {
        find_absences(world, components);
    }
    find_lost_names(world);
}

void OverrideFinder::find_destroyed_parts() {
    const auto lists_any = [](const KindPtr& kind) {
        return std::ranges::any_of(kind->overrides, [](const std::string& text) {
            return OverridePath::parse(text).kind == OverrideKind::destroyed_part;
        });
    };
    const bool are_any_listed = std::ranges::any_of(editor_.kinds(), lists_any);
    struct PartSteps {
        std::vector<std::uint8_t> is_listed;
        /// Made at the first need. It lists the part, or takes it off the list.
        std::vector<std::optional<OverrideEditor::Step>> steps;
    };
    const auto path_of = [](const BasePart& part) {
        return OverridePath{OverrideKind::destroyed_part, part.path}.text();
    };
    PlansByKind<PartSteps> plans{editor_.kinds().size()};
    const auto compare_parts = [&](std::size_t link) {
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
    };
    if (!are_any_listed) {
        return instances_.for_each_incomplete(compare_parts);
    }
    for (std::size_t link = 0; link < instances_.size(); ++link) {
        if (instances_.is_root(link)) {
            compare_parts(link);
        }
    }
}

} // namespace keepsake::detail
