#include "world/tables.hpp"

#include "base/file.hpp"
#include "base/text.hpp"
#include "snapshot/alias_map.hpp"

#include <keepsake/guid.hpp>

#include <algorithm>
#include <map>

namespace keepsake::detail {
namespace {

constexpr std::int64_t world_format = 1;

std::int64_t sql_number(Id id) {
    return static_cast<std::int64_t>(bits_of(id));
}
Id id_in(const SqlRow& row, int column) {
    return Id{static_cast<std::uint64_t>(row.number(column))};
}

bool has_world(SqlTransaction& sql) {
    bool found = false;
    sql.each(std::string{sql.dialect().find_table}, {std::string_view{"keepsake_world"}},
             [&](const SqlRow&) { found = true; });
    return found;
}

/// False if they are there.
bool create_tables(SqlTransaction& sql) {
    if (!sql.dialect().lock_set_up.empty()) {
        sql.run(std::string{sql.dialect().lock_set_up});
    }
    if (has_world(sql)) {
        return false;
    }
    const std::string_view bytes = sql.dialect().bytes_type;
    sql.run("CREATE TABLE keepsake_world (format BIGINT NOT NULL, last_server BIGINT NOT NULL)");
    sql.run("INSERT INTO keepsake_world VALUES ($1, 0)", {world_format});
    sql.run("CREATE TABLE keepsake_servers (number BIGINT PRIMARY KEY, name TEXT NOT NULL, expires BIGINT NOT NULL, "
            "last_commit BIGINT NOT NULL)");
    // Such a table is one tree in SQLite, so a change writes one page.
    const std::string_view by_key_alone = sql.dialect().is_shared ? "" : " WITHOUT ROWID";
    sql.run(concat("CREATE TABLE keepsake_leases (region TEXT PRIMARY KEY, server BIGINT NOT NULL)", by_key_alone));
    sql.run(concat("CREATE TABLE keepsake_parts (region TEXT NOT NULL, number BIGINT NOT NULL, bytes ", bytes,
                   " NOT NULL, PRIMARY KEY (region, number))"));
    sql.run(concat("CREATE TABLE keepsake_parcels (region TEXT NOT NULL, number BIGINT NOT NULL UNIQUE, bytes ", bytes,
                   " NOT NULL, PRIMARY KEY (region, number))"));
    sql.run(concat("CREATE TABLE keepsake_entities (id BIGINT PRIMARY KEY, is_dead BIGINT NOT NULL)", by_key_alone));
    return true;
}

/// Runs a statement for lists of the ids, which stand between `before` and `after`. They are numbers of ours.
void for_each_list(
    SqlTransaction& sql, std::span<const Id> ids, std::string_view before, std::string_view between,
    std::string_view after, SqlConnection::RowVisitor visit = [](const SqlRow&) {}) {
    constexpr std::size_t most = 500;
    // Without a network, a statement that is prepared once is quicker.
    if (!sql.dialect().is_shared) {
        const std::string statement = ids.empty() ? "" : concat(before, "$1", after);
        for (const Id id : ids) {
            sql.each(statement, {sql_number(id)}, visit);
        }
        return;
    }
    for (std::size_t first = 0; first < ids.size(); first += most) {
        std::string statement{before};
        for (const Id id : ids.subspan(first, std::min(most, ids.size() - first))) {
            statement.append(concat(sql_number(id), between));
        }
        statement.resize(statement.size() - between.size());
        sql.each(statement.append(after), {}, visit);
    }
}

void set_entities(SqlTransaction& sql, std::span<const Id> ids, bool are_dead) {
    const std::string_view end = are_dead ? ", 1)" : ", 0)";
    for_each_list(sql, ids, "INSERT INTO keepsake_entities VALUES (", concat(end, ", ("),
                  concat(end, " ON CONFLICT (id) DO UPDATE SET is_dead = excluded.is_dead"));
}

void add_row(SqlTransaction& sql, std::string_view table, std::string_view region, std::int64_t number,
             ByteView bytes) {
    sql.run(concat("INSERT INTO ", table, " VALUES ($1, $2, $3)"), {region, number, bytes});
}

} // namespace

bool Batch::empty() const noexcept {
    return parts.empty() && sent.empty() && received.empty() && born.empty() && dead.empty() && released.empty();
}

std::uint64_t Batch::bytes() const noexcept {
    std::uint64_t total = (received.size() + born.size() + dead.size()) * sizeof(Id);
    for (const Part& part : parts) {
        total += part.bytes.size();
    }
    for (const Parcel& parcel : sent) {
        total += parcel.save.size();
    }
    return total;
}

std::string region_text(std::string_view region) {
    return region.empty() ? "the scene data" : concat("region ", quote(region));
}

std::string parcel_text(std::string_view region) {
    return region_text(region) + ", entities that were sent to it";
}

void check_world(SqlTransaction& sql) {
    if (!has_world(sql)) {
        return sql.fail({ErrorCode::wrong_kind, "the database holds no world"});
    }
    if (const std::int64_t format = sql.number("SELECT format FROM keepsake_world", {}, 0); format > world_format) {
        sql.fail({ErrorCode::newer_format,
                  concat("the world has format ", format, ", and this release of Keepsake reads ", world_format)});
    } else if (format != world_format) {
        sql.fail({ErrorCode::damaged, "the table keepsake_world has no format"});
    }
}

std::vector<RegionInfo> list_regions(SqlTransaction& sql) {
    std::map<std::string, RegionInfo, std::less<>> by_name;
    for (const auto& [table, count] :
         {std::pair{"keepsake_parts", &RegionInfo::deltas}, std::pair{"keepsake_parcels", &RegionInfo::arrivals}}) {
        sql.each(concat("SELECT region, CAST(sum(length(bytes)) AS BIGINT), count(NULLIF(number, 0)) FROM ", table,
                        " GROUP BY region"),
                 {}, [&, counted = count](const SqlRow& row) {
                     RegionInfo& info = by_name[std::string{row.bytes(0).text()}];
                     info.bytes += static_cast<std::uint64_t>(row.number(1));
                     info.*counted = static_cast<std::size_t>(row.number(2));
                 });
    }
    sql.each(
        concat("SELECT region, name FROM keepsake_leases JOIN keepsake_servers ON server = number WHERE expires >= ",
               sql.dialect().now),
        {}, [&](const SqlRow& row) {
            if (const auto found = by_name.find(row.bytes(0).text()); found != by_name.end()) {
                found->second.server = row.bytes(1).text();
            }
        });
    std::vector<RegionInfo> regions;
    for (auto& [name, info] : by_name) {
        regions.emplace_back(std::move(info)).name = name;
    }
    return regions;
}

StoredRegion read_region(SqlTransaction& sql, std::string_view region, const Limits& limits) {
    StoredRegion stored;
    // A part that is past the limit stays in the database.
    const auto select = [&](std::string_view table, FunctionRef<void(const SqlRow&)> take) {
        const auto most = static_cast<std::int64_t>(std::min<std::uint64_t>(limits.max_input_bytes, INT64_MAX));
        sql.each(
            concat("SELECT number, CASE WHEN length(bytes) <= $2 THEN bytes END, CAST(length(bytes) AS BIGINT) FROM ",
                   table, " WHERE region = $1 ORDER BY number"),
            {region, most}, [&](const SqlRow& row) {
                row.number(2) > most ? sql.fail(too_large(region_text(region), limits)) : take(row);
            });
    };
    select("keepsake_parts", [&](const SqlRow& row) {
        if (row.number(0) != std::ssize(stored.parts)) {
            sql.fail(
                {ErrorCode::damaged, concat(region_text(region), ": its part ", stored.parts.size(), " is missing")});
        }
        stored.parts.push_back(to_bytes(row.bytes(1)));
    });
    select("keepsake_parcels", [&](const SqlRow& row) {
        stored.parcels.push_back({id_in(row, 0), std::string{region}, to_bytes(row.bytes(1))});
    });
    return stored;
}

void copy_world(SqlTransaction& from, SqlTransaction& to) {
    if (!create_tables(to)) {
        return to.fail({ErrorCode::invalid_argument, "it holds a world already"});
    }
    // Ids have their server's number in them, so the copy counts on.
    to.run("UPDATE keepsake_world SET last_server = $1",
           {from.number("SELECT last_server FROM keepsake_world", {}, 0)});
    for (const RegionInfo& region : list_regions(from)) {
        for (const std::string_view table : {"keepsake_parts", "keepsake_parcels"}) {
            from.each(concat("SELECT number, bytes FROM ", table, " WHERE region = $1"),
                      {std::string_view{region.name}},
                      [&](const SqlRow& row) { add_row(to, table, region.name, row.number(0), row.bytes(1)); });
        }
    }
    for (const bool are_dead : {false, true}) {
        std::vector<Id> ids;
        do {
            const std::int64_t last = ids.empty() ? -1 : sql_number(ids.back());
            ids.clear();
            from.each("SELECT id FROM keepsake_entities WHERE id > $1 AND is_dead = $2 ORDER BY id LIMIT 50000",
                      {last, std::int64_t{are_dead ? 1 : 0}}, [&](const SqlRow& row) { ids.push_back(id_in(row, 0)); });
            set_entities(to, ids, are_dead);
        } while (!ids.empty() && !to.failed());
    }
}

Result<Session> Session::open(std::unique_ptr<SqlConnection> connection, std::string server,
                              std::chrono::milliseconds lease) {
    Session session;
    session.connection_ = std::move(connection);
    session.lease_ = lease.count();
    SqlTransaction sql{*session.connection_, SqlAccess::write};
    if (server.empty()) {
        server = sql.dialect().is_shared ? Guid::random().to_string() : "local";
    }
    if (!create_tables(sql)) {
        check_world(sql);
    }
    session.number_ =
        sql.number("UPDATE keepsake_world SET last_server = last_server + 1 RETURNING last_server", {}, 0);
    // One that has lost its leases but holds none that anybody wanted may yet go on; after a day it will not.
    constexpr std::int64_t day = 86'400'000;
    sql.run(concat("DELETE FROM keepsake_servers WHERE name = $1 OR expires + $2 < ", sql.dialect().now),
            {std::string_view{server}, day});
    sql.run(concat("INSERT INTO keepsake_servers VALUES ($1, $2, $3 + ", sql.dialect().now, ", 0)"),
            {session.number_, std::string_view{server}, session.lease_});
    const Result<void> done = sql.commit();
    return done ? Result<Session>{std::move(session)} : done.error();
}

void Session::fence_out(SqlTransaction& sql) {
    is_fenced_out_ = is_fenced_out_ || !sql.failed();
    sql.fail({ErrorCode::conflict, "this server has lost its regions, because its lease ran out or another opened the "
                                   "world under its name; open the world again, with a new scene"});
}

std::int64_t Session::fence(SqlTransaction& sql) {
    const std::int64_t last = sql.number(concat("UPDATE keepsake_servers SET expires = $2 + ", sql.dialect().now,
                                                " WHERE number = $1 RETURNING last_commit"),
                                         {number_, lease_}, -1);
    if (last < 0) {
        fence_out(sql);
    }
    return last;
}

Result<StoredRegion> Session::claim(std::string_view region, const Limits& limits) {
    SqlTransaction sql{*connection_, SqlAccess::claim};
    // The update changes nothing, but locks the row.
    sql.run("INSERT INTO keepsake_leases VALUES ($1, $2) ON CONFLICT (region) DO UPDATE SET server = "
            "keepsake_leases.server",
            {region, number_});
    const std::int64_t owner = sql.number(
        "SELECT server FROM keepsake_leases, keepsake_servers WHERE region = $1 AND number = $2", {region, number_}, 0);
    if (owner == 0) {
        fence_out(sql);
    }
    if (owner != number_) {
        sql.run(concat("DELETE FROM keepsake_servers WHERE number = $1 AND expires < ", sql.dialect().now), {owner});
        sql.each("SELECT name FROM keepsake_servers WHERE number = $1", {owner}, [&](const SqlRow& row) {
            sql.fail({ErrorCode::conflict,
                      concat(region_text(region), " is held by the server ", quote(row.bytes(0).text()))});
        });
        sql.run("UPDATE keepsake_leases SET server = $2 WHERE region = $1", {region, number_});
    }
    StoredRegion stored = read_region(sql, region, limits);
    const Result<void> done = sql.commit();
    return done ? Result<StoredRegion>{std::move(stored)} : done.error();
}

Result<void> Session::release(std::string_view region) {
    SqlTransaction sql{*connection_, SqlAccess::claim};
    sql.run("DELETE FROM keepsake_leases WHERE region = $1 AND server = $2", {region, number_});
    return sql.commit();
}

Result<void> Session::write(const Batch& batch) {
    SqlTransaction sql{*connection_, SqlAccess::write};
    const auto commit = static_cast<std::int64_t>(batch.commit);
    if (fence(sql) >= commit) {
        return sql.commit();
    }
    sql.run("UPDATE keepsake_servers SET last_commit = $2 WHERE number = $1", {number_, commit});
    for (const auto& [region, number, bytes] : batch.parts) {
        if (number == 0) {
            sql.run("DELETE FROM keepsake_parts WHERE region = $1", {std::string_view{region}});
        }
        if (!bytes.empty()) {
            add_row(sql, "keepsake_parts", region, number, bytes);
        }
    }
    for (const auto& [number, region, save] : batch.sent) {
        add_row(sql, "keepsake_parcels", region, sql_number(number), save);
    }
    for_each_list(sql, batch.received, "DELETE FROM keepsake_parcels WHERE number IN (", ", ", ")");
    set_entities(sql, batch.born, false);
    const auto first_of_level = std::ranges::find_if(batch.dead, is_of_a_level);
    for_each_list(sql, {batch.dead.begin(), first_of_level}, "DELETE FROM keepsake_entities WHERE id IN (", ", ", ")");
    set_entities(sql, {first_of_level, batch.dead.end()}, true);
    for (const std::string_view region : batch.released) {
        sql.run("DELETE FROM keepsake_leases WHERE region = $1 AND server = $2", {region, number_});
    }
    return sql.commit();
}

Result<void> Session::renew() {
    SqlTransaction sql{*connection_, SqlAccess::claim};
    fence(sql);
    return sql.commit();
}

Result<std::vector<Parcel>> Session::parcels(FunctionRef<bool(Id)> known) {
    SqlTransaction sql{*connection_, SqlAccess::read};
    std::vector<Id> news;
    sql.each("SELECT number FROM keepsake_leases JOIN keepsake_parcels USING (region) WHERE server = $1", {number_},
             [&](const SqlRow& row) {
                 if (!known(id_in(row, 0))) {
                     news.push_back(id_in(row, 0));
                 }
             });
    std::vector<Parcel> found;
    for_each_list(sql, news, "SELECT number, region, bytes FROM keepsake_parcels WHERE number IN (", ", ",
                  ") ORDER BY number", [&](const SqlRow& row) {
                      found.push_back({id_in(row, 0), std::string{row.bytes(1).text()}, to_bytes(row.bytes(2))});
                  });
    const Result<void> done = sql.commit();
    return done ? Result<std::vector<Parcel>>{std::move(found)} : done.error();
}

Result<std::vector<Id>> Session::find_dead(std::vector<Id> entities) {
    if (entities.empty()) {
        return entities;
    }
    SqlTransaction sql{*connection_, SqlAccess::read};
    std::map<Id, bool> is_dead;
    for_each_list(sql, entities, "SELECT id, is_dead FROM keepsake_entities WHERE id IN (", ", ", ")",
                  [&](const SqlRow& row) { is_dead.emplace(id_in(row, 0), row.number(1) != 0); });
    std::erase_if(entities, [&](Id id) { return is_dead.contains(id) ? !is_dead.at(id) : is_of_a_level(id); });
    const Result<void> done = sql.commit();
    return done ? Result<std::vector<Id>>{std::move(entities)} : done.error();
}

Result<std::vector<Id>> Session::find_written(std::span<const Id> entities) {
    SqlTransaction sql{*connection_, SqlAccess::read};
    std::vector<Id> written;
    for_each_list(sql, entities, "SELECT id FROM keepsake_entities WHERE id IN (", ", ", ")",
                  [&](const SqlRow& row) { written.push_back(id_in(row, 0)); });
    std::ranges::sort(written);
    const Result<void> done = sql.commit();
    return done ? Result<std::vector<Id>>{std::move(written)} : done.error();
}

Result<bool> Session::is_world_empty() {
    SqlTransaction sql{*connection_, SqlAccess::read};
    const bool is_empty = list_regions(sql).empty();
    const Result<void> done = sql.commit();
    return done ? Result<bool>{is_empty} : done.error();
}

Result<void> Session::end() {
    SqlTransaction sql{*connection_, SqlAccess::claim};
    sql.run("DELETE FROM keepsake_leases WHERE server = $1", {number_});
    sql.run("DELETE FROM keepsake_servers WHERE number = $1", {number_});
    return sql.commit();
}

} // namespace keepsake::detail
