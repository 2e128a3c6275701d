#include "base/source_name.hpp"
#include "base/text.hpp"
#include "prefab/library.hpp"
#include "prefab/scene_prefabs.hpp"
#include "prefab/spawn.hpp"

#include <keepsake/file.hpp>
#include <keepsake/prefabs.hpp>

namespace keepsake {

using namespace detail;

Prefabs::Prefabs(const Schema& schema) : library_{std::make_shared<PrefabLibrary>(PrefabLibrary{schema})} {}

namespace {

Result<void> add_to(PrefabLibrary& library, std::string_view name, Entity root, bool from_file) {
    Result<RevisionPtr> revision = PrefabRevision::make(library.schema, name, root, from_file);
    if (!revision) {
        return revision.error();
    }
    library.prefabs.insert_or_assign(std::string{name}, std::move(*revision));
    return {};
}

} // namespace

Result<void> Prefabs::add(std::string_view name, Entity root) {
    return add_to(*library_, name, root, false);
}

Result<void> Prefabs::add(std::string_view name, const std::function<void(Entity root)>& build) {
    Scene workshop{library_->schema};
    workshop.use_prefabs(*this);
    const Entity root = workshop.create(name);
    build(root);
    return add(name, root);
}

Result<void> Prefabs::edit(std::string_view name, const std::function<void(Entity root)>& change) {
    Scene workshop{library_->schema};
    workshop.use_prefabs(*this);
    const Result<std::vector<Entity>> copy = spawn_instances(workshop, name, 1, true);
    if (!copy) {
        return copy.error();
    }
    change(copy->front());
    return add(name, copy->front());
}

Result<DecodeReport> Prefabs::load(ByteView bytes, const DecodeOptions& options) {
    Scene workshop{library_->schema};
    workshop.use_prefabs(*this);
    Result<LoadReport> loaded =
        workshop.load(bytes, {.source = options.source, .strict = options.strict, .limits = options.limits});
    if (!loaded) {
        return loaded.error();
    }
    Prefabs fresh{library_->schema};
    for (const Entity root : workshop.roots()) {
        const Result<void> added =
            fresh.contains(root.name())
                ? Error{ErrorCode::duplicate, concat("two prefabs have the name ", quote(root.name()))}
                : add_to(*fresh.library_, root.name(), root, true);
        if (!added) {
            return at_place(options.source, added.error());
        }
    }
    for (auto& [name, revision] : fresh.library_->prefabs) {
        library_->prefabs.insert_or_assign(name, std::move(revision));
    }
    return DecodeReport{std::move(loaded->warnings), loaded->format};
}

Result<DecodeReport> Prefabs::load_file(const std::filesystem::path& path, const DecodeOptions& options) {
    const Result<Bytes> bytes = read_file(path, options.limits);
    return bytes ? load(*bytes, named_after(path, options)) : bytes.error();
}

bool Prefabs::remove(std::string_view name) {
    return library_->prefabs.erase(std::string{name}) != 0;
}

bool Prefabs::contains(std::string_view name) const {
    return library_->prefabs.contains(name);
}

std::vector<std::string> Prefabs::names() const {
    std::vector<std::string> names;
    std::ranges::transform(library_->prefabs, std::back_inserter(names), [](const auto& entry) { return entry.first; });
    return names;
}

std::string_view prefab_of(Entity entity) {
    const auto* link = entity.try_get<PrefabLink>();
    return link != nullptr ? std::string_view{link->name()} : std::string_view{};
}

void Scene::use_prefabs(const Prefabs& prefabs) {
    require(&CompiledSchema::of(prefabs.library_->schema) == &state_->schema,
            "the prefabs have another schema than the scene");
    require(!state_->schema.is_verbatim(), "a verbatim schema cannot have prefabs");
    state_->feature<ScenePrefabs>().library = prefabs.library_;
}

Result<std::vector<Entity>> Scene::spawn_many(std::string_view prefab, std::size_t count) {
    return spawn_instances(*this, prefab, count, false);
}

Result<Entity> Scene::spawn(std::string_view prefab) {
    const Result<std::vector<Entity>> roots = spawn_many(prefab, 1);
    return roots ? Result<Entity>{roots->front()} : roots.error();
}

} // namespace keepsake
