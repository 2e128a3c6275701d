#pragma once

#include <keepsake/bytes.hpp>
#include <keepsake/date.hpp>
#include <keepsake/fwd.hpp>
#include <keepsake/load.hpp>
#include <keepsake/result.hpp>
#include <keepsake/save.hpp>
#include <keepsake/sealer.hpp>
#include <keepsake/storage.hpp>
#include <keepsake/value.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace keepsake {
namespace detail {
class SaveOutcome;
} // namespace detail

/// Plain pixels, so that any menu can draw them without a decoder.
struct Thumbnail {
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    /// Red, green, blue and alpha, a byte each, row by row from the top.
    Bytes pixels = {};

    friend bool operator==(const Thumbnail&, const Thumbnail&) = default;
};

/// What one save says of its slot. Nothing is taken over from the save before.
struct SlotSaveOptions {
    std::string title = {};
    /// An object of facts for the load menu that do not belong in Scene::metadata().
    Value metadata = {};
    std::optional<Thumbnail> thumbnail = {};
    /// If set, the save fails with `conflict` unless the slot is still at this revision. `no_revision` asks for a slot
    /// that does not exist yet.
    std::optional<Revision> replaces = {};
};

struct SlotLoadOptions {
    /// Also passes over saves that are intact and that the scene refuses, each with a warning.
    bool fall_back = false;
};

struct SlotInfoOptions {
    Limits limits = {};
};

struct SlotInfo {
    std::string name;
    std::string title;
    /// A save that was copied in from elsewhere may have none.
    std::optional<Date> time;
    /// An object: the scene's metadata, with the slot's laid over it.
    Value metadata = Value::Object{};
    std::optional<Thumbnail> thumbnail;
    std::string scene_name;
    std::uint32_t scene_version = 1;
    std::uint64_t entity_count = 0;
    /// 0, or the backup that this describes because all newer saves are damaged.
    std::size_t backup = 0;
    /// Only in a list: why the slot cannot be read. Then only its name is known.
    std::optional<Error> error;
    /// The program that saved it found that it would not load. See SlotLoadOptions::fall_back.
    bool refused = false;
};

struct SlotSaveReport : SaveReport {
    Revision revision = no_revision;
};

/// Each save that was passed over has a warning: `damaged`, or with `fall_back` the error of its load.
struct SlotLoadReport : LoadReport {
    SlotInfo slot;
    /// What the next save replaces, even if a backup was loaded.
    Revision revision = no_revision;
};

/// A save in the background. Dropping it cancels nothing. Any threads may use it, even after its SaveSlots is gone.
class [[nodiscard]] PendingSave {
public:
    /// Whether wait() would return at once.
    [[nodiscard]] bool ready() const;
    Result<SlotSaveReport> wait() const;

private:
    friend class SaveSlots;
    explicit PendingSave(std::shared_ptr<const detail::SaveOutcome> outcome) noexcept : outcome_{std::move(outcome)} {}

    std::shared_ptr<const detail::SaveOutcome> outcome_;
};

struct SaveSlotsOptions {
    /// How many earlier saves each slot keeps.
    std::size_t backups = 2;
    /// If set, it seals every save, and only saves with its seal are read.
    std::shared_ptr<const Sealer> sealer = {};
    /// A save builds the objects of the types that have a validator, to see whether they would load. This extends that
    /// to all types whose converters, setters or containers could refuse.
    bool check_converters = false;
    /// save_async() leaves that check to the worker. The code that it runs must then be safe there and must not throw,
    /// and the schema must last until the save is done.
    bool check_in_background = false;
};

/// Named save games. One thread at a time may use it. Calls take effect in their order: all but save_async() first
/// wait for the background saves.
class SaveSlots {
public:
    explicit SaveSlots(std::shared_ptr<Storage> storage, const SaveSlotsOptions& options = {});
    template <std::derived_from<Storage> S>
    explicit SaveSlots(S storage, const SaveSlotsOptions& options = {})
        : SaveSlots{std::make_shared<S>(std::move(storage)), options} {}
    SaveSlots(SaveSlots&& other) noexcept;
    SaveSlots& operator=(SaveSlots&& other) noexcept;
    /// Finishes the background saves.
    ~SaveSlots();

    /// The slot's newest save becomes a backup, unless it is damaged. On failure the slot is as it was, except that an
    /// `io` error in the last step may leave it wholly new. A save that a range or a validator would refuse has a
    /// warning, and costs the slot none of the saves that load.
    Result<SlotSaveReport> save(std::string_view name, const Scene& scene, const SlotSaveOptions& slot = {},
                                const SaveOptions& options = {});
    /// Copies the world now and leaves the rest to a worker, so the scene may change or end at once. If two saves of
    /// the slot are waiting already, this one takes the place of the second, and both get its result.
    PendingSave save_async(std::string_view name, const Scene& scene, const SlotSaveOptions& slot = {},
                           const SaveOptions& options = {});
    /// Waits for the background saves. Returns the first that failed since the last call, so that none goes unseen.
    Result<void> wait();

    /// Loads the newest save that is not damaged. On failure the scene is unchanged.
    Result<SlotLoadReport> load(std::string_view name, Scene& scene, const LoadOptions& options = {});
    Result<SlotLoadReport> load(std::string_view name, Scene& scene, const LoadOptions& options,
                                const SlotLoadOptions& slot);

    /// Newest first. Of packed saves it reads the headers alone, so it does not see damage further on.
    Result<std::vector<SlotInfo>> list(const SlotInfoOptions& options = {});
    Result<SlotInfo> info(std::string_view name, const SlotInfoOptions& options = {});
    /// The answer is the Result's value: `slots.contains(name).value_or(false)`.
    Result<bool> contains(std::string_view name);
    /// With its backups. Fails with `not_found` if there is no such slot.
    Result<void> remove(std::string_view name);

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace keepsake
