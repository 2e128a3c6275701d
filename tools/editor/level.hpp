#pragma once

#include "instances.hpp"
#include "open_file.hpp"
#include "prefab_library.hpp"

namespace editor {

/// How the editor changes the world that is open: its instances, what it makes, and the prefabs that it applies to.
class Level final : public Instances {
public:
    /// All must outlive it. A running game has no file.
    Level(ks::Scene& scene, const OpenFile* file, PrefabLibrary& library, std::optional<ks::SchemaFile> schema);

    ks::Result<void> apply(ks::Entity entity, const std::string& path) override;
    ks::Result<void> adopt(std::span<const ks::Entity> made) override;
    /// Gives each part of a new instance all its data, as a running game expects it.
    ks::Result<void> make_whole(ks::Entity root) const;

    /// Whether what is made gets a ks.Placed. It starts as true for a level, and as false for a save or a prefab file.
    bool places_new_entities;

private:
    const OpenFile* file_;
    PrefabLibrary& library_;
};

} // namespace editor
