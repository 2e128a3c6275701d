#include "recent_files.hpp"

#include "values.hpp"

#include <keepsake/file.hpp>
#include <keepsake/format.hpp>
#include <keepsake/user_directory.hpp>

#include <algorithm>

namespace editor {
namespace {

std::filesystem::path whole_path(const std::filesystem::path& path) {
    std::error_code ignored;
    return path.empty() ? path : std::filesystem::absolute(path, ignored).lexically_normal();
}

} // namespace

std::filesystem::path RecentFiles::usual_place() {
    const ks::Result<std::filesystem::path> folder = ks::user_directory("", "keepsake-editor");
    return folder ? *folder / "recent.json" : std::filesystem::path{};
}

RecentFiles::RecentFiles(std::filesystem::path list) : list_{std::move(list)} {
    read();
}

void RecentFiles::read() {
    const ks::Result<ks::Bytes> bytes = ks::read_file(list_);
    const ks::Result<ks::Value> list = bytes ? ks::from_json(*bytes) : bytes.error();
    if (!list) {
        return;
    }
    entries_.clear();
    for (const ks::Value& entry : elements_of(*list)) {
        Sources sources{text_of(entry["file"]), text_of(entry["schema"])};
        for (const ks::Value& path : elements_of(entry["prefabs"])) {
            sources.prefabs.emplace_back(text_of(path));
        }
        if (!sources.world.empty() && entries_.size() < most) {
            entries_.push_back(std::move(sources));
        }
    }
}

void RecentFiles::note(const Sources& opened) {
    if (opened.world.empty() || opened.is_game()) {
        return;
    }
    // Another window may have added to it.
    read();
    Sources newest{whole_path(opened.world), whole_path(opened.schema), opened.prefabs};
    std::ranges::transform(newest.prefabs, newest.prefabs.begin(), whole_path);
    std::erase_if(entries_, [&](const Sources& entry) { return entry.world == newest.world; });
    entries_.insert(entries_.begin(), std::move(newest));
    entries_.resize(std::min(entries_.size(), most));

    ks::Value list = ks::Value::Array{};
    for (const Sources& entry : entries_) {
        ks::Value::Array prefabs;
        for (const std::filesystem::path& path : entry.prefabs) {
            prefabs.emplace_back(path.string());
        }
        list.push_back(
            ks::Value::Object{{"file", entry.world.string()}, {"schema", entry.schema.string()}, {"prefabs", prefabs}});
    }
    if (std::error_code ignored; !list_.empty()) {
        std::filesystem::create_directories(list_.parent_path(), ignored);
        static_cast<void>(ks::write_file(list_, ks::to_json(list, true)));
    }
}

} // namespace editor
