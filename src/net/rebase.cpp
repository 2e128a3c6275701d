#include "net/rebase.hpp"

#include "delta/diff.hpp"
#include "delta/loose_rows.hpp"
#include "delta/patch.hpp"

namespace keepsake::detail {

namespace {

/// The owners of a type's rows.
IdIndex owners_of(const TableType& type, const SnapshotData& world) {
    IdColumn ids;
    for (const Table& table : world.tables) {
        if (table.type->role == type.role && table.type->name == type.name) {
            table.ids.for_each([&](std::size_t, Id id) { ids.push_back(id); });
        }
    }
    return IdIndex{ids};
}

} // namespace

Result<SnapshotData> rebase(DeltaData& changes, const SnapshotData& world, const Limits& limits) {
    const IdIndex entities{world.entities};
    const IdIndex added{changes.added};
    const IdIndex removed{changes.removed};
    const auto stays = [&](Id id) { return added.contains(id) || (entities.contains(id) && !removed.contains(id)); };

    IdColumn to_remove;
    changes.removed.for_each([&](std::size_t, Id id) {
        if (entities.contains(id)) {
            to_remove.push_back(id);
        }
    });
    changes.removed = std::move(to_remove);

    RowChangesBuilder rows;
    for (const RowChanges& group : changes.rows) {
        const IdIndex owners = owners_of(group.type(), world);
        group.after.ids.for_each([&](std::size_t row, Id id) {
            LooseChange change = loose_change(group, row);
            const bool is_addition = change.operation == RowOperation::added;
            if ((id == no_id || stays(id)) && (is_addition || owners.contains(id))) {
                change.operation = is_addition && owners.contains(id) ? RowOperation::updated : change.operation;
                rows.add(id, change);
            }
        });
    }
    changes.rows = rows.finish();
    std::erase_if(changes.links, [&](const Link& link) {
        return !stays(link.child) || (link.after.parent != no_id && !stays(link.after.parent));
    });
    null_dangling(changes, stays);

    SnapshotData patched = world;
    Problems problems{{.limits = limits}};
    patch_snapshot(patched, changes, problems);
    return problems.failed() ? Result<SnapshotData>{word_problems(problems, world).errors.front()} : std::move(patched);
}

} // namespace keepsake::detail
