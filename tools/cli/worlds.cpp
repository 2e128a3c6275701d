#include "destination.hpp"
#include "files.hpp"
#include "system.hpp"
#include "world_commands.hpp"

#include <keepsake/postgres.hpp>
#include <keepsake/sqlite.hpp>
#include <keepsake/text.hpp>

#include <iomanip>
#include <sstream>

namespace cli {
namespace {

template <class Database>
ks::Result<ks::WorldDatabase> of_any_kind(ks::Result<Database> database) {
    return database ? ks::Result<ks::WorldDatabase>{std::move(*database)} : database.error();
}

ks::Result<ks::WorldDatabase> open_world(const std::string& world, [[maybe_unused]] bool creates = false) {
    if (world.starts_with("postgresql://") || world.starts_with("postgres://")) {
#ifdef KEEPSAKE_HAS_POSTGRES
        return of_any_kind(ks::PostgresDatabase::open(world));
#else
        return ks::Error{ks::ErrorCode::invalid_argument, "that world needs a keepsake that was built with libpq"};
#endif
    }
#ifdef KEEPSAKE_HAS_SQLITE
    return of_any_kind(ks::SqliteDatabase::open(path_of(world), {.create = creates}));
#else
    return ks::Error{ks::ErrorCode::invalid_argument, "that world needs a keepsake that was built with SQLite"};
#endif
}

std::string regions_as_json(const std::vector<ks::RegionInfo>& regions) {
    ks::Value list = ks::Value::Array{};
    for (const ks::RegionInfo& region : regions) {
        list.push_back(ks::Value::Object{{"name", region.name},
                                         {"bytes", region.bytes},
                                         {"deltas", region.deltas},
                                         {"arrivals", region.arrivals},
                                         {"server", region.server.empty() ? ks::Value{} : region.server}});
    }
    return ks::to_json(list, true) + "\n";
}

std::string regions_as_table(const std::vector<ks::RegionInfo>& regions) {
    std::ostringstream table;
    const auto add_row = [&](const auto& bytes, const auto& deltas, const auto& arrivals, const std::string& rest) {
        table << std::setw(12) << bytes << std::setw(8) << deltas << std::setw(10) << arrivals << "  " << rest << '\n';
    };
    add_row("Bytes", "Deltas", "Arrivals", "Region");
    for (const ks::RegionInfo& region : regions) {
        add_row(region.bytes, region.deltas, region.arrivals,
                (region.name.empty() ? "(scene data)" : ks::printable(region.name)) +
                    (region.server.empty() ? "" : "  held by " + ks::printable(region.server)));
    }
    return table.str();
}

} // namespace

Exit run(const Regions& command) {
    ks::Result<ks::WorldDatabase> database = open_world(command.world);
    const ks::Result<std::vector<ks::RegionInfo>> regions = database ? database->regions() : database.error();
    return regions ? print(command.json ? regions_as_json(*regions) : regions_as_table(*regions))
                   : fail(regions.error());
}

Exit run(const Export& command) {
    if (is_same_file(command.output.file, command.world)) {
        return fail_usage("the output would replace the world");
    }
    const std::optional<Destination> destination = Destination::of(command.output);
    if (!destination) {
        return Exit::trouble;
    }
    ks::Result<ks::WorldDatabase> database = open_world(command.world);
    const ks::Result<ks::WorldExport> made = !database        ? database.error()
                                             : command.region ? database->export_region(*command.region)
                                                              : database->export_all();
    if (!made) {
        return fail(made.error());
    }
    warn(made->warnings);
    return destination->write(made->snapshot);
}

Exit run(const CopyWorld& command) {
    ks::Result<ks::WorldDatabase> from = open_world(command.from);
    // First, so that a mistake leaves no empty file.
    const ks::Result<std::vector<ks::RegionInfo>> readable = from ? from->regions() : from.error();
    ks::Result<ks::WorldDatabase> to = readable ? open_world(command.to, true) : readable.error();
    const ks::Result<void> copied = to ? from->copy_to(*to) : to.error();
    return copied ? Exit::success : fail(copied.error());
}

} // namespace cli
