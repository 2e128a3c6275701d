#pragma once

#include "prefab/states_by_slot.hpp"

namespace keepsake::detail {

/// Compares the instances of a captured world with their prefabs, and adds what differs to their states.
class OverrideFinder {
public:
    using State = OverrideEditor::State;

    /// `first_states` are kinds of the editor, with the bases of the links'.
    OverrideFinder(Instances& instances, OverrideEditor& editor, std::span<const State> first_states)
        : instances_{instances}, editor_{editor}, first_states_{first_states},
          states_(first_states.begin(), first_states.end()) {}

    [[nodiscard]] const std::vector<State>& states() const noexcept { return states_; }

    /// The world must not dangle. `components` are those that the save was limited to.
    void find_in_rows(const SnapshotData& world, std::span<const std::string> components);
    void find_destroyed_parts();

private:
    struct Plan;
    struct Shortcut;

    [[nodiscard]] const PartKind& first_kind(std::size_t link) const noexcept {
        return *editor_.kinds()[first_states_[link]];
    }
    [[nodiscard]] Plan plan_for(const PartKind& kind, const TableType& type, const OverridePieces& pieces);
    void find_in(const Table& table);
    void follow(const Plan& plan, std::size_t link, const Table& table, std::size_t row, const OverridePieces& pieces);
    void find_absences(const SnapshotData& world, std::span<const std::string> components);
    void find_lost_names(const SnapshotData& world);

    Instances& instances_;
    OverrideEditor& editor_;
    std::span<const State> first_states_;
    std::vector<State> states_;
    /// If a good share of the world's entities are instances.
    std::optional<StatesBySlot> slots_;
    /// Of the rows that were met and that their parts have too.
    std::size_t present_ = 0;
    std::vector<ByteView> own_pieces_;
    std::vector<ByteView> base_pieces_;
};

} // namespace keepsake::detail
