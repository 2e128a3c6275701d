#pragma once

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

    [[nodiscard]] std::string_view name() const noexcept;
    [[nodiscard]] std::uint32_t scene_version() const noexcept;
    /// Children included.
    [[nodiscard]] std::size_t entity_count() const noexcept;
    /// The scene data, without resources.
    [[nodiscard]] const Value& data() const noexcept;
    [[nodiscard]] const Value& metadata() const noexcept;

private:
    friend struct detail::SnapshotAccess;
    std::shared_ptr<detail::SnapshotData> data_;
};

} // namespace keepsake
