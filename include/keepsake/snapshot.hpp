#pragma once

/// @file
/// A world held apart from its scene, to restore, compare or encode on any thread.

#include <keepsake/value.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

namespace keepsake {
namespace detail {
struct SnapshotData;
struct SnapshotAccess;
} // namespace detail

/// An immutable snapshot of a world, from Scene::capture or decode. It needs neither the scene nor the schema, copies
/// share their memory, and any threads may read it. A default one is an empty world.
class Snapshot {
public:
    Snapshot() noexcept = default;

    /// The scene's name. The view lasts until this snapshot is overwritten or destroyed.
    [[nodiscard]] std::string_view name() const noexcept;
    /// The schema's at a capture, and the file's after decode(), which migrates nothing.
    [[nodiscard]] std::uint32_t scene_version() const noexcept;
    /// Children included.
    [[nodiscard]] std::size_t entity_count() const noexcept;
    /// The scene data, without resources.
    [[nodiscard]] const Value& data() const noexcept;
    /// What Scene::metadata() held, or the file's.
    [[nodiscard]] const Value& metadata() const noexcept;

private:
    friend struct detail::SnapshotAccess;
    std::shared_ptr<detail::SnapshotData> data_;
};

} // namespace keepsake
