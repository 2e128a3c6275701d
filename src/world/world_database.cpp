#include "base/source_name.hpp"
#include "base/text.hpp"
#include "world/joiner.hpp"
#include "world/tables.hpp"

#include <keepsake/format.hpp>

namespace keepsake {
namespace detail {
namespace {

Result<void> export_one(SqlTransaction& sql, std::string_view region, const Limits& limits, Joiner& joiner) {
    StoredRegion stored = read_region(sql, region, limits);
    if (stored.parts.empty() && stored.parcels.empty() && !sql.failed()) {
        return Error{ErrorCode::not_found,
                     concat("the world has no ", region.empty() ? "scene data" : region_text(region))};
    }
    const auto add = [&](std::vector<Bytes> parts, const std::string& source) {
        Result<RegionSave> save = read_region_save(std::move(parts), source, limits);
        return save ? joiner.add(std::move(save->world), source) : save.error();
    };
    Result<void> status =
        stored.parts.empty() || sql.failed() ? Result<void>{} : add(std::move(stored.parts), region_text(region));
    for (const Parcel& parcel : stored.parcels) {
        status = status ? add({parcel.save}, parcel_text(region)) : status;
    }
    return status;
}

/// Without a name, all.
Result<WorldExport> export_regions(SqlConnection& connection, std::optional<std::string_view> name,
                                   const Limits& limits) {
    SqlTransaction sql{connection, SqlAccess::read};
    check_world(sql);
    Joiner joiner{limits};
    for (const RegionInfo& region : name ? std::vector{RegionInfo{std::string{*name}}} : list_regions(sql)) {
        if (const Result<void> added = export_one(sql, region.name, limits, joiner); !added) {
            sql.fail(added.error());
        }
    }
    const Result<void> read = sql.commit();
    Bytes bytes;
    Result<SaveReport> written = read ? std::move(joiner).finish(Joiner::Outside::null, bytes) : read.error();
    WorldExport made;
    const Result<DecodeReport> decoded = written ? decode(bytes, made.snapshot, {.limits = limits}) : written.error();
    if (!decoded) {
        return decoded.error();
    }
    made.warnings = std::move(written->warnings);
    return made;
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
