#include "content.hpp"
#include "destination.hpp"
#include "git.hpp"
#include "three_way.hpp"

#include <keepsake/text.hpp>

#include <algorithm>
#include <array>
#include <map>

namespace cli {
namespace {

/// The blobs of the base, ours and theirs in git's index. Each is empty for a side without the file.
using Stages = std::array<std::string, 3>;
using UnmergedFiles = std::map<std::string, Stages>;

ks::Result<UnmergedFiles> find_unmerged(const std::string& pathspec) {
    const ks::Result<std::string> listing = ask_git({"ls-files", "--unmerged", "-z", "--", pathspec});
    if (!listing) {
        return listing.error();
    }
    UnmergedFiles files;
    for (const std::string_view record : records_of(*listing, '\0')) {
        // Mode, blob and stage; a tab; the path.
        const std::size_t tab = record.find('\t');
        const std::vector<std::string_view> words = records_of(record.substr(0, tab), ' ');
        if (tab == std::string_view::npos || words.size() != 3 || words[2].size() != 1 || words[2] < "1" ||
            words[2] > "3") {
            return ks::Error{ks::ErrorCode::io, "git ls-files printed an unknown entry: " + std::string{record}};
        }
        files[std::string{record.substr(tab + 1)}][static_cast<std::size_t>(words[2][0] - '1')] = words[1];
    }
    return files;
}

/// Those that git merges with our driver.
ks::Result<UnmergedFiles> find_unmerged_levels() {
    const ks::Result<UnmergedFiles> all = find_unmerged(":/");
    if (!all) {
        return all.error();
    }
    UnmergedFiles levels;
    for (const auto& [file, stages] : *all) {
        const ks::Result<std::string> answer = ask_git({"check-attr", "-z", "merge", "--", file});
        if (!answer) {
            return answer.error();
        }
        if (const auto words = records_of(*answer, '\0'); !words.empty() && words.back() == "keepsake") {
            levels.emplace(file, stages);
        }
    }
    return levels;
}

StoredVersion read_stage(const std::string& name, const std::string& blob) {
    const ks::Result<std::string> content = blob.empty() ? std::string{} : ask_git({"cat-file", "blob", blob});
    if (!content) {
        return {name, content.error()};
    }
    const ks::ByteView bytes{*content};
    return {name, ks::Bytes{bytes.begin(), bytes.end()}};
}

/// Whether the file holds only what the three versions can give again.
bool is_unedited(const std::string& file, const ThreeWay& versions) {
    const ks::Result<ks::Bytes> bytes = read_input(file);
    ks::Snapshot now;
    if (!bytes || !ks::decode(*bytes, now)) {
        return false;
    }
    const auto holds = [&](const ks::Snapshot& snapshot) {
        const ks::Result<ks::Delta> delta = ks::diff(snapshot, now);
        return delta && delta->empty();
    };
    const auto holds_merge = [&](const Resolution& resolution) {
        const ks::Result<ks::MergeReport> merged = versions.merge(resolution);
        return merged && holds(merged->snapshot);
    };
    return holds_merge({.ours = true}) || holds_merge({.theirs = true}) || holds(versions.ours);
}

Exit write_resolved(const std::string& file, const ThreeWay& versions, const ks::MergeReport& merged) {
    // A path from git may be "-".
    const std::string path = file == standard_stream ? "./" + file : file;
    if (!is_unedited(path, versions)) {
        return fail({ks::ErrorCode::wrong_base, file + ": it was edited after the merge, and resolving would lose "
                                                       "that; git checkout --merge gives up the edits"});
    }
    const std::optional<Destination> destination = Destination::of({path, {}}, path, versions.our_bytes);
    warn(merged.warnings);
    return destination ? destination->write_merged(merged.snapshot, versions) : Exit::trouble;
}

Exit list_or_resolve(const std::string& file, const Stages& stages, const Resolution& resolution) {
    const std::string place = ks::printable(file) + ": ";
    if (stages[1].empty() || stages[2].empty()) {
        return std::max(print("conflict: " + place + (stages[1].empty() ? "we" : "they") +
                              " deleted or renamed the file; settle that with git add or git rm\n"),
                        Exit::invalid);
    }
    const ks::Result<ThreeWay> versions =
        ThreeWay::open(read_stage(file + " (base)", stages[0]), read_stage(file + " (ours)", stages[1]),
                       read_stage(file + " (theirs)", stages[2]));
    const ks::Result<ks::MergeReport> merged = versions ? versions->merge(resolution) : versions.error();
    if (!merged) {
        return fail(merged.error());
    }
    const std::string lines = versions->list(*merged, resolution, place);
    if (!resolution.settles()) {
        return std::max(print(lines), lines.empty() ? Exit::success : Exit::invalid);
    }
    const Exit written = write_resolved(file, *versions, *merged);
    return written != Exit::success ? written : print(lines);
}

} // namespace

Exit run(const Conflicts& command) {
    if (command.resolution.settles() && sealing_in_use().key_file && sealing_in_use().output.empty()) {
        return fail_usage("--key-file needs --seal here, or the levels would lose their seal");
    }
    if (const ks::Result<std::string> top = top_of_repository(); !top) {
        return fail(top.error());
    }
    ks::Result<UnmergedFiles> files = command.files.empty() ? find_unmerged_levels() : UnmergedFiles{};
    if (!files) {
        return fail(files.error());
    }
    for (const std::string& file : command.files) {
        ks::Result<UnmergedFiles> found = find_unmerged(":(literal)" + file);
        if (!found || found->empty()) {
            return fail(found ? ks::Error{ks::ErrorCode::not_found, file + ": git has no unmerged file of that name"}
                              : found.error());
        }
        files->merge(*found);
    }
    Exit status = Exit::success;
    for (const auto& [file, stages] : *files) {
        status = std::max(status, list_or_resolve(file, stages, command.resolution));
    }
    return status;
}

} // namespace cli
