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
    [[nodiscard]] const IdColumn& ids() const noexcept { return links_.ids; }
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

    /// Of the rows that the link's part has, and that those of all links have.
    [[nodiscard]] std::size_t row_count(std::size_t link) const noexcept { return row_counts_[kind_number(link)]; }
    [[nodiscard]] std::size_t row_count() const noexcept { return row_count_; }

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
    /// By kind.
    std::vector<std::size_t> row_counts_;
    std::size_t row_count_ = 0;
    /// Where a root's parts start in `parts_`.
    std::vector<std::size_t> first_parts_;
    std::vector<Id> parts_;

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
