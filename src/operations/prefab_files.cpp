#include "operations/prefab_files.hpp"

#include "base/source_name.hpp"
#include "operations/built_in_check.hpp"

#include <keepsake/file.hpp>
#include <keepsake/schema.hpp>

#include <algorithm>

namespace keepsake {

using namespace detail;

namespace {

Result<std::vector<std::filesystem::path>> prefab_files_at(const std::filesystem::path& path) {
    std::error_code trouble;
    if (!std::filesystem::is_directory(path, trouble)) {
        return std::vector{path};
    }
    std::vector<std::filesystem::path> files;
    for (std::filesystem::recursive_directory_iterator entry{path, trouble}; !trouble && entry != end(entry);
         entry.increment(trouble)) {
        if (std::error_code ignored; !entry->is_directory(ignored) &&
                                     (format_for_path(entry->path()) || entry->path().extension() == ".prefab")) {
            files.push_back(entry->path());
        }
    }
    if (trouble) {
        return at_place(path_text(path), {ErrorCode::io, "cannot list the folder: " + trouble.message()});
    }
    if (files.empty()) {
        return at_place(path_text(path), {ErrorCode::not_found, "the folder has no prefab files"});
    }
    std::ranges::sort(files);
    return files;
}

Result<DecodeReport> add_outlines(Prefabs& prefabs, ByteView bytes, const DecodeOptions& options) {
    Snapshot content;
    if (!decode(bytes, content, options)) {
        // It may be ESEngine's, and else this says what is wrong.
        return prefabs.load(bytes, options);
    }
    // Only the file itself can give a problem its line.
    if (const ValidationReport report = validate(bytes, GameFiles{}, options); !report.ok()) {
        return report.errors.front();
    }
    std::optional<SnapshotData> copy;
    SnapshotData world = SnapshotAccess::content(content, copy);
    if (world.is_plain_data) {
        return prefabs.load(bytes, options);
    }
    keep_built_ins(world);
    Snapshot outlines;
    SnapshotAccess::overwrite(outlines) = std::move(world);
    Bytes packed;
    const Result<SaveReport> written = encode(outlines, packed, {.limits = options.limits});
    return written ? prefabs.load(packed, options) : at_place(options.source, written.error());
}

} // namespace

const Schema& detail::built_in_schema() {
    static const Schema schema;
    return schema;
}

Result<PrefabFiles> PrefabFiles::open(const std::vector<std::filesystem::path>& paths, const Limits& limits) {
    const auto outlines = std::make_shared<PrefabOutlines>();
    for (const std::filesystem::path& path : paths) {
        const Result<std::vector<std::filesystem::path>> files = prefab_files_at(path);
        if (!files) {
            return files.error();
        }
        for (const std::filesystem::path& file : *files) {
            const Result<Bytes> bytes = read_file(file, limits);
            const Result<DecodeReport> added =
                bytes ? add_outlines(outlines->prefabs, *bytes, {.source = path_text(file), .limits = limits})
                      : bytes.error();
            if (!added) {
                return added.error();
            }
        }
    }
    return PrefabFiles{outlines};
}

std::vector<std::string> PrefabFiles::names() const {
    return outlines_->prefabs.names();
}

} // namespace keepsake
