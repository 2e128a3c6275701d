#include "format/packed/header.hpp"

#include "base/checksum.hpp"
#include "base/text.hpp"
#include "format/packed/known_types.hpp"
#include "layout/layout_codec.hpp"
#include "layout/value_codec.hpp"
#include "layout/value_keys.hpp"

#include <keepsake/version.hpp>

namespace keepsake::detail {
namespace {

template <class Entry, class Visit>
void for_each_field(Entry& entry, Visit visit) {
    [&](auto&... fields) { (visit(fields), ...); }(entry.ids, entry.id_width, entry.gaps, entry.unknown_fields,
                                                   entry.compression, entry.size, entry.stored_size, entry.checksum);
}

} // namespace

void write_type(const TableType& type, ByteWriter& out) {
    out.put(type.role);
    out.put_string(type.name);
    out.put_varint(type.version);
    out.put_bytes(type.signature);
    if (type.is_dynamic()) {
        write_nested_versions(type.nested, out);
    }
}

TableTypePtr read_type(ByteReader& in, const Limits& limits) {
    const auto role = in.get<Role>();
    std::string name = read_name(in);
    const std::uint32_t version = read_version(in);
    const auto layouts = std::make_shared<LayoutSet>();
    const Layout* layout = decode_layout(in, *layouts, limits);
    if (layout == nullptr || role > Role::resource) {
        return nullptr;
    }
    layouts->finish();
    const bool is_dynamic = layout->kind == Kind::value;
    const TableTypePtr type = is_dynamic ? make_dynamic_type(role, std::move(name), version, read_nested_versions(in))
                                         : make_table_type(role, std::move(name), version, *layout, layouts);
    if (role != Role::property) {
        return is_dynamic || layout->kind == Kind::structure ? type : nullptr;
    }
    const TableTypePtr property = find_property_type(type->name);
    const bool matches =
        property && (property->layout->is_tag() ? layout->is_tag() : property->signature == type->signature);
    return matches ? property : nullptr;
}

namespace {

Result<PackedHeader> read_content(ByteReader& in, PackedHeader header, const Limits& limits, KnownTypes* known) {
    const bool has_pixels = header.format_version == thumbnail_format_version;
    if (has_pixels) {
        header.pixels_size = in.get<std::uint32_t>();
        header.pixels_checksum = in.get<std::uint64_t>();
    }
    header.name = in.string().text();
    header.scene_version = read_version(in);
    if (in.get<std::uint8_t>() != 0) {
        header.time = read_date(in);
    }
    Result<Value> metadata = read_checked_object(in, limits);
    if (!metadata) {
        return metadata.error();
    }
    header.metadata = std::move(*metadata);
    for (std::size_t left = in.count(); left != 0; --left) {
        header.types.push_back(known != nullptr ? known->read(in, limits) : read_type(in, limits));
        if (!header.types.back()) {
            return Error{ErrorCode::malformed,
                         concat("the description of table ", header.types.size(), " is not valid")};
        }
    }
    header.sections.resize(sections_before_tables + header.types.size());
    for (SectionEntry& entry : header.sections) {
        for_each_field(entry, [&]<class T>(T& field) { field = in.get<T>(); });
        if ((entry.id_width != 4 && entry.id_width != 8) || entry.compression > Compression::zstd ||
            (entry.compression == Compression::none && entry.size != entry.stored_size)) {
            in.fail();
        }
    }
    const bool is_one_resource =
        header.types.size() == 1 && header.types.front()->role == Role::resource && header.sections.front().ids == 0;
    const Bytes* place = thumbnail_pixels(header.metadata);
    if (!in.ok() || in.left() != 0 || (header.is_plain_data && !is_one_resource) ||
        (has_pixels && (place == nullptr || !place->empty()))) {
        return Error{ErrorCode::malformed, "the header is not valid"};
    }
    return header;
}

} // namespace

const Bytes* thumbnail_pixels(const Value& metadata) {
    return metadata[slot_key]["thumbnail"]["pixels"].get_if<Bytes>();
}

Bytes encode_header(const PackedHeader& header) {
    Bytes bytes;
    {
        ByteWriter out{bytes};
        begin_frame(header.is_plain_data ? FileKind::plain_data : FileKind::scene, out, header.format_version);
        Value metadata = header.metadata.empty() ? Value{} : header.metadata;
        Bytes pixels;
        if (header.format_version == thumbnail_format_version) {
            pixels.swap(*metadata[slot_key]["thumbnail"]["pixels"].get_if<Bytes>());
            out.put(static_cast<std::uint32_t>(pixels.size()));
            out.put(checksum(pixels));
        }
        out.put_string(header.name);
        out.put_varint(header.scene_version);
        out.put(header.time.has_value());
        if (header.time) {
            write_date(*header.time, out);
        }
        encode_value(metadata, out);
        out.put_varint(header.types.size());
        for (const TableTypePtr& type : header.types) {
            write_type(*type, out);
        }
        for (const SectionEntry& entry : header.sections) {
            for_each_field(entry, [&](auto field) { out.put(field); });
        }

        end_frame(out);
        out.put_bytes(pixels);
    }
    return bytes;
}

std::uint64_t header_size(ByteView start) noexcept {
    ByteReader in{start};
    in.bytes(packed_magic.size());
    const bool has_pixels = in.get<std::uint16_t>() == thumbnail_format_version;
    in.bytes(preamble_size - packed_magic.size() - sizeof(std::uint16_t));
    return frame_size(start) + (has_pixels ? in.get<std::uint32_t>() : 0);
}

Result<PackedHeader> decode_header_block(const Frame& frame, const Limits& limits, FileKind expected,
                                         KnownTypes* known) {
    if (frame.kind != FileKind::scene && frame.kind != FileKind::plain_data) {
        return wrong_kind(expected, frame.kind);
    }
    ByteReader body{frame.block};
    return read_content(body, {frame.format_version, frame.kind == FileKind::plain_data}, limits, known);
}

Result<void> read_pixels(ByteView rest, PackedHeader& header) {
    if (header.format_version != thumbnail_format_version) {
        return {};
    }
    if (rest.size() < header.pixels_size) {
        return Error{ErrorCode::damaged, "the packed file is cut short: it ends inside its thumbnail"};
    }
    const ByteView pixels = rest.first(header.pixels_size);
    if (checksum(pixels) != header.pixels_checksum) {
        return Error{ErrorCode::damaged, "the packed file is damaged: its thumbnail fails its checksum"};
    }
    header.metadata[slot_key]["thumbnail"]["pixels"] = to_bytes(pixels);
    return {};
}

Result<PackedHeader> decode_header(ByteView file, const Limits& limits, FileKind expected, KnownTypes* known) {
    const Result<Frame> frame = read_frame(file);
    Result<PackedHeader> header = frame ? decode_header_block(*frame, limits, expected, known) : frame.error();
    if (!header) {
        return header;
    }
    const Result<void> pixels = read_pixels(file.subspan(static_cast<std::size_t>(frame_size(file))), *header);
    return pixels ? std::move(header) : pixels.error();
}

Result<Value> read_checked_object(ByteReader& in, const Limits& limits) {
    const std::byte* start = in.position();
    if (skip_value(in, scene_value_levels(limits)).too_deep) {
        return nested_too_deep(limits);
    }
    Value value = in.ok() ? decode_value(in.since(start)) : Value{};
    if (!in.ok() || (!value.is_null() && value.kind() != Value::Kind::object)) {
        return Error{ErrorCode::malformed, "a value is not valid"};
    }
    const Result<void> distinct = check_distinct_keys(in.since(start));
    return distinct ? Result<Value>{std::move(value)} : distinct.error();
}

} // namespace keepsake::detail
