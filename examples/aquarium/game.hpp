#pragma once

#include "rules.hpp"

#include <keepsake/history.hpp>
#include <keepsake/prefabs.hpp>
#include <keepsake/slots.hpp>
#include <keepsake/timeline.hpp>

#include <filesystem>
#include <memory>

namespace aquarium {

/// The slot that the shipped save from an earlier version is copied to.
inline constexpr std::string_view earlier_slot = "earlier-version";

/// The level, the prefabs and that save, as the game comes with them.
[[nodiscard]] std::filesystem::path data_folder();

/// What a player is told of a load that has succeeded.
struct LoadNotice {
    std::string text;
    bool is_bad_news = false;
};
[[nodiscard]] LoadNotice notice_of(const ks::SlotLoadReport& report);

/// A world with its saves and its past.
class Game {
public:
    /// The world is empty until new_game(), or until a host sends one. `data` has the level, and perhaps prefabs.
    static ks::Result<std::unique_ptr<Game>> open(const std::filesystem::path& saves,
                                                  const std::filesystem::path& data = data_folder());
    Game(ks::DirectoryStorage storage, std::filesystem::path level_file)
        : slots{std::move(storage)}, level{std::move(level_file)} {}

    /// Reads the level anew, so it plays the latest edit.
    ks::Result<void> new_game(std::uint64_t seed);
    /// Plays one tick and records it.
    ks::Result<void> step();
    /// Goes back by so many ticks, or as far as the timeline reaches.
    ks::Result<void> rewind(std::size_t ticks);

    /// What the load menu shows without loading the world.
    [[nodiscard]] ks::SlotSaveOptions label(std::string title, ks::Thumbnail picture) const;
    ks::Result<ks::SlotSaveReport> save(std::string_view slot, std::string title, ks::Thumbnail picture);
    /// Returns at once; a worker writes the file.
    ks::PendingSave autosave(std::string_view slot, ks::Thumbnail picture);
    /// On failure the game goes on as it was.
    ks::Result<ks::SlotLoadReport> load(std::string_view slot);
    /// After a load, so that neither a rewind nor an undo leads into the game before it.
    ks::Result<void> forget_past();

    ks::Scene scene{schema()};
    ks::SaveSlots slots;
    ks::Timeline timeline{scene, {.max_bytes = std::size_t{16} << 20}};
    ks::History history{scene};
    std::filesystem::path level;
    /// Of the last new_game(), for whoever edits the level.
    std::vector<ks::Warning> level_warnings;
};

} // namespace aquarium
