#pragma once

/// @file
/// Named save games with backups, written at once or in the background.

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
#include <filesystem>
#include <functional>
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
    /// In pixels.
    std::uint32_t width = 0;
    /// In pixels.
    std::uint32_t height = 0;
    /// Red, green, blue and alpha, a byte each, row by row from the top.
    Bytes pixels = {};

    friend bool operator==(const Thumbnail&, const Thumbnail&) = default;
};

/// What one save says of its slot. Nothing is taken over from the save before.
struct SlotSaveOptions {
    /// For the load menu. Unlike the name, it need not be unique.
    std::string title = {};
    /// An object of facts for the load menu that do not belong in Scene::metadata().
    Value metadata = {};
    /// It must have 4 bytes for each pixel, and at least one pixel.
    std::optional<Thumbnail> thumbnail = {};
    /// If set, the save fails with `conflict` unless the slot is still at this revision. `no_revision` asks for a slot
    /// that does not exist yet.
    std::optional<Revision> replaces = {};
};

/// Which of a slot's saves a load may take.
struct SlotLoadOptions {
    /// Also passes over saves that are intact and that the scene refuses, each with a warning.
    bool fall_back = false;
};

/// For reading headers.
struct SlotInfoOptions {
    /// A save past these is not read.
    Limits limits = {};
};

/// What a load menu shows of a slot.
struct SlotInfo {
    /// The one to load it by.
    std::string name;
    /// Empty unless the save gave one.
    std::string title;
    /// A save that was copied in from elsewhere may have none.
    std::optional<Date> time;
    /// An object: the scene's metadata, with the slot's laid over it.
    Value metadata = Value::Object{};
    /// If the save gave one.
    std::optional<Thumbnail> thumbnail;
    /// Scene::name at the time.
    std::string scene_name;
    /// For Schema::can_migrate_scene.
    std::uint32_t scene_version = 1;
    /// Of those in the save.
    std::uint64_t entity_count = 0;
    /// 0, or the backup that this describes because all newer saves are damaged.
    std::size_t backup = 0;
    /// Only in a list: why the slot cannot be read. Then only its name is known.
    std::optional<Error> error;
    /// The program that saved it found that it would not load. See SlotLoadOptions::fall_back.
    bool refused = false;
    /// It is in the game's old format, so only its name is known. See SaveSlotsOptions::import_save.
    bool imported = false;
};

/// What a save that succeeded has to say.
struct SlotSaveReport : SaveReport {
    /// The slot's now, for SlotSaveOptions::replaces.
    Revision revision = no_revision;
};

/// Each save that was passed over has a warning: `damaged`, or with `fall_back` the error of its load.
struct SlotLoadReport : LoadReport {
    /// Of the save that was loaded.
    SlotInfo slot;
    /// What the next save replaces, even if a backup was loaded.
    Revision revision = no_revision;
};

/// A save in the background. Dropping it cancels nothing. Any threads may use it, even after its SaveSlots is gone.
class [[nodiscard]] PendingSave {
public:
    /// Whether wait() would return at once.
    [[nodiscard]] bool ready() const;
    /// Blocks until the save is done. It may be called again, and throws what the save has thrown.
    Result<SlotSaveReport> wait() const;

private:
    friend class SaveSlots;
    explicit PendingSave(std::shared_ptr<const detail::SaveOutcome> outcome) noexcept : outcome_{std::move(outcome)} {}

    std::shared_ptr<const detail::SaveOutcome> outcome_;
};

/// What holds for all the slots of one SaveSlots.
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
    /// Reads a file of the game's old format into an empty scene, which a load then takes as if it were a save. It gets
    /// the oldest save of a slot if Keepsake has not written that, with or without a sealer, so it must refuse what it
    /// does not know. The next save keeps the old file as a backup.
    std::function<Result<void>(ByteView bytes, Scene& empty)> import_save = {};
};

/// Named save games. One thread at a time may use it. Calls take effect in their order: all but save_async() first
/// wait for the background saves.
class SaveSlots {
public:
    /// The storage must not be null.
    explicit SaveSlots(std::shared_ptr<Storage> storage, const SaveSlotsOptions& options = {});
    /// Takes the storage over.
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
    /// The same, with a say in which saves are passed over.
    Result<SlotLoadReport> load(std::string_view name, Scene& scene, const LoadOptions& options,
                                const SlotLoadOptions& slot);

    /// Copies a file of the game's old format into a slot, for `import_save` to read when it is loaded, and leaves the
    /// file
    /// as it is. False, with nothing changed, if the slot exists already or the file does not.
    Result<bool> import_file(std::string_view name, const std::filesystem::path& path, const Limits& limits = {});

    /// Newest first. Of packed saves it reads the headers alone, so it does not see damage further on.
    Result<std::vector<SlotInfo>> list(const SlotInfoOptions& options = {});
    /// As one entry of list(), but an unreadable slot is an error.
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
