#pragma once

#include "operations/save.hpp"

#include <keepsake/slots.hpp>

#include <map>
#include <memory>
#include <optional>
#include <string>

// Save slots. SaveSlots captures on the game's thread, and SlotStore, on that one or a SaveWorker's, encodes, seals and
// hands the bytes to a Storage, which keeps the backups.

namespace keepsake::detail {

/// A save on its way into a slot.
struct SlotWrite {
    void capture(std::string_view slot_name, const Scene& scene, const SlotSaveOptions& slot,
                 const SaveOptions& options, SaveInProgress::Finish finish, const SaveSlotsOptions& slots);

    std::string name;
    std::optional<Revision> replaces;
    SaveInProgress save;
    /// Empty in the background: the game may not expect a call from there.
    Executor executor;
};

/// Saves in a Storage: sealing them, and passing over those that are damaged. For one thread at a time.
class SlotStore {
public:
    SlotStore(std::shared_ptr<Storage> storage, SaveSlotsOptions options);

    [[nodiscard]] Storage& storage() const noexcept { return *storage_; }
    /// They never change, so any thread may ask.
    [[nodiscard]] const SaveSlotsOptions& options() const noexcept { return options_; }

    Result<SlotSaveReport> write(SlotWrite& write);
    Result<SlotLoadReport> load(std::string_view name, Scene& scene, const LoadOptions& options,
                                const SlotLoadOptions& slot);
    Result<SlotInfo> info(std::string_view name, const Limits& limits);

private:
    Result<Bytes> unsealed(Bytes stored) const;
    /// Whether it is for SaveSlotsOptions::import_save. Nothing in a slot can be older than such a file.
    bool is_to_import(std::string_view name, std::size_t backup, ByteView bytes, const Limits& limits);
    /// Whether the slot's newest save is not worth a backup.
    bool is_dispensable(std::string_view name, StoredSave newest, const Limits& limits);
    /// What the storage is to keep of the slot's saves.
    Result<StorageWriteOptions> plan_rotation(SlotWrite& write);
    Result<Bytes> read_header(std::string_view name, std::size_t backup, const Limits& limits);

    std::shared_ptr<Storage> storage_;
    SaveSlotsOptions options_;
    /// Kept for its memory.
    Bytes encoded_;
    /// By slot, a save that has loaded though it is marked as refused, as after a patch to the game.
    std::map<std::string, Revision, std::less<>> reprieved_;
};

} // namespace keepsake::detail
