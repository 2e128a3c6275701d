#include "operations/built_in_check.hpp"

#include "base/text.hpp"
#include "level/level.hpp"
#include "level/placed_keys.hpp"
#include "migrate/fit.hpp"
#include "operations/prefab_files.hpp"
#include "prefab/link_table.hpp"
#include "prefab/prefab.hpp"
#include "prefab/scene_prefabs.hpp"
#include "snapshot/row_value.hpp"

#include <keepsake/scene.hpp>

#include <algorithm>
#include <map>

namespace keepsake::detail {
namespace {

bool has_record_of(const SnapshotData& world, std::string_view name) {
    return world.data.contains(name) || std::ranges::any_of(world.tables, [&](const Table& table) {
               return table.type->role == Role::resource && table.type->name == name;
           });
}

bool holds_placed_keys(const Table& table) {
    return table.type->role == Role::component && table.type->name == placed_type;
}

/// A load gives up on instances after any error. This finds the errors of every row all the same.
void fit_built_ins(SnapshotData& world, const Catalog& catalog, MigrationLog& log, Problems& problems) {
    for (Table& table : world.tables) {
        if (problems.stopped() || world.is_short(table)) {
            continue;
        }
        if (holds_links(table)) {
            fit_table(table, full_link_type(), false, log, problems);
        } else if (holds_placed_keys(table)) {
            fit_table(table, Catalog::find(catalog.components, placed_type), true, log, problems);
        }
    }
}

void warn_of_misspelt_built_ins(const SnapshotData& world, const Catalog& catalog, Problems& problems) {
    for (const Table& table : world.tables) {
        if (table.type->role != Role::component || table.size() == 0) {
            continue;
        }
        // Other names may be those of a later release.
        const std::string hint = suggestion(table.type->name, catalog.components,
                                            [](const auto& known) { return std::string_view{known.first}; });
        if (!hint.empty()) {
            problems.warn({ErrorCode::unknown_type, concat("unknown component type ", quote(table.type->name), hint)},
                          {table.origin(0), table.ids[0]});
        }
    }
}

/// Of a row as the file has it. Nothing if the field is no text, which fitting reports.
std::optional<std::string> text_in(const Value& row, std::string_view field) {
    if (row.kind() == Value::Kind::object && !row.contains(field)) {
        return "";
    }
    const auto* text = row[field].get_if<std::string>();
    return text != nullptr ? std::optional{*text} : std::nullopt;
}

void warn_of_shared_keys(const SnapshotData& world, Problems& problems) {
    std::map<std::string, Id> owners;
    for (const Table& table : world.tables) {
        for (std::size_t row = 0; holds_placed_keys(table) && row < table.size(); ++row) {
            const std::optional<std::string> key = text_in(row_value(table, row), "key");
            if (!key) {
                continue;
            }
            if (const auto [owner, is_new] = owners.try_emplace(*key, table.ids[row]); !is_new) {
                problems.warn({ErrorCode::duplicate,
                               concat("entity ", owner->second, " has the key ", quote(owner->first),
                                      " too, so saves may mistake one for the other once the level changes")},
                              table.place(row, {std::string{"key"}}));
            }
        }
    }
}

/// Without a record, an instance of what the library lacks would load as next to nothing.
void check_prefab_names(const SnapshotData& world, const ScenePrefabs& library, const std::vector<std::string>& names,
                        Problems& problems) {
    for (const Table& table : world.tables) {
        for (std::size_t row = 0; holds_links(table) && row < table.size() && !problems.stopped(); ++row) {
            const Value link = row_value(table, row);
            const std::optional<std::string> name = text_in(link, "name");
            const std::optional<std::string> part = text_in(link, "part");
            if (!name || !part || link["whole"] == true) {
                continue;
            }
            if (const RevisionPtr prefab = library.find(*name); !prefab) {
                const auto itself = [](const std::string& known) { return std::string_view{known}; };
                problems.fail({ErrorCode::not_found,
                               concat("there is no prefab ", quote(*name), suggestion(*name, names, itself))},
                              table.place(row, {std::string{"name"}}));
            } else if (const PrefabBase& base = *prefab->base();
                       base.find(*part) == nowhere && base.find_key(*part) == nowhere) {
                const auto path_of = [](const BasePart& known) { return std::string_view{known.path}; };
                problems.fail({ErrorCode::not_found, concat("the prefab ", quote(*name), " has no part ", quote(*part),
                                                            suggestion(*part, base.parts(), path_of))},
                              table.place(row, {std::string{"part"}}));
            }
        }
    }
}

} // namespace

void keep_built_ins(SnapshotData& world) {
    std::erase_if(world.tables, [](const Table& table) {
        return table.type->role != Role::property && !is_built_in(table.type->name);
    });
    world.scene_version = built_in_schema().scene_version();
}

void check_built_ins(SnapshotData& world, const BuiltInCheck& check, Problems& problems) {
    Scene scene{built_in_schema()};
    if (check.prefabs != nullptr) {
        scene.use_prefabs(*check.prefabs);
    }
    SceneState& state = SceneState::of(scene);
    const Catalog& catalog = state.schema.catalog();
    const bool is_save_game = has_record_of(world, level_record_type);
    const bool remembers_prefabs = has_record_of(world, prefab_record_type);
    keep_built_ins(world);

    MigrationLog log;
    InstanceLoad instances{state, world, log, problems};
    static_cast<void>(LevelRecord::take(world, catalog, problems));
    instances.begin(false);
    if (check.finds_mistakes && !is_save_game) {
        warn_of_misspelt_built_ins(world, catalog, problems);
        warn_of_shared_keys(world, problems);
        if (check.prefabs != nullptr && !remembers_prefabs) {
            check_prefab_names(world, state.feature<ScenePrefabs>(), check.prefabs->names(), problems);
        }
    }
    fit_built_ins(world, catalog, log, problems);
    if (problems.stopped()) {
        return;
    }
    const auto all = [](std::string_view) { return true; };
    instances.complete({.wants = all, .warns_of_missing_prefabs = check.prefabs != nullptr});
}

} // namespace keepsake::detail
