#pragma once

/// @file
/// Where SaveSlots keeps its bytes: a folder, memory, or a medium of the game's own. See docs/slots.md.

#include <keepsake/bytes.hpp>
#include <keepsake/limits.hpp>
#include <keepsake/result.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace keepsake {

/// Stands for what a slot held at some time. Revisions have no order: they are only equal or not. One never comes back
/// with other bytes, even after its slot was removed.
enum class Revision : std::uint64_t {};
/// The revision of a slot that does not exist.
inline constexpr Revision no_revision{};

/// What Storage::read gives.
struct StoredSave {
    /// Just as they were written, so still sealed or compressed.
    Bytes bytes;
    /// `no_revision` for a backup.
    Revision revision = no_revision;
};

/// The condition of a Storage::write, and what becomes of the saves before it.
struct StorageWriteOptions {
    /// If set, the write fails with `conflict` unless this is the slot's revision.
    std::optional<Revision> replaces = {};
    /// How many of the slot's earlier saves to keep.
    std::size_t backups = 0;
    /// If the slot is at this revision, its newest save is dropped and does not become a backup: it is damaged, or
    /// would not load.
    Revision damaged = no_revision;
};

/// Where slots are kept: bytes by name, with the saves that they replaced. It does not look into them.
///
/// `backup` is 0 for a slot's newest save, 1 for the one before, and so on. The codes are `not_found` for a slot or
/// backup that is not there, `invalid_argument` for a name that cannot be kept, and `io` if the medium fails, after
/// which the next call tries afresh. SaveSlots calls from several threads, one at a time; other Storage objects and
/// other processes may use the same medium meanwhile.
class Storage {
public:
    virtual ~Storage() = default;

    /// The slots, in any order.
    virtual Result<std::vector<std::string>> names() = 0;
    /// Fails with `limit_exceeded` past `limits.max_input_bytes`.
    virtual Result<StoredSave> read(std::string_view name, std::size_t backup, const Limits& limits) = 0;
    /// The first `count` bytes, or all if there are fewer, without fetching the rest.
    virtual Result<Bytes> read_start(std::string_view name, std::size_t backup, std::uint64_t count) = 0;
    /// One step that no other write can come between, and that lasts through a power cut once it has succeeded.
    /// After an `io` error the slot is wholly old or wholly new.
    virtual Result<Revision> write(std::string_view name, ByteView bytes, const StorageWriteOptions& options) = 0;
    /// With its backups.
    virtual Result<void> remove(std::string_view name) = 0;

protected:
    Storage() = default;
    Storage(const Storage&) = default;
    Storage& operator=(const Storage&) = default;
};

/// What every Storage asks of a name: 1 to 200 bytes of UTF-8, without a null character.
Result<void> check_slot_name(std::string_view name);

/// A file for each slot and for each backup. Any threads and processes may use one folder at once. A slot's file may be
/// a symbolic link: a write goes through it, and a removal takes the link and leaves its target.
class DirectoryStorage final : public Storage {
public:
    /// Creates the folder and its parents if need be.
    static Result<DirectoryStorage> open(const std::filesystem::path& folder);

    /// The file of a slot's newest save, whether or not it exists.
    Result<std::filesystem::path> path_of(std::string_view name) const;

    Result<std::vector<std::string>> names() override;
    Result<StoredSave> read(std::string_view name, std::size_t backup, const Limits& limits) override;
    Result<Bytes> read_start(std::string_view name, std::size_t backup, std::uint64_t count) override;
    Result<Revision> write(std::string_view name, ByteView bytes, const StorageWriteOptions& options) override;
    Result<void> remove(std::string_view name) override;

private:
    explicit DirectoryStorage(std::filesystem::path folder) noexcept : folder_{std::move(folder)} {}

    std::filesystem::path folder_;
};

/// For tests and for saves that need not last. Copies share their slots, and any threads may use them at once.
class MemoryStorage final : public Storage {
public:
    /// Starts without slots, and shares none with other storages.
    MemoryStorage();

    Result<std::vector<std::string>> names() override;
    Result<StoredSave> read(std::string_view name, std::size_t backup, const Limits& limits) override;
    Result<Bytes> read_start(std::string_view name, std::size_t backup, std::uint64_t count) override;
    Result<Revision> write(std::string_view name, ByteView bytes, const StorageWriteOptions& options) override;
    Result<void> remove(std::string_view name) override;

private:
    struct State;
    std::shared_ptr<State> state_;
};

} // namespace keepsake
