#include "base/checksum.hpp"
#include "base/processor.hpp"
#include "base/tasks.hpp"
#include "base/value_tools.hpp"
#include "format/packed/compression.hpp"
#include "format/packed/packed.hpp"
#include "layout/layout_codec.hpp"
#include "layout/value_codec.hpp"

#include <algorithm>

namespace keepsake::detail {
namespace {

/// A section as the pieces that already lie in memory, and the few bytes that had to be made for it.
struct Section {
    SectionEntry entry;
    IdColumn ids;
    Bytes made;
    std::vector<ByteView> rows;
    std::size_t row_size = 0;

    template <class Visit>
    void for_each_piece(Visit visit) const {
        visit(ids.bytes());
        visit(ByteView{made});
        std::ranges::for_each(rows, visit);
    }
};

template <class WriteRest>
Section make_section(const IdColumn& ids, const std::vector<Gap>& gaps, WriteRest write_rest) {
    Section section;
    section.ids.borrow(ids.bytes(), ids.width());
    section.ids.set_aliases(ids.aliases());
    section.ids.resolve();
    section.entry.ids = static_cast<std::uint32_t>(ids.size());
    section.entry.id_width = static_cast<std::uint8_t>(section.ids.width());
    section.entry.gaps = static_cast<std::uint32_t>(gaps.size());
    {
        ByteWriter out{section.made};
        for (const Gap& gap : gaps) {
            out.put(gap.position);
            out.put(gap.handle);
        }
        write_rest(out);
    }
    return section;
}

Section entities_section(const SnapshotData& world) {
    const HandleState& handles = world.handles;
    return make_section(world.entities, handles.gaps, [&](ByteWriter& out) {
        out.put(static_cast<std::uint8_t>(handles.slot_bits));
        if (handles.slot_bits == 0) {
            return;
        }
        const std::vector<Alias> aliases = list_aliases(world);
        static_assert(sizeof(Alias) == 2 * sizeof(std::uint64_t));
        out.put_varint(aliases.size());
        out.put_bytes({aliases.data(), std::span{aliases}.size_bytes()});
        out.put_varint(handles.free_list.size());
        out.put(static_cast<std::uint8_t>(handles.free_list.width()));
        out.put_bytes(handles.free_list.bytes());
    });
}

Section values_section(const SnapshotData& world) {
    return make_section({}, {}, [&](ByteWriter& out) {
        encode_value(sorted_by_key(world.data), out);
        encode_value(world.unknown_keys, out);
    });
}

Section table_section(const Table& table) {
    const IdColumn no_ids;
    Section section =
        make_section(table.type->role == Role::resource ? no_ids : table.ids, table.gaps, [&](ByteWriter& out) {
            if (!table.unknown_fields.empty()) {
                write_nested_versions(table.unknown_versions, out);
            }
            for (const UnknownRowFields& unknown : table.unknown_fields) {
                out.put_varint(unknown.row);
                out.put_bytes(unknown.fields);
            }
        });
    section.entry.unknown_fields = static_cast<std::uint32_t>(table.unknown_fields.size());
    section.rows = table.pages.empty() ? std::vector{table.rows()} : table.pages;
    section.row_size = table.type->row_size();
    return section;
}

/// Small parts are summed and copied while they are in the nearest cache, and the next are on their way meanwhile.
/// `put` returns where the part went.
template <class Put>
void write_plain(Section& section, RunningChecksum& sum, Put put) {
    constexpr std::size_t step = 1024;
    section.for_each_piece([&](ByteView piece) {
        for (std::size_t at = 0; at < piece.size(); at += step) {
            const ByteView part = piece.subspan(at, std::min(step, piece.size() - at));
            const std::byte* copy = put(part);
            for (std::size_t line = 4 * step; line < 5 * step; line += 64) {
                prefetch(part.data(), line);
                prefetch(copy, line);
            }
            sum.add(part);
        }
    });
    section.entry.checksum = sum.finish();
    section.entry.stored_size = section.entry.size;
}

void write_compressed(Section& section, ByteWriter& out) {
    Bytes content;
    content.reserve(static_cast<std::size_t>(section.entry.size));
    section.for_each_piece([&](ByteView piece) { content.insert(content.end(), piece.begin(), piece.end()); });
    const std::size_t start = out.size();
    compress_section(std::move(content), section.entry, section.row_size, out);
    section.entry.compression = Compression::zstd;
    section.entry.checksum = checksum(out.since(start));
    section.entry.stored_size = out.size() - start;
}

void write_in_turn(std::span<Section> sections, bool compress, ByteWriter& out) {
    RunningChecksum sum;
    for (Section& section : sections) {
        compress ? write_compressed(section, out) : write_plain(section, sum, [&](ByteView part) {
            out.put_bytes(part);
            return out.since(out.size() - part.size()).data();
        });
    }
}

void write_at_once(std::span<Section> sections, bool compress, ByteWriter& out, const Executor& executor) {
    std::vector<std::uint64_t> sizes;
    std::vector<std::size_t> starts{0};
    for (const Section& section : sections) {
        sizes.push_back(section.entry.size);
        starts.push_back(starts.back() + static_cast<std::size_t>(section.entry.size));
    }
    if (compress) {
        std::vector<Bytes> frames(sections.size());
        run_tasks(executor, sizes, [&](std::size_t i) {
            ByteWriter frame{frames[i]};
            write_compressed(sections[i], frame);
        });
        std::ranges::for_each(frames, [&](ByteView frame) { out.put_bytes(frame); });
        return;
    }
    std::byte* content = out.claim(starts.back());
    run_tasks(executor, sizes, [&](std::size_t i) {
        RunningChecksum sum;
        write_plain(sections[i], sum, [at = content + starts[i]](ByteView part) mutable {
            std::memmove(at, part.data(), part.size());
            return std::exchange(at, at + part.size());
        });
    });
}

} // namespace

std::uint64_t write_packed(const SnapshotData& world, bool compress, ByteWriter& out, const Executor& executor,
                           Pixels pixels) {
    const Bytes* thumbnail =
        pixels == Pixels::apart && !world.is_plain_data ? thumbnail_pixels(world.metadata) : nullptr;
    PackedHeader header{.format_version = thumbnail != nullptr && thumbnail->size() <= UINT32_MAX
                                              ? thumbnail_format_version
                                              : packed_format_version,
                        .is_plain_data = world.is_plain_data,
                        .name = world.name,
                        .scene_version = world.scene_version,
                        .time = world.time,
                        .metadata = world.metadata};
    std::vector<Section> sections;
    sections.push_back(entities_section(world));
    sections.push_back(values_section(world));
    for (const Table* table : world.sorted_tables()) {
        header.types.push_back(table->type);
        sections.push_back(table_section(*table));
    }
    std::uint64_t content_size = 0;
    for (Section& section : sections) {
        section.for_each_piece([&](ByteView piece) { section.entry.size += piece.size(); });
        content_size += section.entry.size;
    }

    header.sections.resize(sections.size());
    const std::size_t header_room = encode_header(header).size();
    out.expect(header_room + (compress ? 0 : static_cast<std::size_t>(content_size)));
    out.claim(header_room);
    is_worth_sharing(executor, content_size) ? write_at_once(sections, compress, out, executor)
                                             : write_in_turn(sections, compress, out);
    std::ranges::transform(sections, header.sections.begin(), &Section::entry);
    std::ranges::copy(encode_header(header), out.since(0).begin());
    return content_size;
}

} // namespace keepsake::detail
