#include "base/checksum.hpp"
#include "base/tasks.hpp"
#include "base/text.hpp"
#include "format/packed/compression.hpp"
#include "format/packed/packed.hpp"
#include "layout/layout_codec.hpp"
#include "layout/value_codec.hpp"
#include "snapshot/row_check.hpp"

#include <algorithm>
#include <numeric>

namespace keepsake::detail {
namespace {

Error not_valid(std::string_view what) {
    return {ErrorCode::malformed, concat("its ", what, " are not valid")};
}

/// The ids and gaps that every section starts with.
Result<void> read_order(ByteReader& in, const SectionEntry& entry, IdColumn& ids, std::vector<Gap>& gaps) {
    ids.borrow(in.bytes(std::uint64_t{entry.ids} * entry.id_width), entry.id_width);
    ByteReader pairs{in.bytes(std::uint64_t{entry.gaps} * 16)};
    while (pairs.left() != 0) {
        const Gap gap{pairs.get<std::uint64_t>(), pairs.get<std::uint64_t>()};
        if (gap.position > entry.ids + gaps.size() || (!gaps.empty() && gap.position <= gaps.back().position)) {
            return not_valid("gaps");
        }
        gaps.push_back(gap);
    }
    if (!in.ok()) {
        return Error{ErrorCode::malformed,
                     concat("it is too short for the ", entry.ids, " ids and ", entry.gaps, " gaps that it claims")};
    }
    return {};
}

Result<void> read_entities(ByteReader& in, const SectionEntry& entry, SnapshotData& world) {
    HandleState& handles = world.handles;
    Result<void> order = read_order(in, entry, world.entities, handles.gaps);
    world.entities.own();
    if (!order) {
        return order;
    }
    handles.slot_bits = in.get<std::uint8_t>();
    if (handles.slot_bits != 0) {
        handles.aliases.resize(in.count(16));
        for (Alias& alias : handles.aliases) {
            alias = {in.get<Id>(), in.get<std::uint64_t>()};
        }

        const std::size_t dead = in.count(4);
        const auto width = in.get<std::uint8_t>();
        if (width != 4 && width != 8) {
            return not_valid("dead handles");
        }
        handles.free_list.assign(in.bytes(std::uint64_t{dead} * width), width);
    }
    return in.ok() && in.left() == 0 ? Result<void>{} : not_valid("handles");
}

Result<void> read_values(ByteReader& in, bool compressed, SnapshotData& world, const Limits& limits) {
    // One byte can stand for a whole Value, so the size of the content alone does not bound the memory.
    ByteReader ahead = in;
    const std::size_t values =
        skip_value(ahead, scene_value_levels(limits)).count + skip_value(ahead, scene_value_levels(limits)).count;
    if (compressed && values > std::max<std::uint64_t>(limits.max_decompressed_bytes / sizeof(Value), 1024)) {
        return content_too_large(limits);
    }
    for (Value* target : {&world.data, &world.unknown_keys}) {
        Result<Value> value = read_checked_object(in, limits);
        if (!value) {
            return value.error();
        }
        *target = std::move(*value);
    }
    return in.left() == 0 ? Result<void>{} : not_valid("values");
}

Result<void> read_table(ByteReader& in, const SectionEntry& entry, Table& table, const Limits& limits,
                        Expansion& expansion) {
    if (Result<void> order = read_order(in, entry, table.ids, table.gaps); !order) {
        return order;
    }
    if (table.type->role == Role::resource) {
        table.ids.push_back(no_id);
        if (table.size() != 1) {
            return not_valid("ids");
        }
    }
    if (entry.unknown_fields != 0) {
        table.unknown_versions = read_nested_versions(in);
    }
    for (std::uint32_t i = 0; i < entry.unknown_fields; ++i) {
        const std::uint64_t row = in.varint();
        const std::byte* start = in.position();
        if (const Result<Value> fields = read_checked_object(in, limits); !fields) {
            return fields.error();
        }
        if (row >= table.size() || (i != 0 && row <= table.unknown_fields.back().row) ||
            table.type->role == Role::property) {
            return not_valid("unknown fields");
        }
        table.unknown_fields.push_back({static_cast<std::size_t>(row), to_bytes(in.since(start))});
    }
    table.borrowed = in.bytes(in.left());
    return check_rows(table, limits, expansion);
}

Result<void> check_sizes(const PackedHeader& header, std::uint64_t available, const Limits& limits) {
    std::uint64_t allowed = limits.max_decompressed_bytes;
    for (const SectionEntry& entry : header.sections) {
        if (entry.stored_size > available) {
            return Error{ErrorCode::damaged, "the packed file is cut short"};
        }
        available -= entry.stored_size;
        const std::uint64_t unpacked = entry.compression != Compression::none ? entry.size : 0;
        if (unpacked > allowed) {
            return content_too_large(limits);
        }
        allowed -= unpacked;
    }
    if (available != 0) {
        return Error{ErrorCode::damaged, concat("the packed file has ", available, " bytes after its end")};
    }
    return {};
}

/// A section as the file has it.
struct StoredSection {
    /// Verifies the checksum and decompresses, the first time. That needs no other section.
    const Result<Bytes>& open() {
        if (opened) {
            return *opened;
        }
        if (checksum(bytes) != entry.checksum) {
            return opened.emplace(
                Error{ErrorCode::damaged, "the packed file is damaged: this section fails its checksum"});
        }
        const bool unpacks = is_wanted && entry.compression != Compression::none;
        return opened.emplace(unpacks ? decompress_section(bytes, entry, type ? type->row_size() : 0) : Bytes{});
    }

    const SectionEntry& entry;
    ByteView bytes;
    /// Null for the sections before the tables.
    TableTypePtr type;
    bool is_wanted = true;
    std::optional<Result<Bytes>> opened = {};
};

std::vector<StoredSection> find_sections(ByteReader in, const PackedHeader& header, const ReadRequest& request) {
    std::vector<StoredSection> sections;
    sections.reserve(header.sections.size());
    for (const SectionEntry& entry : header.sections) {
        const std::size_t index = sections.size();
        TableTypePtr type = index >= sections_before_tables ? header.types[index - sections_before_tables] : nullptr;
        const bool is_wanted = !type || type->role != Role::component || !request.wants || request.wants(type->name);
        sections.push_back({entry, in.bytes(entry.stored_size), std::move(type), is_wanted});
    }
    std::vector<std::uint64_t> sizes(sections.size());
    std::ranges::transform(header.sections, sizes.begin(), &SectionEntry::size);
    if (is_worth_sharing(request.executor, std::accumulate(sizes.begin(), sizes.end(), std::uint64_t{0}))) {
        run_tasks(request.executor, sizes, [&](std::size_t i) { static_cast<void>(sections[i].open()); });
    }
    return sections;
}

Result<void> read_section(StoredSection section, std::size_t index, SnapshotData& world, const Limits& limits,
                          Expansion& expansion) {
    const SectionEntry& entry = section.entry;
    const Result<Bytes>& unpacked = section.open();
    if (!unpacked) {
        return unpacked.error();
    }
    if (!section.is_wanted) {
        return {};
    }
    Table table;
    table.type = section.type;
    table.stored_size = entry.stored_size;
    table.stands_alone = world.is_plain_data;
    const bool compressed = entry.compression != Compression::none;
    ByteReader in{compressed ? *unpacked : section.bytes};
    if (!table.type && (entry.unknown_fields != 0 || (index != 0 && (entry.ids != 0 || entry.gaps != 0)))) {
        return not_valid("counts");
    }
    if (!table.type) {
        return index == 0 ? read_entities(in, entry, world) : read_values(in, compressed, world, limits);
    }
    Result<void> read = read_table(in, entry, table, limits, expansion);
    if (read) {
        if (compressed) {
            table.own();
        }
        world.tables.push_back(std::move(table));
    }
    return read;
}

} // namespace

Error content_too_large(const Limits& limits) {
    return {ErrorCode::limit_exceeded, concat("the decompressed content is larger than the limit of ",
                                              limits.max_decompressed_bytes, " bytes (max_decompressed_bytes)")};
}

Result<void> read_packed_section(ByteView stored, const PackedHeader& header, std::size_t index, SnapshotData& world,
                                 const Limits& limits, Expansion& expansion) {
    TableTypePtr type = index >= sections_before_tables ? header.types[index - sections_before_tables] : nullptr;
    return read_section({header.sections[index], stored, std::move(type)}, index, world, limits, expansion);
}

std::string_view section_name(const PackedHeader& header, std::size_t index) {
    if (index >= sections_before_tables) {
        return header.types[index - sections_before_tables]->name;
    }
    return index == 0 ? "entities" : "sceneData";
}

void read_packed(ByteView file, const ReadRequest& request, Decoded& result, Problems& problems) {
    Result<PackedHeader> header = decode_header(file, problems.limits(), request.expected, request.known_types);
    if (!header) {
        problems.stop(header.error());
        return;
    }
    ByteReader in{file};
    in.bytes(header_size(file));
    if (const Result<void> sizes = check_sizes(*header, in.left(), problems.limits()); !sizes) {
        problems.stop(sizes.error());
        return;
    }

    SnapshotData& world = result.world;
    Expansion expansion;
    world.is_plain_data = header->is_plain_data;
    std::vector<StoredSection> sections = find_sections(in, *header, request);
    for (std::size_t i = 0; i < sections.size() && !problems.stopped(); ++i) {
        const auto offset = static_cast<std::size_t>(sections[i].bytes.data() - file.data());
        const Result<void> read = read_section(std::move(sections[i]), i, world, problems.limits(), expansion);
        if (!read) {
            const Error error{read.error().code, concat("section ", quote(section_name(*header, i)), " at byte ",
                                                        offset, ": ", read.error().message)};
            // Without the entities, every row would be reported.
            i == 0 ? problems.stop(error) : problems.fail(error);
        }
    }
    world.name = std::move(header->name);
    world.scene_version = header->scene_version;
    world.time = header->time;
    world.metadata = std::move(header->metadata);
    world.may_dangle = true;

    result.index = IdIndex{world.entities};
    for (const IdIndex::Position position : result.index.repeats()) {
        problems.stop({ErrorCode::duplicate, concat("duplicate id ", world.entities[position])});
    }
    if (result.index.contains(no_id)) {
        problems.stop({ErrorCode::malformed, concat("the id ", no_id, " is reserved for no entity")});
    }
}

} // namespace keepsake::detail
