#include "migrate/fit.hpp"

#include "base/text.hpp"
#include "migrate/document_state.hpp"
#include "migrate/migrate_table.hpp"
#include "snapshot/integrity.hpp"
#include "snapshot/ranges.hpp"
#include "snapshot/references.hpp"

#include <keepsake/document.hpp>

#include <algorithm>

namespace keepsake::detail {
namespace {

TableTypePtr current_type(const Table& table, const Catalog& catalog) {
    return table.type->role == Role::property ? table.type
                                              : Catalog::find(catalog.of(table.type->role), table.type->name);
}

bool is_retired(const Table& table, const Catalog& catalog) {
    return table.type->role != Role::property && catalog.retired.contains(table.type->name);
}

/// A document need not say which of its scene data are resources.
bool is_unlisted_resource(const SnapshotData& world, const std::string& name, const TableType& type) {
    return name == type.name && world.data.contains(name);
}

void warn_of_unknown(const Table& table, const Catalog& catalog, Problems& problems) {
    const TableType& saved = *table.type;
    const std::string what =
        concat(saved.role == Role::resource ? "resource " : "component ", "type ", quote(saved.name));
    const std::string hint =
        suggestion(saved.name, catalog.of(saved.role), [](const auto& known) { return std::string_view{known.first}; });
    problems.warn_once(what, {ErrorCode::unknown_type, concat("unknown ", what, " is kept for the next save", hint)},
                       {table.origin(0), table.ids[0]}, table.size());
}

/// Whether fields that the writer carried as unknown could be ones that the type has since retired or renamed.
bool has_claims(const Layout& layout) {
    return (layout.content & has_past) != 0 || !layout.dropped_keys.empty() ||
           std::ranges::any_of(structs_within(layout),
                               [](const Layout* inner) { return !inner->dropped_keys.empty(); });
}

} // namespace

void drop_superseded(SnapshotData& world, const Catalog& catalog, Problems& problems) {
    for (Table& former : world.tables) {
        const TableTypePtr current = current_type(former, catalog);
        if (!current || current->name == former.type->name) {
            continue;
        }
        for (const Table& other : world.tables) {
            if (other.type->name == former.type->name || current_type(other, catalog) != current) {
                continue;
            }
            const IdIndex taken{other.ids};
            keep_rows(former, [&](std::size_t row) {
                const bool clashes = taken.contains(former.ids[row]);
                if (clashes) {
                    problems.warn({ErrorCode::ambiguous, concat("it is dropped, because there is also its new name ",
                                                                quote(other.type->name))},
                                  former.place(row));
                }
                return !clashes;
            });
        }
    }
}

bool needs_fitting(const SnapshotData& world, const Catalog& catalog) {
    return world.scene_version != catalog.scene_version ||
           std::ranges::any_of(
               catalog.resources,
               [&](const auto& known) { return is_unlisted_resource(world, known.first, *known.second); }) ||
           std::ranges::any_of(world.tables, [&](const Table& table) {
               const TableTypePtr current = current_type(table, catalog);
               return current ? current->name != table.type->name ||
                                    !(table.type->same_rows(*current) || world.is_short(table))
                              : is_retired(table, catalog);
           });
}

bool must_be_read_as_saved(const SnapshotData& world, const Catalog& catalog) {
    return has_scene_migrations(world, catalog) || std::ranges::any_of(world.tables, [&](const Table& table) {
               const TableTypePtr current = current_type(table, catalog);
               return current && !table.type->is_dynamic() && table.type->signature == current->signature &&
                      table.type->nested != current->nested;
           });
}

bool migrate_scene(SnapshotData& world, const Catalog& catalog, MigrationLog& log, Problems& problems) {
    const Result<MigrationPath> path =
        find_scene_path(catalog.scene_migrations, world.scene_version, catalog.scene_version);
    if (!path) {
        problems.fail(path.error(), {0, no_id, {}, {"version"}});
        return false;
    }
    if (path->empty()) {
        return false;
    }
    // The game's code must not meet rows that are known to be unsound, nor an id that a new entity could take.
    if (problems.failed() || !path->front()->on_scene) {
        if (!problems.failed()) {
            problems.warn(
                {ErrorCode::version_mismatch, concat("the components of scene version ", world.scene_version,
                                                     " are not checked: they take the game's scene migration")});
        }
        std::erase_if(world.tables, [](const Table& table) { return table.type->role != Role::property; });
        world.data = {};
        return false;
    }
    drop_dangling(world, IdIndex{world.entities}, problems);

    DocumentState state{world, catalog, log};
    Document document{state};
    for (const Migration* step : *path) {
        if (const Result<void> done = step->on_scene(document); !done) {
            problems.stop({done.error().code, concat("the migration of the scene from version ", step->from, " to ",
                                                     step->to, " failed: ", done.error().message)});
            return false;
        }
        log.note({}, *step);
    }
    state.finish(problems);
    check_hierarchy(world, problems);
    check_guids(world, problems);
    return true;
}

void fit_table(Table& table, const TableTypePtr& current, bool from_outside, MigrationLog& log, Problems& problems,
               bool is_edit) {
    if (table.type->same_rows(*current) &&
        !(from_outside && ((!table.unknown_fields.empty() && has_claims(*current->layout)) ||
                           (current->layout->content & has_claims_on_unknown) != 0))) {
        table.type = current;
    } else {
        table = migrate_table(table, current, log, problems, is_edit);
    }
    if (from_outside) {
        enforce_ranges(table, problems);
    }
}

void fit_tables(SnapshotData& world, const Catalog& catalog, MigrationLog& log, Problems& problems) {
    for (const auto& [name, type] : catalog.resources) {
        if (is_unlisted_resource(world, name, *type)) {
            world.tables.push_back(take_resource(world, make_dynamic_type(Role::resource, name, 1, {})));
        }
    }
    drop_superseded(world, catalog, problems);
    std::erase_if(world.tables, [&](const Table& table) {
        return (table.size() == 0 && table.gaps.empty()) || is_retired(table, catalog);
    });
    for (Table& table : world.tables) {
        if (problems.stopped() || table.type->role == Role::property || world.is_short(table)) {
            continue;
        }
        if (const TableTypePtr current = current_type(table, catalog)) {
            fit_table(table, current, !world.trusted, log, problems);
        } else if (table.size() != 0 && !is_built_in(table.type->name)) {
            warn_of_unknown(table, catalog, problems);
        }
    }
}

} // namespace keepsake::detail
