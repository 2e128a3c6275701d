#include "prefab/found_overrides.hpp"

namespace keepsake::detail {

void FoundOverrides::keep_entries(FunctionRef<bool(const Entry&)> keep) {
    if (std::ranges::all_of(entries_, keep)) {
        return;
    }
    NumberMap index_to_be;
    index_to_be.reserve(entries_.size());
    std::erase_if(entries_, [&](const Entry& entry) { return !keep(entry); });
    by_id_ = std::move(index_to_be);
    for (std::size_t index = 0; index < entries_.size(); ++index) {
        by_id_.set(bits_of(entries_[index].id), index);
    }
    if (entries_.empty()) {
        kinds_ = {};
    }
}

void FoundOverrides::forget_after(std::uint64_t save) {
    if (save < last_save_) {
        keep_entries([save](const Entry& entry) { return entry.save <= save; });
    }
}

void FoundOverrides::forget(const IdColumn& entities, std::uint64_t save) {
    last_save_ = std::max(last_save_, save);
    entities.for_each([&](std::size_t, Id id) {
        if (const std::uint64_t index = by_id_.find(bits_of(id)); index != NumberMap::absent) {
            entries_[static_cast<std::size_t>(index)].scene_kind = no_kind;
        }
    });
}

void FoundOverrides::forget_others(const IdColumn& instances) {
    if (entries_.size() > 2 * instances.size()) {
        keep_entries([index = IdIndex{instances}](const Entry& entry) { return index.contains(entry.id); });
    }
}

std::vector<OverrideEditor::State> FoundOverrides::recall(const IdColumn& ids, const Instances& instances,
                                                          std::size_t scene_kinds) const {
    std::vector<OverrideEditor::State> states(ids.size());
    // Entries were mostly made in the order of the links.
    std::size_t next = 0;
    ids.for_each([&](std::size_t link, Id id) {
        const std::uint64_t index = next < entries_.size() && entries_[next].id == id ? next : by_id_.find(bits_of(id));
        next = index != NumberMap::absent ? static_cast<std::size_t>(index) + 1 : next;
        const Entry* entry = index != NumberMap::absent ? &entries_[static_cast<std::size_t>(index)] : nullptr;
        const std::uint32_t kind = instances.kind_number(link);
        states[link] = entry != nullptr && entry->scene_kind == kind
                           ? static_cast<OverrideEditor::State>(scene_kinds + entry->kind)
                           : kind;
    });
    return states;
}

void FoundOverrides::remember(std::uint64_t save, const IdColumn& ids, const Instances& instances,
                              const OverrideEditor& editor, std::span<const OverrideEditor::State> before,
                              std::span<const OverrideEditor::State> after) {
    // A worker that was overtaken has seen a world that may have been undone since.
    if (save < last_save_) {
        return;
    }
    last_save_ = save;
    std::vector<std::size_t> links;
    std::vector<OverrideEditor::State> states;
    for (std::size_t link = 0; link < after.size(); ++link) {
        if (after[link] != before[link]) {
            links.push_back(link);
            states.push_back(after[link]);
        }
    }
    const std::vector<std::uint32_t> kinds =
        editor.number_all(states, [&](PartKind kind) { return kinds_.add(std::move(kind)); });
    for (std::size_t i = 0; i < links.size(); ++i) {
        const Entry entry{ids[links[i]], instances.kind_number(links[i]), kinds[i], save};
        if (const std::uint64_t index = by_id_.find(bits_of(entry.id)); index != NumberMap::absent) {
            entries_[static_cast<std::size_t>(index)] = entry;
        } else {
            entries_.push_back(entry);
            by_id_.set(bits_of(entry.id), entries_.size() - 1);
        }
    }
}

} // namespace keepsake::detail
