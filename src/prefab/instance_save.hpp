#pragma once

#include "prefab/kind.hpp"
#include "snapshot/snapshot_data.hpp"

#include <keepsake/save.hpp>

namespace keepsake::detail {

class FoundOverrides;
class Instances;
struct SceneState;

struct OverrideSearch {
    FoundOverrides& found;
    /// The number of the save, under which its findings are remembered; 0 for a mere look.
    std::uint64_t save = 0;
    std::uint64_t forgets_after = 0;
    /// Those that the world was limited to.
    std::span<const std::string> components = {};
    bool has_all_instances = false;
};

/// The kinds as a save has them, with all the overrides, and the number of each link's.
[[nodiscard]] std::pair<std::vector<std::uint32_t>, Kinds> find_overrides(const SnapshotData& world,
                                                                          const IdColumn& ids, Instances& instances,
                                                                          const Kinds& scene_kinds,
                                                                          const OverrideSearch& search);

/// The instances of one save.
class InstanceSave {
public:
    /// Whether a save of the scene will look at single rows.
    [[nodiscard]] static bool has_instances(const SceneState& state);

    /// On the game's thread, after the capture. It takes the links out of the world, since a part may outlive its root
    /// and loses nothing by it.
    void begin(SceneState& state, const SaveOptions& options, SnapshotData& world);
    /// The same for a copy that is no save of the game, so that no override sticks by it.
    void begin_look(SceneState& state, SnapshotData& world);

    /// For a world that is saved in parts, and which keeps its links. Each part is then a save of some entities.
    void begin_parts(SceneState& state, const SnapshotData& world);
    /// On any thread.
    [[nodiscard]] InstanceSave begin_part(SnapshotData& part) const;

    /// On any thread, once the world no longer dangles. It finds the overrides, and gives the world its links and the
    /// record of its prefabs. A packed save keeps its instances whole, and a document only their overrides.
    void finish(SnapshotData& world, Format format, const Limits& limits);

private:
    /// False if it has none.
    bool take_links(SnapshotData& world);
    bool take_links(SceneState& state, SnapshotData& world);
    std::optional<Table> links_;
    std::shared_ptr<FoundOverrides> found_;
    std::uint64_t number_ = 0;
    std::uint64_t forgets_after_ = 0;
    std::vector<std::string> components_;
    bool has_all_entities_ = false;
};

} // namespace keepsake::detail
