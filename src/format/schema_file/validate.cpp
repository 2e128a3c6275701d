#include "format/schema_file/validate.hpp"

#include "base/text.hpp"
#include "layout/archive_codec.hpp"
#include "migrate/fit.hpp"
#include "snapshot/references.hpp"
#include "snapshot/row_value.hpp"

#include <set>

namespace keepsake::detail {
namespace {

/// Finds in fitted rows what a load finds only as it builds the game's objects: a key that comes twice, and an archive
/// of a version that the game does not have.
class RowChecker {
public:
    RowChecker(const Table& table, const ArchiveVersions& archives, Problems& problems)
        : table_{table}, archives_{archives}, problems_{problems} {}

    void check() {
        for (; row_ < table_.size() && table_.type->layout->fixed_size == 0; ++row_) {
            in_ = ByteReader{table_.row(row_)};
            check(*table_.type->layout);
        }
    }

private:
    void check(const Layout& layout) {
        switch (layout.kind) {
        case Kind::structure:
            check_fields(layout);
            return;
        case Kind::array:
        case Kind::tuple:
        case Kind::list:
        case Kind::set:
        case Kind::map:
            check_elements(layout);
            return;
        case Kind::optional:
            if (in_.get<std::uint8_t>() != 0) {
                check(layout.element());
            }
            return;
        case Kind::variant: {
            const Trail::Step step{trail_, "value"};
            check(*layout.fields[static_cast<std::size_t>(in_.varint())].layout);
            return;
        }
        case Kind::archive:
            check_archive(read_archive(layout, in_));
            return;
        default:
            static_cast<void>(read_as_value(layout, in_));
        }
    }

    void check_fields(const Layout& layout) {
        in_.bytes(layout.is_tag() ? 1 : 0);
        for (const Field& field : layout.fields) {
            if (!table_.partial || in_.get<std::uint8_t>() != 0) {
                const Trail::Step step{trail_, field.key};
                check(*field.layout);
            }
        }
    }

    void check_elements(const Layout& layout) {
        const bool is_tuple = layout.kind == Kind::tuple;
        const std::size_t count = is_tuple                     ? layout.fields.size()
                                  : layout.kind == Kind::array ? layout.length
                                                               : in_.count();
        std::set<std::string_view> keys;
        for (std::size_t i = 0; i < count; ++i) {
            const Trail::Step step{trail_, i};
            ByteReader start = in_;
            check(*layout.fields[is_tuple ? i : 0].layout);
            if ((layout.kind == Kind::set || layout.kind == Kind::map) &&
                !keys.insert(start.bytes(start.left() - in_.left()).text()).second) {
                fail({ErrorCode::duplicate, "duplicate key"});
            }
            if (layout.kind == Kind::map) {
                check(layout.mapped());
            }
        }
    }

    void check_archive(const StoredArchive& archive) {
        for (const auto& [guid, name, version] : archive.versions) {
            const ArchiveVersion* latest = archives_.find(guid);
            if (latest == nullptr || version > latest->version) {
                fail({ErrorCode::version_mismatch,
                      concat("the archive has ", quote(name), " (", guid.to_string(), ") at version ", version,
                             ", and the schema ",
                             latest == nullptr ? "does not know it" : concat("at version ", latest->version))});
            }
        }
    }

    void fail(Error error) { problems_.fail(std::move(error), table_.place(row_, trail_.path())); }

    const Table& table_;
    const ArchiveVersions& archives_;
    Problems& problems_;
    std::size_t row_ = 0;
    ByteReader in_{{}};
    Trail trail_;
};

void fit_plain_data(Table& table, const Catalog& catalog, MigrationLog& log, Problems& problems) {
    if (const TableTypePtr type = Catalog::find(catalog.plain_data, table.type->name)) {
        fit_table(table, type, true, log, problems);
    } else {
        problems.fail({ErrorCode::unknown_type,
                       concat("the schema has no type ", quote(table.type->name), " for this plain data")});
    }
}

} // namespace

void check_against(Decoded& decoded, const SchemaModel& schema, Problems& problems) {
    SnapshotData& world = decoded.world;
    const Catalog& catalog = schema.catalog;
    MigrationLog log;
    if (!world.is_plain_data) {
        migrate_scene(world, catalog, log, problems);
        fit_tables(world, catalog, log, problems);
    } else if (!problems.failed()) {
        fit_plain_data(world.tables.front(), catalog, log, problems);
    }
    if (problems.stopped()) {
        return;
    }
    drop_dangling(world, decoded.index, problems);
    for (const Table& table : world.tables) {
        if (table.type ==
            Catalog::find(world.is_plain_data ? catalog.plain_data : catalog.of(table.type->role), table.type->name)) {
            RowChecker{table, schema.archives, problems}.check();
        }
    }
}

} // namespace keepsake::detail
