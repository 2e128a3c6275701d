#include "commands.hpp"
#include "console.hpp"
#include "content.hpp"
#include "files.hpp"

#include <keepsake/identify.hpp>
#include <keepsake/inspect.hpp>
#include <keepsake/text.hpp>
#include <keepsake/value.hpp>

#include <array>
#include <cstdint>
#include <iomanip>
#include <set>
#include <sstream>

namespace cli {
namespace {

/// A type that the save holds in several versions counts once.
std::size_t component_type_count(const ks::SaveInfo& info) {
    std::set<std::string_view> types;
    for (const ks::ComponentInfo& component : info.components) {
        types.insert(component.type);
    }
    return types.size();
}

/// A Date has the range for more milliseconds than 64 bits hold. A double is exact for 285,000 years.
double milliseconds_since_1970(const ks::Date& time) {
    const std::uint32_t milliseconds = time.nanoseconds / 1'000'000;
    return static_cast<double>(time.seconds) * 1000 + milliseconds;
}

struct FilePart {
    const char* key;
    const char* label;
    std::uint64_t bytes;
};

std::array<FilePart, 6> parts_of(const ks::SaveInfo& info, std::size_t seal_size) {
    return {{{"header", "header", info.sizes.header},
             {"thumbnail", "thumbnail", info.sizes.thumbnail},
             {"entities", "entities", info.sizes.entities},
             {"components", "components", info.sizes.components},
             {"data", info.data_type.empty() ? "scene data" : "data", info.sizes.data},
             {"seal", "seal", seal_size}}};
}

ks::Value sizes_as_json(const ks::SaveInfo& info, std::size_t seal_size) {
    ks::Value sizes = ks::Value::Object{{"total", info.sizes.total + seal_size}};
    for (const FilePart& part : parts_of(info, seal_size)) {
        sizes[part.key] = part.bytes;
    }
    return sizes;
}

/// Such as `900 bytes: 100 header, 800 components`.
std::string sizes_as_text(const ks::SaveInfo& info, std::size_t seal_size) {
    std::string parts;
    for (const FilePart& part : parts_of(info, seal_size)) {
        if (part.bytes != 0) {
            parts.append(parts.empty() ? ": " : ", ").append(std::to_string(part.bytes)).append(" ").append(part.label);
        }
    }
    return std::to_string(info.sizes.total + seal_size) + " bytes" + parts;
}

std::string as_json(const ks::SaveInfo& info, std::size_t seal_size, bool with_sizes) {
    ks::Value json;
    json["kind"] = ks::to_string(info.data_type.empty() ? ks::ContentKind::scene : ks::ContentKind::plain_data);
    json["format"] = ks::to_string(info.format);
    if (info.format == ks::Format::packed) {
        json["formatVersion"] = info.format_version;
        json["compressed"] = info.compressed;
    }
    if (with_sizes) {
        json["sizes"] = sizes_as_json(info, seal_size);
    }
    if (!info.data_type.empty()) {
        json["dataType"] = info.data_type;
        json["version"] = info.scene_version;
        return ks::to_json(json, true) + "\n";
    }
    json["name"] = info.scene_name;
    json["version"] = info.scene_version;
    if (info.time) {
        json["timestamp"] = milliseconds_since_1970(*info.time);
        json["time"] = info.time->to_string();
    }
    json["entityCount"] = info.entity_count;
    json["componentTypeCount"] = component_type_count(info);
    json["components"] = ks::Value::Array{};
    for (const auto& [type, version, count, bytes] : info.components) {
        json["components"].push_back(
            ks::Value::Object{{"type", type}, {"version", version}, {"count", count}, {"bytes", bytes}});
    }
    json["metadata"] = info.metadata;
    return ks::to_json(json, true) + "\n";
}

std::string format_of(const ks::SaveInfo& info) {
    std::string text{ks::to_string(info.format)};
    if (info.format == ks::Format::packed) {
        text += ", version " + std::to_string(info.format_version) + (info.compressed ? ", compressed" : "");
    }
    return text;
}

std::string as_text(const ks::SaveInfo& info, std::size_t seal_size, bool with_sizes) {
    std::ostringstream out;
    if (!info.data_type.empty()) {
        out << "Plain data:      " << ks::printable(info.data_type) << '\n';
        out << "Format:          " << format_of(info) << '\n';
        if (with_sizes) {
            out << "Size:            " << sizes_as_text(info, seal_size) << '\n';
        }
        out << "Type version:    " << info.scene_version << '\n';
        return out.str();
    }
    out << "Name:            " << (info.scene_name.empty() ? "(none)" : ks::printable(info.scene_name)) << '\n';
    out << "Format:          " << format_of(info) << '\n';
    out << "Size:            " << sizes_as_text(info, seal_size) << '\n';
    out << "Scene version:   " << info.scene_version << '\n';
    if (info.time) {
        out << "Saved:           " << info.time->to_string() << '\n';
    }
    ks::Value metadata = info.metadata;
    if (ks::Value* slot = metadata.find("__slot"); slot != nullptr && slot->contains("thumbnail")) {
        (*slot)["thumbnail"].erase("pixels"); // They would fill the screen.
    }
    if (!metadata.empty()) {
        out << "Metadata:        " << ks::to_json(metadata) << '\n';
    }
    out << "Entities:        " << info.entity_count << '\n';
    out << "Component types: " << component_type_count(info) << '\n';

    // The type comes last, where the width of its characters cannot upset the columns.
    const auto row = [&out](const auto& count, const auto& bytes, const auto& version, std::string_view type) {
        out << std::setw(9) << count << std::setw(12) << bytes << std::setw(9) << version << "  " << type << '\n';
    };
    if (!info.components.empty()) {
        out << '\n';
        row("Count", "Bytes", "Version", "Type");
    }
    for (const ks::ComponentInfo& component : info.components) {
        row(component.count, component.bytes, component.version, ks::printable(component.type));
    }
    return out.str();
}

struct Count {
    const char* key;
    const char* label;
    std::size_t ks::DeltaStats::* member;
};

constexpr std::array<Count, 9> delta_counts{{
    {"entitiesAdded", "entities added", &ks::DeltaStats::entities_added},
    {"entitiesRemoved", "entities removed", &ks::DeltaStats::entities_removed},
    {"entitiesUpdated", "entities updated", &ks::DeltaStats::entities_updated},
    {"componentsAdded", "components added", &ks::DeltaStats::components_added},
    {"componentsRemoved", "components removed", &ks::DeltaStats::components_removed},
    {"componentsUpdated", "components updated", &ks::DeltaStats::components_updated},
    {"sceneDataSet", "scene data set", &ks::DeltaStats::scene_data_set},
    {"sceneDataDeleted", "scene data deleted", &ks::DeltaStats::scene_data_deleted},
    {"sceneUpdated", "scene updated", &ks::DeltaStats::scene_updated},
}};

std::string as_json(const ks::Delta& delta, ks::Format format) {
    const ks::DeltaStats stats = delta.stats();
    ks::Value json = ks::Value::Object{{"kind", "delta"},
                                       {"format", ks::to_string(format)},
                                       {"name", delta.scene_name()},
                                       {"baseVersion", delta.base_version()},
                                       {"version", delta.version()},
                                       {"timestamp", milliseconds_since_1970(delta.time())},
                                       {"time", delta.time().to_string()},
                                       {"changeCount", stats.total()}};
    for (const Count& count : delta_counts) {
        json["changes"][count.key] = stats.*count.member;
    }
    return ks::to_json(json, true) + "\n";
}

std::string as_text(const ks::Delta& delta, ks::Format format) {
    const ks::DeltaStats stats = delta.stats();
    std::ostringstream out;
    out << "Delta of:        " << (delta.scene_name().empty() ? "(none)" : ks::printable(delta.scene_name())) << '\n';
    out << "Format:          " << ks::to_string(format) << '\n';
    out << "Versions:        " << delta.base_version() << " to " << delta.version() << '\n';
    out << "Made:            " << delta.time().to_string() << '\n';
    out << "Changes:         " << stats.total() << (stats.total() != 0 ? "\n\n" : "\n");
    for (const Count& count : delta_counts) {
        if (stats.*count.member != 0) {
            out << std::setw(9) << stats.*count.member << "  " << count.label << '\n';
        }
    }
    return out.str();
}

/// For input that was refused as a save.
Exit describe_other(const Info& command, ks::ByteView bytes, const ks::Error& refusal) {
    if (const std::optional<std::string_view> kind = opaque_kind(bytes, refusal)) {
        return print(command.json ? ks::to_json(ks::Value::Object{{"kind", *kind}, {"format", "packed"}}, true) + "\n"
                                  : "Content:         " + std::string{*kind} + "\nFormat:          packed\n");
    }
    if (!is_delta(bytes, refusal)) {
        return fail(refusal);
    }
    ks::Delta delta;
    const ks::Result<ks::DecodeReport> decoded = ks::decode(bytes, delta, {.source = source_name(command.file)});
    return decoded ? print(command.json ? as_json(delta, decoded->format) : as_text(delta, decoded->format))
                   : fail(decoded.error());
}

} // namespace

Exit run(const Info& command) {
    const auto describe = [&](const ks::SaveInfo& info, std::size_t seal_size) {
        return print(command.json ? as_json(info, seal_size, command.sizes) : as_text(info, seal_size, command.sizes));
    };
    if (const std::optional<ks::SaveInfo> info = inspect_in_place(command.file)) {
        return describe(*info, 0);
    }
    const ks::Result<SealedInput> input = read_sealed_input(command.file);
    if (!input) {
        return fail(input.error());
    }
    const ks::Result<ks::SaveInfo> info = ks::inspect(input->save, {.source = source_name(command.file)});
    return info ? describe(*info, input->seal_size) : describe_other(command, input->save, info.error());
}

} // namespace cli
