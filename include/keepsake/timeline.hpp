#pragma once

/// @file
/// Rewind, rollback and replays. See docs/undo-and-rewind.md.

#include <keepsake/format.hpp>
#include <keepsake/fwd.hpp>
#include <keepsake/limits.hpp>
#include <keepsake/load.hpp>
#include <keepsake/snapshot.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

namespace keepsake {

namespace detail {
class TimelineState;
} // namespace detail

/// How a Timeline trades memory against time.
struct TimelineOptions {
    /// Past it the oldest ticks go. Two working copies of the world come on top.
    std::size_t max_bytes = std::size_t{64} << 20;
    /// A whole world is kept at least this often, sharing what it can with the one before. It bounds the work of a
    /// seek.
    std::size_t keyframe_interval = 60;
    /// zstd: more ticks fit, and each costs more.
    bool compress = false;
    /// Bounds on the world that a tick records.
    Limits limits = {};
};

/// A scene's recent past, tick by tick, for rewind, rollback and replays. The scene must outlive it, and it is used on
/// the scene's thread.
class Timeline {
public:
    /// Starts empty: nothing is kept before the first record().
    explicit Timeline(Scene& scene, const TimelineOptions& options = {});
    Timeline(Timeline&& other) noexcept;
    Timeline& operator=(Timeline&& other) noexcept;
    ~Timeline();

    /// Keeps the scene as it is now. Ticks need not be consecutive. Any kept from `tick` on are forgotten, so recording
    /// goes on from the past. On failure the timeline is unchanged.
    Result<void> record(std::uint64_t tick);
    /// Restores a kept tick, as Scene::restore does. Later ticks stay until the next record().
    Result<RestoreReport> seek(std::uint64_t tick);
    /// A kept tick, without touching the scene.
    Result<Snapshot> snapshot(std::uint64_t tick);

    /// Whether the tick was recorded and is still kept.
    [[nodiscard]] bool contains(std::uint64_t tick) const noexcept;
    /// The oldest kept tick; nothing while it is empty.
    [[nodiscard]] std::optional<std::uint64_t> first_tick() const noexcept;
    /// The newest kept tick; nothing while it is empty.
    [[nodiscard]] std::optional<std::uint64_t> last_tick() const noexcept;
    /// The kept ticks, in rising order.
    [[nodiscard]] std::vector<std::uint64_t> ticks() const;
    /// The number of kept ticks.
    [[nodiscard]] std::size_t size() const noexcept;
    /// Whether there is no tick to seek.
    [[nodiscard]] bool empty() const noexcept { return size() == 0; }
    /// What the ticks take.
    [[nodiscard]] std::size_t bytes() const noexcept;
    /// Forgets all ticks, and leaves the scene as it is.
    void clear() noexcept;

    /// Replaces the content of `out` with a replay of all kept ticks. On failure `out` is empty.
    Result<void> save(Bytes& out) const;
    /// Saves atomically.
    Result<void> save_file(const std::filesystem::path& path) const;
    /// Replaces the ticks with all of a replay's, past max_bytes if need be. The scene changes only at a seek, which
    /// migrates and checks as a load does. On failure the timeline is unchanged.
    Result<void> load(ByteView replay, const DecodeOptions& options = {});
    /// As load(), for a file.
    Result<void> load_file(const std::filesystem::path& path, const DecodeOptions& options = {});

private:
    std::unique_ptr<detail::TimelineState> state_;
};

} // namespace keepsake
