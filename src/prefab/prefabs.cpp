#include "base/source_name.hpp"
#include "base/text.hpp"
#include "prefab/library.hpp"
#include "scene/hierarchy.hpp"

#include <keepsake/file.hpp>
#include <keepsake/prefabs.hpp>

namespace keepsake {

using namespace detail;

Prefabs::Prefabs(const Schema& schema) : library_{std::make_shared<PrefabLibrary>(PrefabLibrary{schema})} {}

Result<void> Prefabs::add(std::string_view name, Entity root) {
    Result<std::shared_ptr<const PrefabRevision>> revision = PrefabRevision::make(library_->schema, name, root);
    if (!revision) {
        return revision.error();
    }
    library_->prefabs.insert_or_assign(std::string{name}, std::move(*revision));
    return {};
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
    const Result<Entity> root = workshop.spawn(name);
    if (!root) {
        return root.error();
    }
    change(*root);
    return add(name, *root);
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
                : fresh.add(root.name(), root);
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
    return link != nullptr ? std::string_view{link->name} : std::string_view{};
}

void Scene::use_prefabs(const Prefabs& prefabs) {
    require(&CompiledSchema::of(prefabs.library_->schema) == &state_->schema,
            "the prefabs have another schema than the scene");
    require(!state_->schema.is_verbatim(), "a verbatim schema cannot have prefabs");
    state_->prefabs = prefabs.library_;
}

Result<Entity> Scene::spawn(std::string_view prefab) {
    const std::shared_ptr<const PrefabRevision> revision = find_prefab(*state_, prefab);
    if (!revision) {
        return Error{ErrorCode::not_found, concat("there is no prefab ", quote(prefab))};
    }
    Result<Entity> root = revision->parts().front().entity.clone({.into = this});
    for (const entt::entity part :
         root && *root ? Hierarchy{registry()}.subtree(root->handle()) : std::vector<entt::entity>{}) {
        // A hook may have put other instances below it.
        if (auto* link = registry().try_get<PrefabLink>(part);
            link != nullptr && !link->revision && link->name == prefab) {
            link->revision = revision;
        }
    }
    return root;
}

} // namespace keepsake
