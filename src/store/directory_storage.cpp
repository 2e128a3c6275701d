#include "base/checksum.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "store/file_names.hpp"
#include "store/storage_errors.hpp"

#include <keepsake/storage.hpp>

#include <algorithm>
#include <set>

namespace keepsake {
namespace {

namespace fs = std::filesystem;
using namespace detail;

constexpr const char* lock_name = ".keepsake.lock";
/// Only the holder of the lock writes it, so one name will do, and writers that die leave at most one behind.
constexpr const char* temporary_name = ".keepsake.tmp";
constexpr Limits no_limits{.max_input_bytes = UINT64_MAX};

/// Taken from the content, so a file needs no companion, and a change by another program counts too.
Revision revision_of(ByteView bytes) {
    return Revision{std::max<std::uint64_t>(checksum(bytes), 1)};
}

Result<void> create_folders(const fs::path& folder) {
    const auto [kind, unseen] = os::kind_of(folder);
    if (!unseen && kind == os::FileKind::folder) {
        return {};
    }
    if (!unseen.is_absence() || !folder.has_relative_path()) {
        return system_failure(folder, "keep slots there", unseen ? unseen : os::Failure::not_a_folder());
    }
    if (Result<void> parent = create_folders(folder.parent_path()); !parent) {
        return parent;
    }
    const os::Failure failure = os::create_folder(folder);
    return failure ? system_failure(folder, "create it", failure) : sync_folder_of(folder);
}

Result<std::vector<SlotFile>> list_files(const fs::path& folder) {
    const auto [names, failure] = os::names_in(folder);
    if (failure) {
        return system_failure(folder, "list it", failure);
    }
    std::vector<SlotFile> files;
    for (const std::string& name : names) {
        if (std::optional<SlotFile> file = SlotFile::parse(name)) {
            files.push_back(std::move(*file));
        }
    }
    return files;
}

/// The files that one slot has.
struct SlotFiles {
    static Result<SlotFiles> find(const fs::path& folder, std::string_view name) {
        const Result<std::vector<SlotFile>> all = list_files(folder);
        if (!all) {
            return all.error();
        }
        SlotFiles files{folder, std::string{name}};
        for (const SlotFile& file : *all) {
            if (file.slot == name && file.number == 0) {
                files.has_newest = true;
            } else if (file.slot == name) {
                files.backups.push_back(file.number);
            } else {
                files.numbers_of_others.insert(file.number);
            }
        }
        std::ranges::sort(files.backups, std::greater{});
        files.target = files.has_newest ? os::behind_links(files.path()) : os::Outcome<fs::path>{files.path()};
        files.is_link = files.target.failure || files.target.value != files.path();
        // A link to nothing is a place for a save, and not a save.
        files.has_newest = files.has_newest && !(files.is_link && os::kind_of(files.path()).failure.is_absence());
        return files;
    }

    [[nodiscard]] bool empty() const noexcept { return !has_newest && backups.empty(); }
    [[nodiscard]] fs::path path(std::uint64_t number = 0) const {
        return folder / utf8_path(SlotFile{name, number}.file_name());
    }

    fs::path folder;
    std::string name;
    bool has_newest = false;
    bool is_link = false;
    /// Where the newest save really is.
    os::Outcome<fs::path> target = {};
    /// Their numbers, newest first.
    std::vector<std::uint64_t> backups = {};
    std::set<std::uint64_t> numbers_of_others = {};
};

/// Runs `change` while no other thread or process changes the folder. The system frees the lock of one that dies.
template <class T>
Result<T> change_slot(const fs::path& folder, std::string_view name, FunctionRef<Result<T>(SlotFiles&)> change) {
    os::File lock;
    if (const os::Failure failure = lock.open_and_lock(folder / lock_name)) {
        return Error{ErrorCode::io, system_failure(folder, "lock it for writing", failure).message};
    }
    Result<SlotFiles> files = SlotFiles::find(folder, name);
    return files ? change(*files) : files.error();
}

/// Opening a pipe would wait for ever.
Result<Bytes> read_regular(const fs::path& path, std::uint64_t count, const Limits& limits) {
    const auto [kind, failure] = os::kind_of(path);
    if (failure) {
        return system_failure(path, "open", failure);
    }
    if (kind != os::FileKind::regular) {
        return Error{ErrorCode::io, concat(printable(path_text(path)), ": cannot read: it is not a regular file")};
    }
    return read_file_start(path, limits, [count](ByteView) { return count; });
}

/// A slot that has lost its newest file and has backups reads as empty, which is damage and not absence.
Result<Bytes> read_save(const DirectoryStorage& storage, std::string_view name, std::size_t backup, std::uint64_t count,
                        const Limits& limits) {
    const Result<fs::path> newest = storage.path_of(name);
    if (!newest) {
        return newest.error();
    }
    if (backup == 0 && !os::has_other_spelling(*newest)) {
        Result<Bytes> bytes = read_regular(*newest, count, limits);
        if (bytes || bytes.error().code != ErrorCode::not_found) {
            return bytes;
        }
    }
    const Result<SlotFiles> files = SlotFiles::find(newest->parent_path(), name);
    if (!files) {
        return files.error();
    }
    if (files->empty() || backup > files->backups.size()) {
        return no_such_save(name, backup);
    }
    if (backup != 0) {
        return read_regular(files->path(files->backups[backup - 1]), count, limits);
    }
    return files->has_newest ? read_regular(*newest, count, limits) : Bytes{};
}

Result<Revision> current_revision(const SlotFiles& files) {
    if (!files.has_newest) {
        return files.empty() ? no_revision : revision_of({});
    }
    const Result<Bytes> bytes = read_regular(files.path(), UINT64_MAX, no_limits);
    return bytes ? Result<Revision>{revision_of(*bytes)} : bytes.error();
}

/// Some file systems take "Quick" and "quick" for one name. A save must not land on another slot's file.
Result<void> check_spelling(const SlotFiles& files) {
    const auto is_taken = [&](std::uint64_t number) {
        return std::ranges::count(files.backups, number) == 0 && !os::kind_of(files.path(number)).failure;
    };
    // The other slot may have nothing left but backups.
    if (!files.has_newest &&
        (!os::kind_of(files.path()).failure || std::ranges::any_of(files.numbers_of_others, is_taken))) {
        return Error{ErrorCode::invalid_argument,
                     concat(slot_text(files.name), ": this file system cannot tell the name from another slot's")};
    }
    return {};
}

/// The lock does not cover the folder that a link leads to.
Result<void> replace_file(const fs::path& target, ByteView bytes, bool is_behind_link = false) {
    const fs::path temporary = is_behind_link ? temporary_beside(target) : target.parent_path() / temporary_name;
    static_cast<void>(os::remove(temporary));
    const Result<void> written = write_temporary(temporary, target, bytes);
    return written ? rename_temporary(temporary, target) : written;
}

/// A second name for the newest save, which so never leaves its place. Where there are no links, as on FAT, a copy.
Result<void> back_up(const fs::path& newest, const fs::path& backup) {
    if (const os::Failure unlinked = os::link(newest, backup); !unlinked) {
        return {};
    }
    const Result<Bytes> bytes = read_regular(newest, UINT64_MAX, no_limits);
    return bytes ? replace_file(backup, *bytes) : bytes.error();
}

/// Nothing old is touched before the rename, nor removed before the sync.
Result<void> commit(SlotFiles& files, ByteView bytes, std::size_t backups, bool keeps_newest) {
    if (files.target.failure) {
        return system_failure(files.path(), "follow the link", files.target.failure);
    }
    const fs::path& newest = files.target.value;
    const std::uint64_t last = files.backups.empty() ? 0 : files.backups.front();
    // A write that was cut off may have made the link already.
    const bool adds_backup = keeps_newest && (last == 0 || !os::are_linked(newest, files.path(last)));
    if (adds_backup) {
        if (Result<void> kept = back_up(newest, files.path(last + 1)); !kept) {
            return kept;
        }
        files.backups.insert(files.backups.begin(), last + 1);
    }
    // Behind a link, the sync after the rename is that of another folder than the backup's.
    Result<void> replaced = files.is_link && adds_backup ? sync_folder_of(files.path()) : Result<void>{};
    replaced = replaced ? replace_file(newest, bytes, files.is_link) : replaced;
    if (!replaced) {
        if (adds_backup) {
            static_cast<void>(os::remove(files.path(last + 1)));
        }
        return Error{ErrorCode::io, replaced.error().message}; // Also where a link leads to a folder that is gone.
    }
    Result<void> synced = sync_folder_of(newest);
    for (std::size_t i = backups; synced && i < files.backups.size(); ++i) {
        static_cast<void>(os::remove(files.path(files.backups[i]))); // One that stays goes with the next write.
    }
    return synced;
}

} // namespace

Result<DirectoryStorage> DirectoryStorage::open(const fs::path& folder) {
    auto [absolute, failure] = os::absolute(folder);
    if (failure || folder.empty()) {
        return system_failure(folder, "keep slots there", folder.empty() ? os::Failure::absence() : failure);
    }
    const Result<void> created = create_folders(absolute);
    return created ? Result<DirectoryStorage>{DirectoryStorage{std::move(absolute)}} : created.error();
}

Result<fs::path> DirectoryStorage::path_of(std::string_view name) const {
    if (const Result<void> valid = check_slot_name(name); !valid) {
        return valid.error();
    }
    constexpr std::size_t longest_file_name = 255;
    if (SlotFile{std::string{name}, UINT64_MAX}.file_name().size() > longest_file_name) {
        return Error{ErrorCode::invalid_argument,
                     concat(slot_text(name), ": the name is too long for a file once its punctuation is escaped")};
    }
    return SlotFiles{folder_, std::string{name}}.path();
}

Result<std::vector<std::string>> DirectoryStorage::names() {
    Result<std::vector<SlotFile>> files = list_files(folder_);
    if (!files) {
        return files.error();
    }
    std::set<std::string> names;
    for (SlotFile& file : *files) {
        names.insert(std::move(file.slot));
    }
    return std::vector<std::string>{names.begin(), names.end()};
}

Result<StoredSave> DirectoryStorage::read(std::string_view name, std::size_t backup, const Limits& limits) {
    Result<Bytes> bytes = read_save(*this, name, backup, UINT64_MAX, limits);
    if (!bytes) {
        return bytes.error();
    }
    const Revision revision = backup == 0 ? revision_of(*bytes) : no_revision;
    return StoredSave{std::move(*bytes), revision};
}

Result<Bytes> DirectoryStorage::read_start(std::string_view name, std::size_t backup, std::uint64_t count) {
    return read_save(*this, name, backup, count, no_limits);
}

Result<Revision> DirectoryStorage::write(std::string_view name, ByteView bytes, const StorageWriteOptions& options) {
    if (const Result<fs::path> path = path_of(name); !path) {
        return path.error();
    }
    return change_slot<Revision>(folder_, name, [&](SlotFiles& files) -> Result<Revision> {
        if (const Result<void> distinct = check_spelling(files); !distinct) {
            return distinct.error();
        }
        bool keeps_newest = files.has_newest && options.backups != 0;
        if (options.replaces || options.damaged != no_revision) {
            const Result<Revision> current = current_revision(files);
            if (!current || options.replaces.value_or(*current) != *current) {
                return current ? revision_conflict(name) : current.error();
            }
            keeps_newest = keeps_newest && *current != options.damaged;
        }
        const Result<void> committed = commit(files, bytes, options.backups, keeps_newest);
        return committed ? Result<Revision>{revision_of(bytes)} : committed.error();
    });
}

Result<void> DirectoryStorage::remove(std::string_view name) {
    if (const Result<fs::path> path = path_of(name); !path) {
        return path.error();
    }
    return change_slot<void>(folder_, name, [&](const SlotFiles& files) -> Result<void> {
        if (files.empty() && !files.is_link) {
            return no_such_save(name);
        }
        // The newest goes last, so that a slot which is half removed does not turn into an older save.
        for (auto number = files.backups.rbegin(); number != files.backups.rend(); ++number) {
            const fs::path backup = files.path(*number);
            if (const os::Failure failure = os::remove(backup)) {
                return system_failure(backup, "remove", failure);
            }
        }
        const fs::path newest = files.path();
        if (Result<void> synced = sync_folder_of(newest); !synced || !(files.has_newest || files.is_link)) {
            return synced;
        }
        const os::Failure failure = os::remove(newest);
        return failure ? system_failure(newest, "remove", failure) : sync_folder_of(newest);
    });
}

} // namespace keepsake
