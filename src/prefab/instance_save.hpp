#pragma once

#include "snapshot/snapshot_data.hpp"

#include <keepsake/save.hpp>

namespace keepsake::detail {

class FoundOverrides;
struct SceneState;

/// The instances of one save.
class InstanceSave {
public:
    /// Whether a save of the scene will look at single rows.
    [[nodiscard]] static bool has_instances(const SceneState& state);

    /// On the game's thread, after the capture. It takes the links out of the world, since a part may outlive its root
    /// and loses nothing by it.
    void begin(SceneState& state, const SaveOptions& options, SnapshotData& world);

    /// On any thread, once the world no longer dangles. It finds the overrides, and gives the world its links and the
    /// record of its prefabs. A packed save keeps its instances whole, and a document only their overrides.
    void finish(SnapshotData& world, Format format, const Limits& limits);

private:
    std::optional<Table> links_;
    std::shared_ptr<FoundOverrides> found_;
    std::uint64_t number_ = 0;
    std::uint64_t forgets_after_ = 0;
    std::vector<std::string> components_;
    bool has_all_entities_ = false;
};

} // namespace keepsake::detail
