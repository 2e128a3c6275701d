#pragma once

#include "prefab/link_table.hpp"
#include "snapshot/id_index.hpp"

namespace keepsake::detail {

/// The instances in a table of short links: which entity is which part of which, and what its prefab gives it. An
/// entity goes by the row of its link.
class Instances {
public:
    /// All must outlive this, and each kind must have a base.
    Instances(const SnapshotData& world, const Table& links, const Kinds& kinds);

    [[nodiscard]] std::size_t size() const noexcept { return entries_.size(); }
    [[nodiscard]] const IdIndex& index() const noexcept { return index_; }
    [[nodiscard]] std::uint32_t kind_number(std::size_t link) const noexcept { return entries_[link].kind; }
    [[nodiscard]] const PartKind& kind(std::size_t link) const noexcept { return *kinds_[kind_number(link)]; }
    [[nodiscard]] bool is_root(std::size_t link) const noexcept { return entries_[link].root == link; }
    /// Whether the entity that the link calls its root is there, and is the root of such a prefab.
    [[nodiscard]] bool has_root(std::size_t link) const noexcept { return entries_[link].root != IdIndex::absent; }
    /// The entity that is this part of the link's base in its instance; `no_id` if there is none.
    [[nodiscard]] Id part(std::size_t link, std::size_t index) const;
    /// The same for all the parts of a root's base.
    [[nodiscard]] std::span<const Id> parts(std::size_t root) const noexcept {
        return {parts_.data() + first_parts_[root], first_parts_[root + 1] - first_parts_[root]};
    }

    /// A row of the link's base with its references and guids leading to the instance, and shared objects that are
    /// new. It lasts until the next call.
    [[nodiscard]] ByteView inherited(std::size_t link, const BaseRow& row) {
        return row.references.empty() && !row.names_others ? ByteView{row.bytes} : relinked(link, row);
    }

    /// Calls `visit(link)` for each root that lacks any of its parts.
    void for_each_incomplete(FunctionRef<void(std::size_t)> visit) const;

    /// Notes that the entity has the row at this position of its part.
    void note_present(std::size_t link, std::size_t base_row) noexcept { present_[first_rows_[link] + base_row] = 1; }
    /// Calls `visit(link, base_row)` for each that was not noted.
    void for_each_absent(FunctionRef<void(std::size_t, std::size_t)> visit) const;

private:
    struct Entry {
        std::uint32_t kind = 0;
        /// The root's link.
        IdIndex::Position root = IdIndex::absent;
    };

    [[nodiscard]] ByteView relinked(std::size_t link, const BaseRow& row);

    const SnapshotData& world_;
    const Table& links_;
    const Kinds& kinds_;
    IdIndex index_;
    std::vector<Entry> entries_;
    /// Where each link's flags start in `present_`, and a root's parts in `parts_`.
    std::vector<std::size_t> first_rows_;
    std::vector<std::size_t> first_parts_;
    std::vector<Id> parts_;
    std::vector<std::uint8_t> present_;
    std::optional<PropertyLookup> guids_;
    Bytes relinked_;
    /// For the keys of shared objects.
    std::uint64_t salt_ = 0;
};

/// What many entities of one kind need to know of one table, worked out for the first of them.
template <class Plan>
class PlansByKind {
public:
    explicit PlansByKind(std::size_t kinds) : plans_(kinds) {}

    template <class Make>
    [[nodiscard]] Plan& of(std::uint32_t kind, Make make) {
        if (!plans_[kind]) [[unlikely]] {
            plans_[kind] = std::make_unique<Plan>(make());
        }
        return *plans_[kind];
    }

private:
    std::vector<std::unique_ptr<Plan>> plans_;
};

} // namespace keepsake::detail
