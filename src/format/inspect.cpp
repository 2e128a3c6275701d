#include "base/source_name.hpp"
#include "format/decode.hpp"
#include "format/detect.hpp"
#include "format/document/document_sizes.hpp"
#include "format/packed/header.hpp"

#include <keepsake/inspect.hpp>

#include <map>

namespace keepsake {
namespace {

using namespace detail;

/// Adds up the tables of each component type and version.
class Tally {
public:
    void add(const TableType& type, std::uint64_t count, std::uint64_t bytes) {
        if (type.role == Role::component && count != 0) {
            ComponentInfo& info =
                infos_.try_emplace({type.name, type.version}, ComponentInfo{type.name, type.version}).first->second;
            info.count += count;
            info.bytes += bytes;
        }
    }

    [[nodiscard]] std::vector<ComponentInfo> components() const {
        std::vector<ComponentInfo> components;
        components.reserve(infos_.size());
        for (const auto& entry : infos_) {
            components.push_back(entry.second);
        }
        return components;
    }

private:
    std::map<std::pair<std::string, std::uint32_t>, ComponentInfo> infos_;
};

/// What a packed header and a snapshot have in common.
template <class Source>
SaveInfo describe_save(Format format, Source& source, const Tally& tally) {
    SaveInfo info;
    info.format = format;
    info.scene_name = std::move(source.name);
    info.scene_version = source.scene_version;
    info.time = source.time;
    if (!source.metadata.is_null()) {
        info.metadata = std::move(source.metadata);
    }
    info.components = tally.components();
    return info;
}

void describe_plain_data(const TableType& type, SaveInfo& info) {
    info.data_type = type.name;
    info.scene_version = type.version;
}

SizeInfo packed_sizes(ByteView bytes, const PackedHeader& header) {
    const Bytes* pixels = thumbnail_pixels(header.metadata);
    SizeInfo sizes{.total = header_size(bytes), .thumbnail = pixels != nullptr ? pixels->size() : 0};
    sizes.header = sizes.total - sizes.thumbnail;
    for (std::size_t i = 0; i < header.sections.size(); ++i) {
        const SectionEntry& entry = header.sections[i];
        const Role role = i >= sections_before_tables ? header.types[i - sections_before_tables]->role
                          : i == 0                    ? Role::property
                                                      : Role::resource;
        // A table without rows holds only the places of entities that were not saved.
        const bool has_components = role == Role::component && entry.ids != 0;
        (role == Role::resource ? sizes.data : has_components ? sizes.components : sizes.entities) += entry.stored_size;
        sizes.total += entry.stored_size;
    }
    return sizes;
}

Result<SaveInfo> inspect_packed(ByteView bytes, Problems& problems) {
    Result<PackedHeader> header = decode_header(bytes, problems.limits());
    if (!header) {
        problems.stop(header.error());
        return word_problems(problems, {}).errors.front();
    }
    Tally tally;
    for (std::size_t i = 0; i < header->types.size(); ++i) {
        const SectionEntry& entry = header->sections[sections_before_tables + i];
        tally.add(*header->types[i], entry.ids, entry.stored_size);
    }
    const SizeInfo sizes = packed_sizes(bytes, *header);
    SaveInfo info = describe_save(Format::packed, *header, tally);
    info.sizes = sizes;
    info.format_version = header->format_version;
    info.compressed = std::ranges::any_of(
        header->sections, [](const SectionEntry& entry) { return entry.compression != Compression::none; });
    info.entity_count = header->sections.front().ids;
    if (header->is_plain_data) {
        describe_plain_data(*header->types.front(), info);
    }
    return info;
}

} // namespace

Result<SaveInfo> inspect(ByteView bytes, const DecodeOptions& options) {
    Problems problems{{.source = options.source, .strict = options.strict, .limits = options.limits}};
    if (looks_packed(bytes)) {
        return inspect_packed(bytes, problems);
    }
    Decoded decoded = read_save(bytes, {.accepts_plain_data = true}, problems);
    if (problems.failed()) {
        return decoded.messages(problems).errors.front();
    }
    Tally tally;
    for (const Table& table : decoded.world.tables) {
        tally.add(*table.type, table.size(), table.stored_size);
    }
    SaveInfo info = describe_save(decoded.format, decoded.world, tally);
    info.entity_count = decoded.world.entities.size();
    std::uint64_t component_bytes = 0;
    for (const ComponentInfo& component : info.components) {
        component_bytes += component.bytes;
    }
    info.sizes = document_sizes(bytes, decoded.format, decoded.world.is_plain_data, component_bytes);
    if (decoded.world.is_plain_data) {
        describe_plain_data(*decoded.world.tables.front().type, info);
    }
    return info;
}

Result<SaveInfo> inspect_file(const std::filesystem::path& path, const DecodeOptions& options) {
    const Result<Bytes> start = read_file_start(path, options.limits, [](ByteView so_far) {
        return so_far.empty() || looks_packed(so_far) ? header_size(so_far) : UINT64_MAX;
    });
    if (!start) {
        return start.error();
    }
    return inspect(*start, named_after(path, options));
}

} // namespace keepsake
