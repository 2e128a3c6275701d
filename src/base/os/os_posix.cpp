#include "base/os/os.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <memory>
#include <system_error>
#include <utility>

namespace keepsake::detail::os {
namespace {

/// For a call that returns a negative number and sets errno.
Failure failure_of(std::intptr_t result) noexcept {
    return {result < 0 ? errno : 0};
}

template <class Call>
auto despite_signals(Call call) {
    for (;;) {
        if (const auto result = call(); result >= 0 || errno != EINTR) {
            return result;
        }
    }
}

Failure open_into(std::intptr_t& handle, const Path& path, int flags, mode_t mode = 0666) {
    handle = ::open(path.c_str(), flags | O_CLOEXEC, mode);
    return failure_of(handle);
}

int descriptor(std::intptr_t handle) noexcept {
    return static_cast<int>(handle);
}

/// On macOS fsync() leaves the data in the drive's cache. Network and FUSE volumes refuse the call that does not, each
/// with a code of its own.
int sync_to_medium(int file) {
#ifdef F_FULLFSYNC
    const int result = despite_signals([&] { return ::fcntl(file, F_FULLFSYNC); });
    if (result >= 0 || (errno != ENOTSUP && errno != ENOTTY && errno != EINVAL)) {
        return result;
    }
#endif
    return ::fsync(file);
}

/// True may be chance: a folder that tells case apart can hold both names.
bool may_ignore_case(const Path& path) {
    std::string name = path.filename().native();
    for (char& c : name) {
        const int lower = c | 0x20;
        c = static_cast<char>(lower >= 'a' && lower <= 'z' ? c ^ 0x20 : c);
    }
    struct stat status{};
    return ::lstat((path.parent_path() / name).c_str(), &status) == 0;
}

Path from_environment(const char* variable) {
    const char* value = std::getenv(variable);
    return value != nullptr ? value : "";
}

} // namespace

bool Failure::is_absence() const noexcept {
    return number == ENOENT;
}

std::string Failure::text() const {
    return std::generic_category().message(number);
}

Failure Failure::absence() noexcept {
    return {ENOENT};
}

Failure Failure::not_a_folder() noexcept {
    return {ENOTDIR};
}

Outcome<std::uint64_t> File::open_to_read(const Path& path) {
    struct stat status{};
    if (open_into(handle_, path, O_RDONLY) || ::fstat(descriptor(handle_), &status) != 0) {
        return {.failure = {errno}};
    }
    return {S_ISREG(status.st_mode) ? static_cast<std::uint64_t>(status.st_size) : 0};
}

Failure File::open_to_write(const Path& path) {
    return open_into(handle_, path, O_WRONLY);
}

Failure File::create_like(const Path& path, const Path& model) {
    struct stat old{};
    const Failure no_model = failure_of(::stat(model.c_str(), &old));
    if (no_model && !no_model.is_absence()) {
        return no_model;
    }
    const mode_t mode = no_model ? 0666 : old.st_mode & 0777;
    const Failure failure = open_into(handle_, path, O_WRONLY | O_CREAT | O_EXCL, mode);
    if (!failure && !no_model) {
        // Undoes the umask. File systems without permissions refuse, which is no fault.
        ::fchmod(descriptor(handle_), mode);
    }
    return failure;
}

Failure File::open_and_lock(const Path& path) {
    if (const Failure failure = open_into(handle_, path, O_RDWR | O_CREAT | O_NOFOLLOW)) {
        return failure;
    }
    const Failure failure = failure_of(despite_signals([&] { return ::flock(descriptor(handle_), LOCK_EX); }));
    is_locked_ = !failure;
    return failure;
}

Outcome<std::size_t> File::read_some(std::span<std::byte> buffer) {
    const ssize_t got = despite_signals([&] { return ::read(descriptor(handle_), buffer.data(), buffer.size()); });
    return {static_cast<std::size_t>(got), failure_of(got)};
}

Failure File::write_all(ByteView bytes) {
    for (std::size_t done = 0; done < bytes.size();) {
        const ssize_t written =
            despite_signals([&] { return ::write(descriptor(handle_), bytes.data() + done, bytes.size() - done); });
        if (written < 0) {
            return {errno};
        }
        done += static_cast<std::size_t>(written);
    }
    return {};
}

Failure File::sync() {
    return failure_of(sync_to_medium(descriptor(handle_)));
}

Failure File::close() noexcept {
    if (std::exchange(is_locked_, false)) {
        ::flock(descriptor(handle_), LOCK_UN); // Closing is not enough if the game has forked meanwhile.
    }
    return handle_ == closed ? Failure{} : failure_of(::close(descriptor(std::exchange(handle_, closed))));
}

Outcome<FileKind> kind_of(const Path& path) {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0) {
        return {.failure = {errno}};
    }
    return {S_ISREG(status.st_mode) ? FileKind::regular : S_ISDIR(status.st_mode) ? FileKind::folder : FileKind::other};
}

bool are_linked(const Path& left, const Path& right) {
    struct stat one{};
    struct stat other{};
    return ::stat(left.c_str(), &one) == 0 && ::stat(right.c_str(), &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

bool has_other_spelling(const Path& path) {
    if (!may_ignore_case(path)) {
        return false;
    }
    const auto [names, unlisted] = names_in(path.parent_path());
    const std::string wanted = path.filename().native();
    // A name of another length is the same name decomposed, as HFS+ stores it.
    const auto stands_in = [&](const std::string& name) {
        return name.size() == wanted.size() && are_linked(path, path.parent_path() / name);
    };
    return unlisted || (std::ranges::find(names, wanted) == names.end() && std::ranges::any_of(names, stands_in));
}

Outcome<Path> behind_links(Path path) {
    constexpr int max_links = 40;
    for (int i = 0; i < max_links; ++i) {
        std::error_code no_link;
        const Path target = std::filesystem::read_symlink(path, no_link);
        if (no_link) {
            return {std::move(path)};
        }
        path = path.parent_path() / target;
    }
    return {.failure = {ELOOP}};
}

Outcome<Path> absolute(const Path& path) {
    std::error_code failure;
    Path whole = std::filesystem::absolute(path, failure);
    return {std::move(whole), {failure.value()}};
}

std::string text_of(const Path& path) {
    return path.native();
}

Outcome<std::vector<std::string>> names_in(const Path& folder) {
    const std::unique_ptr<DIR, int (*)(DIR*)> listing{::opendir(folder.c_str()), ::closedir};
    std::vector<std::string> names;
    while (listing) {
        errno = 0;
        const dirent* entry = ::readdir(listing.get());
        if (entry == nullptr) {
            break;
        }
        names.emplace_back(entry->d_name);
    }
    return {std::move(names), {errno}};
}

Failure create_folder(const Path& folder) {
    const Failure failure = failure_of(::mkdir(folder.c_str(), 0777));
    return failure.number == EEXIST ? Failure{} : failure;
}

Failure sync_folder(const Path& folder) {
    const int opened = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const Failure failure = failure_of(opened < 0 ? opened : sync_to_medium(opened));
    if (opened >= 0) {
        ::close(opened);
    }
    // A folder may be writable and not readable, and not every file system can sync one.
    return failure.number == EACCES || failure.number == EINVAL || failure.number == ENOTSUP ? Failure{} : failure;
}

Failure replace(const Path& from, const Path& to) {
    return failure_of(::rename(from.c_str(), to.c_str()));
}

Failure link(const Path& existing, const Path& name) {
    return failure_of(::link(existing.c_str(), name.c_str()));
}

Failure remove(const Path& path) {
    return failure_of(::unlink(path.c_str()));
}

DataHome data_home() {
#ifdef __APPLE__
    const Path home = from_environment("HOME") / "Library/Application Support";
#else
    // The XDG specification says to ignore a relative path.
    const Path chosen = from_environment("XDG_DATA_HOME");
    const Path home = chosen.is_absolute() ? chosen : from_environment("HOME") / ".local/share";
#endif
    return home.is_absolute() ? DataHome{home} : DataHome{{}, "HOME is not set to an absolute path"};
}

} // namespace keepsake::detail::os
