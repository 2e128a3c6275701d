#include "world/region_save.hpp"

#include "base/text.hpp"
#include "delta/loose_rows.hpp"
#include "delta/patch.hpp"
#include "format/decode.hpp"
#include "format/delta/delta_formats.hpp"
#include "format/detect.hpp"
#include "format/encode.hpp"

namespace keepsake::detail {
namespace {

bool marks_away(const Table& table) {
    return table.type->role == Role::component && table.type->name == away_type;
}

Result<RegionSave> read_checkpoint(Bytes bytes, std::string_view source, const Limits& limits,
                                   KnownTypes* known_types) {
    const auto kept = std::make_shared<const Bytes>(std::move(bytes));
    if (!looks_packed(*kept)) {
        return Error{ErrorCode::damaged, concat(source, ": it is no packed save")};
    }
    Problems problems{{.source = source, .limits = limits}};
    Decoded decoded = read_save(*kept, {.known_types = known_types}, problems);
    if (problems.failed()) {
        return decoded.messages(problems).errors.front();
    }
    return RegionSave{kept, std::move(decoded.world), std::move(decoded.index)};
}

} // namespace

Result<RegionSave> read_region_save(std::vector<Bytes> parts, std::string_view source, const Limits& limits,
                                    KnownTypes* known_types) {
    Result<RegionSave> save =
        parts.empty() ? RegionSave{} : read_checkpoint(std::move(parts.front()), source, limits, known_types);
    if (!save || parts.size() <= 1) {
        return save;
    }
    SnapshotData& world = save->world;
    world.entities.own();
    std::ranges::for_each(world.tables, &Table::own);
    for (std::size_t part = 1; part < parts.size(); ++part) {
        const std::string place = concat(source, ", delta ", part);
        Problems problems{{.source = place, .limits = limits}};
        if (const DecodedDelta read = read_delta(parts[part], problems); !problems.failed()) {
            patch_snapshot(world, read.delta, problems);
        }
        if (problems.failed()) {
            return word_problems(problems, {}).errors.front();
        }
    }
    Problems problems{{.source = source, .limits = limits}};
    Bytes folded;
    const Result<SaveReport> written =
        write_save(world, {.format = Format::packed, .limits = limits}, problems, folded);
    return written ? read_checkpoint(std::move(folded), source, limits, known_types) : written.error();
}

void add_away(SnapshotData& world, std::span<const Id> entities) {
    if (entities.empty()) {
        return;
    }
    const LooseRow mark = dynamic_row(Role::component, away_type, Value::Object{});
    TableBuilder marks{mark.type};
    for (const Id id : entities) {
        world.entities.push_back(id);
        marks.add_row(mark.bytes, id);
    }
    world.tables.push_back(marks.finish());
}

std::vector<Id> away_in(const SnapshotData& world) {
    std::vector<Id> away;
    for (const Table& table : world.tables) {
        if (marks_away(table)) {
            table.ids.for_each([&](std::size_t, Id id) { away.push_back(id); });
        }
    }
    std::ranges::sort(away);
    away.erase(std::ranges::unique(away).begin(), away.end());
    return away;
}

void unmark_away(SnapshotData& world) {
    std::erase_if(world.tables, marks_away);
}

std::vector<Id> members_of(const SnapshotData& world) {
    const std::vector<Id> away = away_in(world);
    std::vector<Id> members;
    members.reserve(world.entities.size());
    world.entities.for_each([&](std::size_t, Id id) {
        if (!std::ranges::binary_search(away, id)) {
            members.push_back(id);
        }
    });
    return members;
}

} // namespace keepsake::detail
