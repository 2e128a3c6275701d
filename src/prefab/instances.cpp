#include "prefab/instances.hpp"

#include "base/processor.hpp"
#include "prefab/row_relinker.hpp"
#include "snapshot/shared_keys.hpp"

#include <algorithm>

namespace keepsake::detail {

KEEPSAKE_FLATTEN Instances::Instances(const SnapshotData& world, const Table& links, const Kinds& kinds)
    : world_{world}, links_{links}, kinds_{kinds}, index_{links.ids} {
    // Read once for each entity, so they are taken out of their kinds.
    struct Extent {
        const PrefabBase* base;
        std::size_t index;

        /// 0 unless it is a root.
        std::size_t parts;
    };
    std::vector<Extent> extents;
    extents.reserve(kinds.size());
    for (const KindPtr& kind : kinds) {
        extents.push_back({kind->base.get(), kind->index, kind->part.empty() ? kind->base->parts().size() : 0});
        row_counts_.push_back(kind->base_part().rows.size());
    }

    std::size_t rows = 0;
    std::size_t parts = 0;
    entries_.resize(links.size());

    first_parts_.resize(links.size() + 1);
    const std::byte* const first = links.rows().data();
    const auto read = [first](std::size_t link) { return ShortLink::read(first + link * ShortLink::row_size); };
    for (std::size_t link = 0, count = entries_.size(); link < count; ++link) {
        const std::uint32_t kind = read(link).kind;
        entries_[link].kind = kind;
        rows += row_counts_[kind];
        first_parts_[link + 1] = parts += extents[kind].parts;
    }
    row_count_ = rows;
    parts_.resize(parts, no_id);

    links.ids.for_each([&](std::size_t link, Id id) {
        const Extent& own = extents[entries_[link].kind];
        const IdIndex::Position root =
            own.parts != 0 ? static_cast<IdIndex::Position>(link) : index_.find(read(link).root);
        if (root == IdIndex::absent) {
            return;
        }
        const Extent& top = extents[entries_[root].kind];
        if (top.parts == 0 || (top.base != own.base && kind(root).name != kind(link).name)) {
            return;
        }
        entries_[link].root = root;
        // A part that its prefab has lost must not pass for another that has its path now.
        const bool may_be_there = own.base->origin() == PrefabBase::Origin::library;
        if (const std::size_t index = top.base == own.base ? own.index
                                      : may_be_there       ? top.base->find(kind(link).part)
                                                           : nowhere;
            index != nowhere) {
            // Of a part and its clones, the oldest counts.
            Id& holder = parts_[first_parts_[root] + index];
            holder = std::min(holder, id);
        }
    });
}

Id Instances::part(std::size_t link, std::size_t index) const {
    const PartKind& own = kind(link);
    if (!has_root(link)) {
        return index == own.index ? links_.ids[link] : no_id;
    }
    const std::size_t root = entries_[link].root;
    const PrefabBase& base = *kind(root).base;
    const std::size_t there = index >= own.base->parts().size() ? nowhere
                              : &base == own.base.get()         ? index
                                                                : base.find(own.base->parts()[index].path);
    return there != nowhere ? parts_[first_parts_[root] + there] : no_id;
}

ByteView Instances::relinked(std::size_t link, const BaseRow& row) {
    relinked_.resize(row.bytes.size());
    copy_bytes(relinked_.data(), row.bytes.data(), row.bytes.size());
    // A null may be spelled otherwise than a reference, or take a map's entry with it.
    const auto write_in_place = [&](const BaseRow::Reference& reference) {
        const Id target = part(link, reference.part);
        store_unaligned(&relinked_[reference.offset], target);
        return target != no_id || row.type->has_fixed_rows();
    };
    if (row.names_others || !std::ranges::all_of(row.references, write_in_place)) {
        const auto map_guid = [&](const Guid& guid) {
            const std::size_t index = kind(link).base->find(guid);
            if (index != nowhere && !guids_) {
                guids_.emplace(world_, Property::guid);
            }
            return index != nowhere ? guids_->row(part(link, index)).get<Guid>() : guid;
        };
        const auto map_key = [&](std::uint64_t key) {
            salt_ = salt_ != 0 ? salt_ : new_shared_key();
            return key_of_copy(key, salt_, has_root(link) ? entries_[link].root : link);
        };
        relinked_ = RowRelinker::relinked(
            row, [&](Id index) { return part(link, static_cast<std::size_t>(bits_of(index))); }, map_guid, map_key);
    }
    return relinked_;
}

void Instances::for_each_incomplete(FunctionRef<void(std::size_t)> visit) const {
    for (auto hole = parts_.begin(); (hole = std::find(hole, parts_.end(), no_id)) != parts_.end();) {
        const auto next = std::ranges::upper_bound(first_parts_, static_cast<std::size_t>(hole - parts_.begin()));
        visit(static_cast<std::size_t>(next - first_parts_.begin()) - 1);
        hole = parts_.begin() + static_cast<std::ptrdiff_t>(*next);
    }
}

} // namespace keepsake::detail
