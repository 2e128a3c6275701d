#pragma once

#include "base/os/os.hpp"

#include <keepsake/detail/function_ref.hpp>
#include <keepsake/file.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace keepsake::detail {

/// A path as UTF-8, for messages.
[[nodiscard]] std::string path_text(const std::filesystem::path& path);

[[nodiscard]] Error too_large(std::string_view source, const Limits& limits);

/// Reads the start of a file. `wanted` sees what was read so far and says how many bytes it needs in all.
Result<Bytes> read_file_start(const std::filesystem::path& path, const Limits& limits,
                              FunctionRef<std::uint64_t(ByteView)> wanted);

[[nodiscard]] Error system_failure(const std::filesystem::path& path, std::string_view action, os::Failure failure);

/// A name in the folder of `target` that no other writer takes.
[[nodiscard]] std::filesystem::path temporary_beside(const std::filesystem::path& target);
/// Makes `temporary`, which must not exist, ready to be renamed to `target`: written, synced, closed, and with the
/// permissions that `target` has. A failure names `target` and leaves nothing behind.
Result<void> write_temporary(const std::filesystem::path& temporary, const std::filesystem::path& target,
                             ByteView bytes);
/// On failure `temporary` is removed.
Result<void> rename_temporary(const std::filesystem::path& temporary, const std::filesystem::path& target);
/// A new, renamed or removed file lasts through a power cut only once this is done. It succeeds where the system
/// offers no way.
Result<void> sync_folder_of(const std::filesystem::path& file);

} // namespace keepsake::detail
