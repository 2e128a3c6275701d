#pragma once

/// @file
/// Makes deltas of a live scene. See docs/deltas.md.

#include <keepsake/delta.hpp>
#include <keepsake/entity.hpp>
#include <keepsake/fwd.hpp>
#include <keepsake/limits.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace keepsake {

namespace detail {
class TrackerState;
} // namespace detail

/// What a Tracker watches, and what its deltas hold.
struct TrackerOptions {
    /// For Delta::inverse, and for checking the base. They are encoded too.
    bool keep_old_values = false;
    /// Only what is added and removed. No values are compared.
    bool structure_only = false;
    /// Keeps the baseline as a zstd save: less memory, for several times the work of each call.
    bool compress_baseline = false;
    /// Only these component types, by name. Empty means all.
    std::vector<std::string> components = {};
    /// Only the entities for which this is true, asked anew each time. One that drops out counts as removed.
    std::function<bool(Entity)> entities = {};
    /// Whether scene data, resources, the scene's name and its metadata are tracked.
    bool scene_data = true;
    /// Bounds on the world that it captures.
    Limits limits = {};
    /// Of a large container, string or Value without references, a delta holds only the bytes that changed. Its
    /// receiver must then have that field exactly as it was.
    bool splices = false;
};

/// Finds what has changed in a scene by comparing it with a baseline, so a write through any reference counts.
/// A scene may have any number. It must outlive them, and they are used on its thread.
class Tracker {
public:
    /// Takes the baseline. If a converter makes that fail, changes() gives the error until rebase() succeeds.
    explicit Tracker(const Scene& scene, TrackerOptions options = {});
    Tracker(Tracker&& other) noexcept;
    Tracker& operator=(Tracker&& other) noexcept;
    ~Tracker();

    /// Since the baseline, which stays.
    Result<Delta> changes();
    /// The same, and the baseline moves here. On failure it stays.
    Result<Delta> commit();
    /// Moves the baseline here, or takes a new one.
    Result<void> rebase();
    /// Frees the baseline.
    void clear() noexcept;

    /// False after clear(), or if taking one failed. changes() and commit() then fail until rebase() succeeds.
    [[nodiscard]] bool has_baseline() const noexcept;
    /// The base version of the next delta.
    [[nodiscard]] std::uint64_t version() const noexcept;
    /// A copy of the tracked world at that version, for a receiver to start from.
    Result<Snapshot> baseline() const;
    /// The memory that the tracker holds between calls.
    [[nodiscard]] std::size_t bytes() const noexcept;

private:
    std::unique_ptr<detail::TrackerState> state_;
};

} // namespace keepsake
