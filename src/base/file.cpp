#include "base/file.hpp"

#include "base/text.hpp"

#include <keepsake/guid.hpp>

#include <algorithm>

namespace keepsake {
namespace {

namespace fs = std::filesystem;

using namespace detail;

Result<void> abandon_if(os::Failure failure, const fs::path& temporary, const fs::path& target) {
    if (!failure) {
        return {};
    }
    static_cast<void>(os::remove(temporary));
    return system_failure(target, "write", failure);
}

Result<void> write_in_place(const fs::path& path, ByteView bytes) {
    os::File device;
    os::Failure failure = device.open_to_write(path);
    failure = failure ? failure : device.write_all(bytes);
    failure = failure ? failure : device.close();
    return failure ? system_failure(path, "write", failure) : Result<void>{};
}

} // namespace

std::string detail::path_text(const fs::path& path) {
    return os::text_of(path);
}

Error detail::too_large(std::string_view source, const Limits& limits) {
    return {ErrorCode::limit_exceeded,
            concat(printable(source), source.empty() ? "" : ": ", "larger than the limit of ", limits.max_input_bytes,
                   " bytes (max_input_bytes)")};
}

Error detail::system_failure(const fs::path& path, std::string_view action, os::Failure failure) {
    return {
        failure.is_absence() ? ErrorCode::not_found : ErrorCode::io,
        concat(path.empty() ? "an empty path" : printable(path_text(path)), ": cannot ", action, ": ", failure.text())};
}

Result<Bytes> detail::read_file_start(const fs::path& path, const Limits& limits,
                                      FunctionRef<std::uint64_t(ByteView)> wanted) {
    os::File file;
    const auto [known_size, unopened] = file.open_to_read(path);
    if (unopened) {
        return system_failure(path, "open", unopened);
    }

    Bytes bytes;
    std::size_t size = 0;
    for (std::uint64_t goal = wanted({}); size < goal; goal = wanted({bytes.data(), size})) {
        if (std::min(goal, known_size) > limits.max_input_bytes) {
            return too_large(path_text(path), limits);
        }
        if (size == bytes.size()) {
            // One byte past the known size finds the end without a second allocation.
            const std::uint64_t room =
                size <= known_size && known_size != 0 ? known_size : std::max<std::uint64_t>(size * 2, 1 << 16);
            bytes.resize(static_cast<std::size_t>(std::min(goal, std::min(room, limits.max_input_bytes) + 1)));
        }
        const auto [got, failure] = file.read_some(std::span{bytes}.subspan(size));
        if (failure) {
            return system_failure(path, "read", failure);
        }
        if (got == 0) {
            break;
        }
        size += got;
        if (size > limits.max_input_bytes) {
            return too_large(path_text(path), limits);
        }
    }
    bytes.resize(size);
    return bytes;
}

Result<Bytes> read_file(const fs::path& path, const Limits& limits) {
    return detail::read_file_start(path, limits, [](ByteView) { return UINT64_MAX; });
}

fs::path detail::temporary_beside(const fs::path& target) {
    return target.parent_path() / concat(".keepsake-", Guid::random().to_string(), ".tmp");
}

Result<void> detail::write_temporary(const fs::path& temporary, const fs::path& target, ByteView bytes) {
    os::File file;
    if (const os::Failure failure = file.create_like(temporary, target)) {
        return system_failure(target, "write", failure);
    }
    os::Failure failure = file.write_all(bytes);
    failure = failure ? failure : file.sync();
    const os::Failure unclosed = file.close();
    return abandon_if(failure ? failure : unclosed, temporary, target);
}

Result<void> detail::rename_temporary(const fs::path& temporary, const fs::path& target) {
    return abandon_if(os::replace(temporary, target), temporary, target);
}

Result<void> detail::sync_folder_of(const fs::path& file) {
    if (const os::Failure failure = os::sync_folder(file.has_parent_path() ? file.parent_path() : ".")) {
        return system_failure(file, "sync its folder, so the change may not survive a power cut", failure);
    }
    return {};
}

Result<void> write_file(const fs::path& path, ByteView bytes) {
    if (const auto [kind, failure] = os::kind_of(path); !failure && kind != os::FileKind::regular) {
        return write_in_place(path, bytes); // A device or a pipe must not be replaced.
    }
    // Renaming over a link would replace the link, not the file that it names.
    const auto [target, lost] = os::behind_links(path);
    if (lost) {
        return system_failure(path, "follow the link", lost);
    }
    const fs::path temporary = temporary_beside(target);
    if (Result<void> written = write_temporary(temporary, target, bytes); !written) {
        return written;
    }
    const Result<void> renamed = rename_temporary(temporary, target);
    return renamed ? sync_folder_of(target) : renamed;
}

} // namespace keepsake
