#include "game.hpp"

#include <keepsake/file.hpp>
#include <keepsake/text.hpp>

#include <algorithm>

namespace aquarium {
namespace {

ks::Result<void> add_prefab_files(ks::Prefabs& prefabs, const std::filesystem::path& folder) {
    std::vector<std::filesystem::path> files;
    std::error_code trouble;
    for (std::filesystem::directory_iterator file{folder, trouble}; !trouble && file != end(file);
         file.increment(trouble)) {
        if (ks::format_for_path(file->path())) {
            files.push_back(file->path());
        }
    }
    if (trouble) {
        return ks::Error{ks::ErrorCode::io, folder.string() + ": " + trouble.message()};
    }
    std::ranges::sort(files);
    // A file may nest a prefab of a later one, so only a second reading can be strict.
    for (const bool strict : {false, true}) {
        for (const std::filesystem::path& file : files) {
            if (const auto read = prefabs.load_file(file, {.strict = strict}); !read) {
                return read.error();
            }
        }
    }
    return {};
}

ks::Result<ks::Prefabs> read_prefabs(const std::filesystem::path& data) {
    std::error_code ignored;
    const std::filesystem::path folder =
        (std::filesystem::exists(data / "prefabs", ignored) ? data : data_folder()) / "prefabs";
    ks::Prefabs prefabs{schema()};
    if (const ks::Result<void> added = add_prefab_files(prefabs, folder); !added) {
        return added.error();
    }
    std::vector<std::string_view> needed{submarine_prefab, mine_prefab};
    needed.insert(needed.end(), fish_prefabs.begin(), fish_prefabs.end());
    for (const std::string_view name : needed) {
        if (!prefabs.contains(name)) {
            return ks::Error{ks::ErrorCode::not_found, folder.string() + ": no prefab is named " + std::string{name}};
        }
    }
    return prefabs;
}

/// Any save that is copied into the folder as <name>.keep is a slot.
ks::Result<void> offer_earlier_save(const std::filesystem::path& saves) {
    const std::string file = std::string{earlier_slot} + ".keep";
    if (std::error_code ignored; std::filesystem::exists(saves / file, ignored)) {
        return {};
    }
    const ks::Result<ks::Bytes> bytes = ks::read_file(data_folder() / file);
    return bytes ? ks::write_file(saves / file, *bytes) : bytes.error();
}

} // namespace

std::filesystem::path data_folder() {
    return AQUARIUM_DATA;
}

LoadNotice notice_of(const ks::SlotLoadReport& report) {
    const std::string title =
        '"' + ks::printable(report.slot.title.empty() ? report.slot.name : report.slot.title) + '"';
    if (report.slot.backup != 0) {
        // The report's warnings speak of checksums and bytes, which are of no use to a player.
        return {"Your newest save is damaged, so an earlier " + title + " was loaded. Some progress may be lost.",
                true};
    }
    const std::string text = "Loaded " + title + (report.migrations.empty() ? "" : ", and migrated it to this version");
    return report.warnings.empty() ? LoadNotice{text}
                                   : LoadNotice{text + ", but: " + report.warnings.front().message, true};
}

ks::Result<std::unique_ptr<Game>> Game::open(const std::filesystem::path& saves, const std::filesystem::path& data) {
    const ks::Result<ks::Prefabs> prefabs = read_prefabs(data);
    if (!prefabs) {
        return prefabs.error();
    }
    ks::Result<ks::DirectoryStorage> storage = ks::DirectoryStorage::open(saves);
    if (!storage) {
        return storage.error();
    }
    if (const auto offered = offer_earlier_save(saves); !offered) {
        return offered.error();
    }
    auto game = std::make_unique<Game>(std::move(*storage), data / "reef.json");
    game->scene.use_prefabs(*prefabs);
    game->scene.create("Camera").add<Camera>();
    return game;
}

ks::Result<void> Game::new_game(std::uint64_t seed) {
    ks::Result<ks::LoadReport> loaded = scene.load_file(level, {.keep_placed = false});
    if (!loaded) {
        return loaded.error();
    }
    level_warnings = std::move(loaded->warnings);
    populate(scene, seed);
    return forget_past();
}

ks::Result<void> Game::step() {
    advance(scene);
    // The clock is a resource, so after a rewind this goes on from the past, and replaces the ticks that followed.
    return timeline.record(tick_of(scene));
}

ks::Result<void> Game::rewind(std::size_t ticks) {
    const std::vector<std::uint64_t> kept = timeline.ticks();
    const auto now = static_cast<std::size_t>(std::ranges::lower_bound(kept, tick_of(scene)) - kept.begin());
    if (now == 0 || ticks == 0) {
        return {};
    }
    const auto sought = timeline.seek(kept[now - std::min(now, ticks)]);
    return sought ? ks::Result<void>{} : sought.error();
}

ks::SlotSaveOptions Game::label(std::string title, ks::Thumbnail picture) const {
    ks::SlotSaveOptions slot{.title = std::move(title)};
    slot.metadata["score"] = score_of(scene, host_player);
    slot.metadata["seconds"] = tick_of(scene) / ticks_per_second;
    if (!picture.pixels.empty()) {
        slot.thumbnail = std::move(picture);
    }
    return slot;
}

ks::Result<ks::SlotSaveReport> Game::save(std::string_view slot, std::string title, ks::Thumbnail picture) {
    return slots.save(slot, scene, label(std::move(title), std::move(picture)));
}

ks::PendingSave Game::autosave(std::string_view slot, ks::Thumbnail picture) {
    return slots.save_async(slot, scene, label("Autosave", std::move(picture)), {.compress = true});
}

ks::Result<ks::SlotLoadReport> Game::load(std::string_view slot) {
    ks::Result<ks::SlotLoadReport> report = slots.load(slot, scene);
    if (report) {
        if (const auto forgotten = forget_past(); !forgotten) {
            report->warnings.push_back(forgotten.error());
        }
    }
    return report;
}

ks::Result<void> Game::forget_past() {
    timeline.clear();
    const ks::Result<void> cleared = history.reset();
    return cleared ? timeline.record(tick_of(scene)) : cleared;
}

} // namespace aquarium
