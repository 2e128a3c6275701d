#pragma once

#include "catalog.hpp"

namespace bench {

/// A scene's state as a game on bare EnTT would hold it, saved whole by cereal. It has no Transient entities.
class BareGame {
public:
    BareGame(const ks::Scene& scene, const Catalog& catalog);

    [[nodiscard]] entt::registry& registry() noexcept { return world_.registry(); }

    void save(ks::Bytes& out);
    /// Clears the registry, loads, and gives each part its Mesh back.
    void load(ks::ByteView bytes);

private:
    void copy_links(ks::Entity entity);

    const Catalog& catalog_;
    /// By prefab and part. Null where the part has none.
    std::vector<std::vector<const Mesh*>> meshes_;
    World world_;
};

} // namespace bench
