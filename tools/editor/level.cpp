#include "level.hpp"

#include "newcomers.hpp"
#include "subtrees.hpp"

namespace editor {

Level::Level(ks::Scene& scene, const OpenFile* file, PrefabLibrary& library, std::optional<ks::SchemaFile> schema)
    : Instances{scene, library.prefabs(), std::move(schema)},
      places_new_entities{file != nullptr && file->is_level() && !library.has_file(file->path())}, file_{file},
      library_{library} {}

ks::Result<void> Level::apply(ks::Entity entity, const std::string& path) {
    if (file_ == nullptr) {
        return ks::reject("the prefabs of a running game cannot be changed");
    }
    const std::optional<Link> link = link_of(entity);
    const auto prefab = link ? library_.prefabs().find(link->name) : library_.prefabs().end();
    if (std::error_code ignored;
        prefab != library_.prefabs().end() &&
        std::filesystem::equivalent(library_.files()[prefab->second.file]->path(), file_->path(), ignored)) {
        return ks::reject("that prefab is in the open file, so change it there");
    }
    const ks::Result<void> applied = library_.apply(*this, entity, path);
    return applied ? revert(entity, path) : applied;
}

ks::Result<void> Level::adopt(std::span<const ks::Entity> made) {
    const std::vector<ks::Entity> all = with_all_below(made);
    const std::unordered_set<ks::Entity> copied{all.begin(), all.end()};
    for (const ks::Entity entity : all) {
        if (ks::Result<void> unlinked = unlink_stray(entity, entity, copied); !unlinked) {
            return unlinked;
        }
    }
    return give_identities(made, places_new_entities);
}

ks::Result<void> Level::make_whole(ks::Entity root) const {
    for (const ks::Entity part : with_all_below(root)) {
        std::optional<Link> link = link_of(part);
        if (!link) {
            continue;
        }
        if (ks::Result<void> written = write_inherited(part, part); !written) {
            return written;
        }
        link->fields["whole"] = true;
        if (const ks::Result<ks::EditReport> linked = part.write(prefab_type, link->fields); !linked) {
            return linked.error();
        }
    }
    return {};
}

} // namespace editor
