#include "layout/archive_codec.hpp"

#include "base/text.hpp"
#include "base/value_tools.hpp"
#include "layout/layout_codec.hpp"

#include <algorithm>

namespace keepsake::detail {
namespace {

void write_one(const ArchiveVersion& version, ByteWriter& out) {
    out.put(version.guid);
    out.put_string(version.name);
    out.put_varint(static_cast<std::uint64_t>(version.version));
}

ArchiveVersion read_one(ByteReader& in) {
    ArchiveVersion read{in.get<Guid>(), read_name(in), static_cast<std::int32_t>(read_version(in))};
    if (read.version < 0) {
        in.fail();
    }
    return read;
}

bool are_in_order(const std::vector<ArchiveVersion>& versions) {
    return std::ranges::adjacent_find(versions, std::greater_equal{}, &ArchiveVersion::guid) == versions.end();
}

template <class ReadOne>
std::vector<ArchiveVersion> read_list(ByteReader& in, ReadOne read) {
    std::vector<ArchiveVersion> versions;
    for (std::size_t left = in.count(); left != 0 && in.ok(); --left) {
        versions.push_back(read(in));
        if (versions.size() > 1 && versions.back().guid <= versions.end()[-2].guid) {
            in.fail();
        }
    }
    return versions;
}

std::vector<ArchiveVersion> read_stamps(const Layout& layout, ByteReader& in) {
    return read_list(in, [&](ByteReader&) {
        const std::uint64_t number = in.varint();
        if (number > layout.archive_versions.size()) {
            in.fail();
        }
        return number != 0 && in.ok() ? layout.archive_versions[static_cast<std::size_t>(number - 1)] : read_one(in);
    });
}

} // namespace

void write_archive_versions(std::span<const ArchiveVersion> versions, ByteWriter& out) {
    out.put_varint(versions.size());
    for (const ArchiveVersion& version : versions) {
        write_one(version, out);
    }
}

std::vector<ArchiveVersion> read_archive_versions(ByteReader& in) {
    return read_list(in, read_one);
}

void write_archive(const Layout& layout, const StoredArchive& archive, ByteWriter& out) {
    out.put_varint(archive.versions.size());
    for (const ArchiveVersion& version : archive.versions) {
        if (const auto listed = std::ranges::find(layout.archive_versions, version);
            listed != layout.archive_versions.end()) {
            out.put_varint(static_cast<std::size_t>(listed - layout.archive_versions.begin()) + 1);
        } else {
            out.put_varint(0);
            write_one(version, out);
        }
    }
    out.put_string(archive.content);
}

StoredArchive read_archive(const Layout& layout, ByteReader& in) {
    return {read_stamps(layout, in), to_bytes(in.string())};
}

void skip_archive(const Layout& layout, ByteReader& in) {
    static_cast<void>(read_stamps(layout, in));
    in.string();
}

Value archive_value(StoredArchive archive) {
    Value value = Value::Object{{"versions", Value::Array{}}};
    for (const auto& [guid, name, version] : archive.versions) {
        value["versions"].push_back(Value::Object{{"guid", guid.to_string()}, {"name", name}, {"version", version}});
    }
    value["archive"] = std::move(archive.content);
    return value;
}

Result<StoredArchive> archive_of(const Value& value) {
    const auto* versions = value["versions"].get_if<Value::Array>();
    const auto* content = value["archive"].get_if<Bytes>();
    if (versions == nullptr || content == nullptr || value.size() != 2) {
        return mismatch(R"({"versions": [...], "archive": <bytes>})", value);
    }
    StoredArchive archive{{}, *content};
    for (const Value& entry : *versions) {
        const Result<Guid> guid = Guid::parse(entry["guid"].as<std::string>().value_or(""));
        std::string name = entry["name"].as<std::string>().value_or("");
        const std::int32_t version = entry["version"].as<std::int32_t>().value_or(-1);
        if (!guid || !is_name(name) || version < 0 || entry.size() != 3) {
            return mismatch(R"({"guid": ..., "name": ..., "version": ...} in "versions")", entry);
        }
        archive.versions.push_back({*guid, std::move(name), version});
    }
    std::ranges::sort(archive.versions, {}, &ArchiveVersion::guid);
    if (!are_in_order(archive.versions)) {
        return Error{ErrorCode::duplicate, "the archive has two versions of one guid"};
    }
    return archive;
}

} // namespace keepsake::detail
