#pragma once

#include "operations/save.hpp"

#include <keepsake/slots.hpp>

#include <memory>
#include <optional>
#include <string>

// Save slots. SaveSlots captures on the game's thread, and SlotStore, on that one or a SaveWorker's, encodes, seals and
// hands the bytes to a Storage, which keeps the backups.

namespace keepsake::detail {

/// A save on its way into a slot.
struct SlotWrite {
    void capture(std::string_view slot_name, const Scene& scene, const SlotSaveOptions& slot,
                 const SaveOptions& options, SaveInProgress::Finish finish);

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

    Result<SlotSaveReport> write(SlotWrite& write);
    Result<SlotLoadReport> load(std::string_view name, Scene& scene, const LoadOptions& options);
    Result<SlotInfo> info(std::string_view name, const Limits& limits);

private:
    Result<Bytes> unsealed(Bytes stored) const;
    /// The revision of the slot's newest save if that is damaged, else `no_revision`.
    Revision damaged_revision(std::string_view name, const Limits& limits);
    Result<Bytes> read_header(std::string_view name, std::size_t backup, const Limits& limits);

    std::shared_ptr<Storage> storage_;
    SaveSlotsOptions options_;
    /// Kept for its memory.
    Bytes encoded_;
};

} // namespace keepsake::detail
