#pragma once

/// @file
/// Prefabs: named subtrees whose instances keep their overrides and follow later edits. See docs/prefabs.md.

#include <keepsake/entity.hpp>
#include <keepsake/format.hpp>
#include <keepsake/fwd.hpp>
#include <keepsake/result.hpp>

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace keepsake {

namespace detail {
struct PrefabLibrary;
} // namespace detail

/// How Prefabs::add treats what is inside the subtree.
struct PrefabOptions {
    /// Instances inside stay linked, and follow their own prefabs. If the root is one, this prefab is a variant of its.
    /// Else they become plain parts.
    bool nested = false;
    /// Its Transient entities come and go with each instance, also in loads, undo, rewinds and replication.
    bool owns_transients = false;
};

/// Named subtrees for Scene::spawn. After a load, an instance has its overrides, and the rest as its prefab is today.
///
/// Adding under a name that is taken replaces that prefab, and rebuilds those that have it nested. Instances that are
/// alive stay as they are until their next load, or Scene::refresh_prefabs. A library and the scenes that use it are
/// for one thread at a time.
class Prefabs {
public:
    /// The schema must outlive the library, and have each of the prefabs' components, if only through Schema::runtime.
    explicit Prefabs(const Schema& schema);
    /// A temporary would not outlive the library.
    explicit Prefabs(const Schema&&) = delete;
    /// With the schema of the scene, which converters that take one get while prefabs are built or read from files. It
    /// must outlive those calls.
    explicit Prefabs(Scene& scene);

    /// A copy of the entity and all below it. ErrorCode::cycle if it would be nested in itself. On failure the library
    /// is unchanged.
    Result<void> add(std::string_view name, Entity root);
    /// Adds a copy of the entity and all below it, with a say in nested instances and Transient entities.
    Result<void> add(std::string_view name, Entity root, const PrefabOptions& options);
    /// `build` fills a new entity of that name.
    Result<void> add(std::string_view name, const std::function<void(Entity root)>& build);
    /// `build` fills a new entity of that name, which is then added with these options.
    Result<void> add(std::string_view name, const std::function<void(Entity root)>& build,
                     const PrefabOptions& options);
    /// `change` edits a copy of the prefab, which then replaces it. Parts stay themselves when they are renamed or
    /// moved.
    Result<void> edit(std::string_view name, const std::function<void(Entity root)>& change);

    /// Adds each root of a save in any format under its own name, or the one of ESEngine's prefab file. Instances
    /// inside are nested. On failure the library is unchanged.
    Result<DecodeReport> load(ByteView bytes, const DecodeOptions& options = {});
    /// As load(), for a file.
    Result<DecodeReport> load_file(const std::filesystem::path& path, const DecodeOptions& options = {});

    /// Says that these are two names of one prefab, today's and a former one. Saves and spawn() may use either.
    void formerly(std::string_view name, std::string_view former_name);

    /// Makes an override of the entity a part of its prefab, so that it is one no longer. `path` is as for revert().
    Result<void> apply(Entity entity, std::string_view path);

    /// False if there was none.
    bool remove(std::string_view name);
    /// Whether it is one of names().
    [[nodiscard]] bool contains(std::string_view name) const;
    /// Sorted.
    [[nodiscard]] std::vector<std::string> names() const;

private:
    friend class Scene;

    /// Copies of a Prefabs, and its scenes, share it.
    std::shared_ptr<detail::PrefabLibrary> library_;
};

/// The prefab that the entity is a part of; empty if none. The view lasts until any instance is made or destroyed.
[[nodiscard]] std::string_view prefab_of(Entity entity);

/// What a part of an instance has of its own, sorted: `Fish.hp`, a tag `Shy`, a removal `-Shy`, a property `@tag`, and
/// on the root a destroyed part `/Body/Fin`. Empty for any other entity, and while a converter refuses to save it.
[[nodiscard]] std::vector<std::string> overrides(Entity entity);

/// Drops an override, so that the entity has the prefab's value again. `path` is one of overrides(), or the start of
/// several, such as `Fish`; an empty one is all. The whole instance is brought up to today's prefab on the way.
/// ErrorCode::not_found if there is no such override, or no such prefab. On failure the scene is unchanged.
Result<void> revert(Entity entity, std::string_view path = {});

} // namespace keepsake
