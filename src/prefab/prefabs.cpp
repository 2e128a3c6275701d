#include "base/text.hpp"
#include "prefab/instance_capture.hpp"
#include "prefab/refresh.hpp"
#include "prefab/scene_prefabs.hpp"
#include "prefab/spawn.hpp"

#include <keepsake/prefabs.hpp>

#include <algorithm>

namespace keepsake {

using namespace detail;

namespace {

Error no_such_prefab(std::string_view name) {
    return {ErrorCode::not_found, concat("there is no prefab ", quote(name))};
}

Result<void> add_to(PrefabLibrary& library, std::string_view name, const PrefabSource& source) {
    const Result<RevisionPtr> revision = PrefabRevision::make(library.schema, name, source);
    const Result<std::vector<Warning>> put = revision ? library.put({&*revision, 1}) : revision.error();
    return put ? Result<void>{} : put.error();
}

} // namespace

Prefabs::Prefabs(const Schema& schema) : library_{std::make_shared<PrefabLibrary>(schema)} {}

Prefabs::Prefabs(Scene& scene) : Prefabs{scene.schema()} {
    library_->home = &scene;
}

Result<void> Prefabs::add(std::string_view name, Entity root) {
    return add(name, root, {});
}

Result<void> Prefabs::add(std::string_view name, Entity root, const PrefabOptions& options) {
    return add_to(*library_, name, {root, options});
}

Result<void> Prefabs::add(std::string_view name, const std::function<void(Entity root)>& build) {
    return add(name, build, {});
}

Result<void> Prefabs::add(std::string_view name, const std::function<void(Entity root)>& build,
                          const PrefabOptions& options) {
    Scene workshop{library_->schema};
    set_home(workshop, library_->home);
    workshop.use_prefabs(*this);
    const Entity root = workshop.create(name);
    build(root);
    return add(name, root, options);
}

Result<void> Prefabs::edit(std::string_view name, const std::function<void(Entity root)>& change) {
    const RevisionPtr prefab = library_->find(name);
    Scene workshop{library_->schema};
    set_home(workshop, library_->home);
    const Result<PrefabSource> source = prefab ? library_->open(*prefab, workshop) : no_such_prefab(name);
    if (!source) {
        return source.error();
    }
    change(source->root);
    return add_to(*library_, prefab->name(), *source);
}

void Prefabs::formerly(std::string_view name, std::string_view former_name) {
    library_->add_synonyms(name, former_name);
}

bool Prefabs::remove(std::string_view name) {
    return library_->remove(name);
}

bool Prefabs::contains(std::string_view name) const {
    return library_->prefabs().contains(name);
}

std::vector<std::string> Prefabs::names() const {
    std::vector<std::string> names;
    std::ranges::transform(library_->prefabs(), std::back_inserter(names),
                           [](const auto& entry) { return entry.first; });
    return names;
}

std::string_view prefab_of(Entity entity) {
    const auto* link = entity.try_get<PrefabLink>();
    return link != nullptr ? std::string_view{link->name()} : std::string_view{};
}

std::vector<std::string> overrides(Entity entity) {
    if (!entity.has<PrefabLink>()) {
        return {};
    }
    SceneState& state = SceneState::of(entity.scene());
    Problems problems{{}};
    const LiveParts parts{state, parts_of_instance(state, entity.handle()), problems};
    if (problems.failed()) {
        return {};
    }
    const Overrides& own = parts.overrides_of(entity.handle());
    return {own.begin(), own.end()};
}

void Scene::use_prefabs(const Prefabs& prefabs) {
    require(&CompiledSchema::of(prefabs.library_->schema) == &state_->schema,
            "the prefabs have another schema than the scene");
    require(!state_->schema.is_verbatim(), "a verbatim schema cannot have prefabs");
    state_->feature<ScenePrefabs>().library = prefabs.library_;
}

Result<std::vector<Entity>> Scene::spawn_many(std::string_view prefab, std::size_t count) {
    const auto* prefabs = state_->find_feature<ScenePrefabs>();
    const RevisionPtr revision = prefabs != nullptr ? prefabs->find(prefab) : nullptr;
    return revision ? spawn_instances(*this, *revision, count) : no_such_prefab(prefab);
}

Result<Entity> Scene::spawn(std::string_view prefab) {
    const Result<std::vector<Entity>> roots = spawn_many(prefab, 1);
    return roots ? Result<Entity>{roots->front()} : roots.error();
}

} // namespace keepsake
