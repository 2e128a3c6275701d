#include "base/source_name.hpp"
#include "base/text.hpp"
#include "format/encode.hpp"
#include "level/level.hpp"
#include "prefab/joined_links.hpp"
#include "snapshot/references.hpp"
#include "world/region_save.hpp"
#include "world/tables.hpp"

#include <list>

namespace keepsake {
namespace detail {
namespace {

/// Regions and parcels on their way into one save.
class Joiner {
public:
    explicit Joiner(const Limits& limits) : limits_{limits} {}

    Result<void> add_region(SqlTransaction& sql, std::string_view region) {
        StoredRegion stored = read_region(sql, region, limits_);
        if (stored.parts.empty() && stored.parcels.empty() && !sql.failed()) {
            return Error{ErrorCode::not_found,
                         concat("the world has no ", region.empty() ? "scene data" : region_text(region))};
        }
        Result<void> status =
            stored.parts.empty() || sql.failed() ? Result<void>{} : add(std::move(stored.parts), region_text(region));
        for (const Parcel& parcel : stored.parcels) {
            status = status ? add({parcel.save}, parcel_text(region)) : status;
        }
        return status;
    }

    Result<WorldExport> finish() && {
        for (TableBuilder& builder : builders_) {
            Table& table = whole_.tables.emplace_back(builder.finish());
            table.unknown_versions = unknown_versions_[table.type.get()];
        }
        Problems problems{{.limits = limits_}};
        whole_.may_dangle = true;
        drop_dangling(whole_, IdIndex{whole_.entities}, problems);
        links_.write_record(whole_);
        if (level_.types) {
            write_level_record(whole_, std::move(destroyed_), *level_.types, level_.instances);
        }
        Bytes bytes;
        Result<SaveReport> written = write_save(whole_, {.format = Format::packed, .limits = limits_}, problems, bytes);
        WorldExport made;
        const Result<DecodeReport> read = written ? decode(bytes, made.snapshot, {.limits = limits_}) : written.error();
        if (!read) {
            return read.error();
        }
        made.warnings = std::move(written->warnings);
        return made;
    }

private:
    Result<void> add(std::vector<Bytes> parts, const std::string& source) {
        Result<RegionSave> save = read_region_save(std::move(parts), source, limits_);
        if (!save) {
            return save.error();
        }
        SnapshotData& part = save->world;
        if (!first_.empty() && part.scene_version != whole_.scene_version) {
            return Error{ErrorCode::version_mismatch,
                         concat(source, " has scene version ", part.scene_version, ", and ", first_, " has ",
                                whole_.scene_version, "; only the game can migrate one, by loading and committing it")};
        }
        first_ = first_.empty() ? source : first_;
        whole_.scene_version = part.scene_version;
        Problems problems{{.source = source, .limits = limits_}};
        links_.add(part, problems);
        add_level(LevelRecord::take(part, {}, problems));
        if (problems.failed()) {
            return word_problems(problems, part).errors.front();
        }
        for (const Id id : members_of(part)) {
            whole_.entities.push_back(id);
        }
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

    void add_table(const Table& table) {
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

    void add_level(LevelRecord record) {
        destroyed_.merge(record.destroyed->keys());
        std::ranges::move(record.instances, std::back_inserter(level_.instances));
        // A type that some region has never heard of is left to the level.
        if (record.types && level_.types) {
            std::erase_if(*level_.types, [&](const std::string& name) { return !record.types->contains(name); });
        } else if (record.types) {
            level_.types = std::move(record.types);
        }
    }

    const Limits& limits_;
    SnapshotData whole_;
    std::string first_;
    std::list<TableBuilder> builders_;
    std::map<const TableType*, NestedVersions> unknown_versions_;
    JoinedLinks links_;
    LevelRecord level_;
    LevelKeys destroyed_;
};

/// Without a name, all.
Result<WorldExport> export_regions(SqlConnection& connection, std::optional<std::string_view> name,
                                   const Limits& limits) {
    SqlTransaction sql{connection, SqlAccess::read};
    check_world(sql);
    Joiner joiner{limits};
    for (const RegionInfo& region : name ? std::vector{RegionInfo{std::string{*name}}} : list_regions(sql)) {
        if (const Result<void> added = joiner.add_region(sql, region.name); !added) {
            sql.fail(added.error());
        }
    }
    const Result<void> read = sql.commit();
    return read ? std::move(joiner).finish() : read.error();
}

} // namespace
} // namespace detail

using namespace detail;

WorldDatabase::WorldDatabase(std::unique_ptr<SqlConnection> connection) noexcept : connection_{std::move(connection)} {}
WorldDatabase::WorldDatabase(WorldDatabase&& other) noexcept = default;
WorldDatabase& WorldDatabase::operator=(WorldDatabase&& other) noexcept = default;
WorldDatabase::~WorldDatabase() = default;

Result<std::vector<RegionInfo>> WorldDatabase::regions() {
    SqlTransaction sql{*connection_, SqlAccess::read};
    check_world(sql);
    std::vector<RegionInfo> found = list_regions(sql);
    const Result<void> read = sql.commit();
    return read ? Result<std::vector<RegionInfo>>{std::move(found)} : read.error();
}

Result<WorldExport> WorldDatabase::export_region(std::string_view name, const Limits& limits) {
    return export_regions(*connection_, name, limits);
}

Result<WorldExport> WorldDatabase::export_all(const Limits& limits) {
    return export_regions(*connection_, std::nullopt, limits);
}

Result<void> WorldDatabase::copy_to(WorldDatabase& target) {
    if (&target == this) {
        return Error{ErrorCode::invalid_argument, "a world cannot be copied onto itself"};
    }
    SqlTransaction from{*connection_, SqlAccess::read};
    if (check_world(from); from.failed()) {
        return from.commit();
    }
    SqlTransaction to{*target.connection_, SqlAccess::write};
    copy_world(from, to);
    const Result<void> read = from.commit();
    return read ? to.commit() : read;
}

} // namespace keepsake
