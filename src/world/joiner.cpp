#include "world/joiner.hpp"

#include "base/text.hpp"
#include "format/encode.hpp"
#include "operations/level_stage.hpp"
#include "snapshot/references.hpp"

namespace keepsake::detail {

Result<void> Joiner::add(SnapshotData part, const std::string& source) {
    if (!first_.empty() && part.scene_version != whole_.scene_version) {
        return Error{ErrorCode::version_mismatch,
                     concat(source, " has scene version ", part.scene_version, ", and ", first_, " has ",
                            whole_.scene_version, "; only the game can migrate one, by loading and committing it")};
    }
    first_ = first_.empty() ? source : first_;
    whole_.scene_version = part.scene_version;
    Problems problems{{.source = source, .limits = limits_}};
    links_.add(part, problems);
    add_level(LevelRecord::take(part, {}, problems), part);
    if (problems.failed()) {
        return word_problems(problems, part).errors.front();
    }
    for (const Id id : members_of(part)) {
        whole_.entities.push_back(id);
    }
    std::ranges::copy(away_in(part), std::back_inserter(away_));
    unmark_away(part);
    std::ranges::for_each(part.tables, [this](const Table& table) { add_table(table); });
    whole_.name = part.name.empty() ? whole_.name : part.name;
    for (const auto value : {&SnapshotData::data, &SnapshotData::metadata, &SnapshotData::unknown_keys}) {
        if (!(part.*value).empty()) {
            whole_.*value = std::move(part.*value);
        }
    }
    return {};
}

void Joiner::add_table(const Table& table) {
    const TableType& type = *table.type;
    auto builder = std::ranges::find_if(builders_, [&](const TableBuilder& other) {
        return other.type().role == type.role && other.type().name == type.name && other.type().same_rows(type);
    });
    if (builder == builders_.end()) {
        builder = builders_.emplace(builders_.end(), table.type);
    }
    for (std::size_t row = 0; row < table.size(); ++row) {
        builder->copy_row(table, row);
    }
    unknown_versions_[&builder->type()].insert(table.unknown_versions.begin(), table.unknown_versions.end());
}

void Joiner::add_level(LevelRecord record, const SnapshotData& part) {
    destroyed_.merge(record.destroyed->keys());
    // A region's own stage also has the instances that have walked away, and must not speak for those.
    LevelKeys open;
    const PlacedKeys placed{part};
    for (const auto& [id, key] : record.instances.empty() ? std::span<const PlacedKeys::Entry>{} : placed.entries()) {
        open.emplace(key);
    }
    for (Bytes& stage : record.instances) {
        StageKeys found = keys_of_stage(stage, limits_);
        const bool has_others =
            std::erase_if(found.keys, [&](const std::string& key) { return open.erase(key) == 0; }) != 0;
        if (has_others) {
            stage = found.keys.empty() ? Bytes{} : narrow_stage(stage, found.keys, limits_);
        }
        if (!stage.empty()) {
            level_.instances.push_back(std::move(stage));
        }
    }
    // A type that some region has never heard of is left to the level.
    if (record.types && level_.types) {
        std::erase_if(*level_.types, [&](const std::string& name) { return !record.types->contains(name); });
    } else if (record.types) {
        level_.types = std::move(record.types);
    }
}

Result<SaveReport> Joiner::finish(Outside outside, Bytes& out) && {
    for (TableBuilder& builder : builders_) {
        Table& table = whole_.tables.emplace_back(builder.finish());
        table.unknown_versions = unknown_versions_[table.type.get()];
    }
    Problems problems{{.limits = limits_}};
    const IdIndex members{whole_.entities};
    if (outside == Outside::null) {
        whole_.may_dangle = true;
        drop_dangling(whole_, members, problems);
    } else {
        std::ranges::sort(away_);
        away_.erase(std::ranges::unique(away_).begin(), away_.end());
        std::erase_if(away_, [&](Id id) { return members.contains(id); });
        add_away(whole_, away_);
    }
    links_.write_record(whole_);
    if (level_.types) {
        write_level_record(whole_, std::move(destroyed_), *level_.types, level_.instances);
    }
    return write_save(whole_, {.format = Format::packed, .limits = limits_}, problems, out);
}

} // namespace keepsake::detail
