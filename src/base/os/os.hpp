#pragma once

#include <keepsake/bytes.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

// All that the library asks of the operating system. The other files of this folder answer for POSIX and for Windows.

namespace keepsake::detail::os {

using Path = std::filesystem::path;

/// True if a call failed.
struct [[nodiscard]] Failure {
    /// An errno, or on Windows an error code of its own.
    int number = 0;

    explicit operator bool() const noexcept { return number != 0; }
    [[nodiscard]] bool is_absence() const noexcept;
    /// In UTF-8.
    [[nodiscard]] std::string text() const;

    static Failure absence() noexcept;
    static Failure not_a_folder() noexcept;
};

/// The value means nothing if there is a failure.
template <class T>
struct [[nodiscard]] Outcome {
    T value = {};
    Failure failure = {};
};

/// A file that is closed with this object, and that no child process inherits. Open it once.
class File {
public:
    File() = default;
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File() { static_cast<void>(close()); }

    /// Gives its size, or 0 for a pipe or a device.
    Outcome<std::uint64_t> open_to_read(const Path& path);
    /// For a pipe or a device: it neither creates nor truncates.
    Failure open_to_write(const Path& path);
    /// `path` must not exist. It gets the permissions of `model`, if that does.
    Failure create_like(const Path& path, const Path& model);
    /// Creates `path` if need be, follows no link, and waits until no other File of any process has it locked.
    Failure open_and_lock(const Path& path);

    /// Gives how much it read, which is 0 only at the end.
    Outcome<std::size_t> read_some(std::span<std::byte> buffer);
    Failure write_all(ByteView bytes);
    Failure sync();
    /// Some file systems report a full disk only here.
    Failure close() noexcept;

private:
    static constexpr std::intptr_t closed = -1;

    std::intptr_t handle_ = closed;
    bool is_locked_ = false;
};

enum class FileKind { regular, folder, other };

/// Of what is behind any links.
Outcome<FileKind> kind_of(const Path& path);
/// Whether the two are hard links to one file. False if that cannot be told.
[[nodiscard]] bool are_linked(const Path& left, const Path& right);
/// Whether `path` would open a file whose name has another case, as on the usual volumes of Windows and macOS.
[[nodiscard]] bool has_other_spelling(const Path& path);
/// The file that a symbolic link names, or else `path`. A link that cannot be followed is a failure.
Outcome<Path> behind_links(Path path);
Outcome<Path> absolute(const Path& path);
/// A path as UTF-8, as far as it is Unicode.
[[nodiscard]] std::string text_of(const Path& path);

/// In any order, and as UTF-8 if they are Unicode. "." and ".." may be among them.
Outcome<std::vector<std::string>> names_in(const Path& folder);
/// It succeeds if the name is taken.
Failure create_folder(const Path& folder);
/// It succeeds where the system offers no way.
Failure sync_folder(const Path& folder);

/// Renames in one step, over `to` if that exists.
Failure replace(const Path& from, const Path& to);
Failure link(const Path& existing, const Path& name);
Failure remove(const Path& path);

/// Where this user's programs keep their data: an absolute path, or else an empty one and the reason.
struct DataHome {
    Path path;
    std::string problem = {};
};
[[nodiscard]] DataHome data_home();

} // namespace keepsake::detail::os
