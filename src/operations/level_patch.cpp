#include "operations/level_patch.hpp"

#include "base/text.hpp"
#include "format/decode.hpp"
#include "migrate/fit.hpp"
#include "operations/level_entities.hpp"
#include "operations/level_stage.hpp"
#include "operations/way_in.hpp"

#include <algorithm>

namespace keepsake::detail {

namespace {

/// The overrides of destroyed parts that the one has and the other lacks.
Overrides only_destroyed_in(const PartKind& one, const PartKind& other) {
    Overrides found;
    for (const std::string& text : one.overrides) {
        if (OverridePath::parse(text).kind == OverrideKind::destroyed_part && !other.overrides.contains(text)) {
            found.insert(text);
        }
    }
    return found;
}

} // namespace

LevelPatch::LevelPatch(SceneState& state, std::span<const Bytes> then, const AuthoredInstances& today,
                       Problems& problems)
    : state_{state}, problems_{problems}, may_drop_parts_{!today.is_guessed} {
    if (std::ranges::equal(then, today.stages, [](ByteView left, ByteView right) { return same_bytes(left, right); })) {
        return;
    }
    const auto read_or_warn = [&](std::span<const Bytes> stages, bool is_todays) {
        Result<Stages> level = read(stages, is_todays);
        if (!level) {
            problems.warn({level.error().code,
                           concat("a patch of the level cannot reach its instances: ", level.error().message)},
                          {.subject = "sceneData", .path = {std::string{level_record_type}, "instances"}});
        }
        return level ? std::move(*level) : Stages{};
    };
    then_ = read_or_warn(then, false);
    today_ = read_or_warn(today.stages, true);
    for (const LevelOverrides& stage : then_) {
        sums_then_.add(stage.sums());
    }
    sums_then_.sort();
}

Result<LevelPatch::Stages> LevelPatch::read(std::span<const Bytes> stages, bool trusted) const {
    Stages level;
    for (const Bytes& bytes : stages) {
        Problems problems{{.limits = trusted ? Limits{} : problems_.limits()}};
        Decoded decoded = read_save(bytes, {}, problems);
        SnapshotData& world = decoded.world;
        world.trusted = trusted;
        // A scene migration may count on the whole world.
        world.scene_version = state_.schema.catalog().scene_version;
        const LoadOptions everything;
        WayIn{state_, world, decoded.index, {everything, false, false}, problems}.run();
        if (problems.failed()) {
            return std::move(decoded.messages(problems).errors.front());
        }
        const LevelNames all{world};
        const NamedIds names{all.ids, all.names};
        const std::optional<std::set<Id>> only = narrowed_to(world);
        LevelOverrides stage{world, names, [&](Id name) {
                                 return (!only || only->contains(names.id_of(name))) && kind_of(level, name) == nullptr;
                             }};
        level.push_back(std::move(stage));
    }
    return level;
}

const PartKind* LevelPatch::kind_of(const Stages& level, Id name) {
    const auto stage = std::ranges::find_if(level, [&](const LevelOverrides& any) { return any.knows(name); });
    return stage != level.end() ? stage->kind_of(name) : nullptr;
}

InstanceChanges LevelPatch::changes_to(const SnapshotData& world) const {
    InstanceChanges changes;
    if (then_.empty()) {
        return changes;
    }
    const PlacedKeys placed{world};
    for (const auto& [id, key] : placed.entries()) {
        const PartKind* then = kind_of(then_, Id{name_of_key(key)});
        const PartKind* today = kind_of(today_, Id{name_of_key(key)});
        if (then == nullptr || today == nullptr || !then->part.empty() || !today->part.empty()) {
            continue;
        }
        if (then->name != today->name) {
            changes.prefabs[id] = {then->name, today->name};
        }
        if (Overrides back = only_destroyed_in(*then, *today); !back.empty()) {
            changes.parts_back[id] = std::move(back);
        }
    }
    return changes;
}

std::set<Id> LevelPatch::untouched(SnapshotData world, const std::set<Id>& parts) const {
    Problems problems{{.limits = problems_.limits()}};
    MigrationLog log;
    fit_tables(world, state_.schema.catalog(), log, problems);
    if (problems.failed()) {
        return {};
    }
    std::set<Id> found = parts;
    for (const Table& table : world.tables) {
        table.ids.for_each([&](std::size_t row, Id id) {
            if (table.type->is_dynamic() || !table.unknown_fields_of(row).empty() ||
                (table.type->role == Role::component &&
                 !Catalog::find(state_.schema.catalog().components, table.type->name))) {
                found.erase(id);
            }
        });
    }

    const LevelNames level{world};
    const NamedIds names{level.ids, level.names};
    const LevelOverrides saved{world, names, [&](Id name) { return found.contains(names.id_of(name)); }};
    std::erase_if(found, [&](Id id) {
        return !saved.knows(names.name_of(id)) || !saved.sums().agree_on(names.name_of(id), sums_then_);
    });
    return found;
}

bool LevelPatch::drop_lost_parts(SnapshotData& world) const {
    if (then_.empty() || !may_drop_parts_) {
        return false;
    }
    const LevelNames level{world};
    const NamedIds names{level.ids, level.names};
    std::set<Id> lost;
    level.names.for_each([&](std::size_t, Id name) {
        const PartKind* then = kind_of(then_, name);
        const PartKind* today = kind_of(today_, name);
        for (const std::string& text :
             then != nullptr && today != nullptr ? only_destroyed_in(*today, *then) : Overrides{}) {
            lost.insert(names.id_of(Id{name_of_part(bits_of(name), OverridePath::parse(text).subject)}));
        }
    });
    lost.erase(no_id);
    if (lost.empty()) {
        return false;
    }
    lost = untouched(world, lost);
    keep_ancestors_of_others(world, lost);
    keep_entities(world, [&](Id id) { return !lost.contains(id); });
    world.may_dangle = true;
    return !lost.empty();
}

void LevelPatch::lay_under(const Save& save, LevelOverlay::Wants wants) const {
    if (today_.empty()) {
        return;
    }
    save.overlay.drop_dangling_references(save.world, save.index, problems_);
    const LevelNames level{save.world};
    // The level may refer to an entity that a patch has added, and of which the save knows nothing.
    std::map<Id, entt::entity> added;
    for (const entt::entity kept : save.kept_entities) {
        if (const std::optional<LevelName> name = level_name(state_.registry(), kept)) {
            added.emplace(Id{*name}, kept);
        }
    }
    std::map<Id, Id> stand_ins;
    const auto stand_in_for = [&](Id name) {
        const auto [known, is_new] = stand_ins.try_emplace(name, no_id);
        if (is_new && name != LevelOverrides::stranger_in_level) {
            const auto kept = added.find(name);
            const entt::entity target = kept != added.end() ? kept->second : save.find_elsewhere(bits_of(name));
            known->second = target != entt::null ? save.overlay.stand_in_for(target, save.world) : no_id;
        }
        return known->second;
    };
    const NamedIds names{level.ids, level.names};
    for (const LevelOverrides& stage : today_) {
        stage.lay_under(state_, save.world, {names, sums_then_, !then_.empty(), stand_in_for, wants});
    }
}

} // namespace keepsake::detail
