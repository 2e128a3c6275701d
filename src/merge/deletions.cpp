#include "merge/deletions.hpp"

#include "merge/parts.hpp"

#include <algorithm>

namespace keepsake::detail {
namespace {

class Deletions {
public:
    Deletions(const Sides& sides, Conflicts& conflicts) : sides_{sides}, conflicts_{conflicts} {}

    std::set<Id> run(IdMap& parents) {
        for (const Id id : sides_.theirs.ids()) {
            if (sides_.deleted(sides_.ours, id)) {
                list_edits(sides_.theirs, id);
            }
        }
        for (const Id id : sides_.ours.ids()) {
            if (they_deleted(id) && (list_edits(sides_.ours, id) || sides_.disputed.contains(id))) {
                spare_subtree(id);
            }
        }
        spare_our_new_targets();
        spare_parents(parents);
        std::erase_if(parents, [&](const auto& link) { return is_dead(link.first); });
        return std::move(spared_);
    }

private:
    [[nodiscard]] bool they_deleted(Id id) const { return sides_.deleted(sides_.theirs, id); }
    [[nodiscard]] bool is_dead(Id id) const { return they_deleted(id) && !spared_.contains(id); }

    /// Of an entity that the other side deleted. False if there are none.
    bool list_edits(const Side& side, Id id) {
        const bool is_ours = &side == &sides_.ours;
        const ConflictKind kind = is_ours ? ConflictKind::deleted_by_them : ConflictKind::deleted_by_us;
        bool edited = side.parent(id) != sides_.base.parent(id);
        if (edited) {
            conflicts_.add(kind, id);
        }
        const auto list = [&](const Spot& spot, const Value* before, const Value* after, const Value* key) {
            if (!left_alone(sides_, side, before, after, key)) {
                conflicts_.add(kind, spot, {before, is_ours ? after : nullptr, is_ours ? nullptr : after});
                edited = true;
            }
        };
        for_each_edit(side, id, list);
        return edited;
    }

    void for_each_edit(const Side& side, Id id, DifferenceVisitor visit) const {
        for (const PartKey& key : sides_.keys(id)) {
            const Part* before = sides_.base.find(id, key);
            const Part* after = side.find(id, key);
            if (same_part(before, after)) {
                continue;
            }
            const Spot spot = conflicts_.spot(id, key);
            if (before != nullptr && after != nullptr && !comparable(*before, *after)) {
                const Value old_version = versions_of(*before);
                const Value new_version = versions_of(*after);
                visit(spot.field("__version"), &old_version, &new_version, nullptr);
            }
            const PartValues values{key, {before, after, nullptr}};
            for_each_difference(spot, values.fields().base, values.fields().ours, visit);
        }
    }

    void spare_our_new_targets() {
        if (std::ranges::none_of(sides_.ours.ids(), [&](Id id) { return they_deleted(id); })) {
            return;
        }
        const auto check = [&](const Spot& spot, const Value* before, const Value* after, const Value* key) {
            std::set<Id> targets = new_targets(before, after, key);
            std::erase_if(targets, [&](Id id) { return !they_deleted(id); });
            if (!targets.empty()) {
                conflicts_.add(ConflictKind::reference_to_deleted, spot, {before, after, nullptr});
            }
            for (const Id id : targets) {
                spare_subtree(id);
            }
        };
        for (const Id id : sides_.ours.ids()) {
            for_each_edit(sides_.ours, id, check);
        }
        const SnapshotData& base = sides_.base.world();
        const SnapshotData& ours = sides_.ours.world();
        for_each_difference({no_id, "metadata"}, &base.metadata, &ours.metadata, check);
        for_each_difference({no_id, "document"}, &base.unknown_keys, &ours.unknown_keys, check);
    }

    void spare_subtree(Id root) {
        for (std::vector<Id> waiting{root}; !waiting.empty();) {
            const Id id = waiting.back();
            waiting.pop_back();
            if (they_deleted(id) && spared_.insert(id).second) {
                std::ranges::copy(sides_.ours.children(id), std::back_inserter(waiting));
            }
        }
    }

    void spare_parents(const IdMap& parents) {
        for (const auto& [child, parent] : parents) {
            if (!they_deleted(child) && they_deleted(parent)) {
                conflicts_.add(ConflictKind::child_of_deleted, child);
                spare_subtree(parent);
            }
        }
        for (const Id id : std::vector<Id>{spared_.begin(), spared_.end()}) {
            for (Id child = id; is_dead(parents.at(child)); child = parents.at(child)) {
                conflicts_.add(ConflictKind::child_of_deleted, child);
                spared_.insert(parents.at(child));
            }
        }
    }

    const Sides& sides_;
    Conflicts& conflicts_;
    std::set<Id> spared_;
};

} // namespace

std::set<Id> merge_deletions(const Sides& sides, IdMap& parents, Conflicts& conflicts) {
    return Deletions{sides, conflicts}.run(parents);
}

} // namespace keepsake::detail
