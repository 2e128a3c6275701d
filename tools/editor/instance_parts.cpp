// Making instances and their parts, and taking a part out of its instance.

#include "instances.hpp"
#include "subtrees.hpp"

#include <keepsake/text.hpp>

namespace editor {

ks::Result<ks::Entity> Instances::spawn(const std::string& prefab) {
    const ks::Entity root = scene_.create(prefab);
    if (const auto linked = write_component(root, prefab_type, {ks::Value::Object{{"name", prefab}}}); !linked) {
        return linked.error();
    }
    const ks::Result<std::vector<ks::Entity>> parts = add_parts(root);
    return parts ? ks::Result<ks::Entity>{root} : parts.error();
}

ks::Result<std::vector<ks::Entity>> Instances::add_parts(ks::Entity root) {
    const std::optional<Link> link = link_of(root);
    if (!link || link->prefab == nullptr || !link->path.empty()) {
        return ks::Error{ks::ErrorCode::not_found,
                         ks::printable(root.name()) + " is not the root of an instance whose prefab is open",
                         root.id()};
    }
    const std::vector<PrefabPart>& parts = link->prefab->parts;
    std::vector<ks::Entity> added;
    if (parts.size() == 1) {
        return added;
    }
    // A part may have been moved to anywhere in the scene.
    std::map<std::string, ks::Entity> present;
    for (const ks::Entity entity : with_all_below(scene_.roots())) {
        if (const std::optional<Link> other = link_of(entity); other && root_of(entity) == root) {
            present.emplace(other->path, entity);
        }
    }
    for (const PrefabPart& part : std::span{parts}.subspan(1)) {
        const ks::Entity parent = present[parts[part.parent].path];
        if (present[part.path] || !parent || link->lists('/' + part.path)) {
            continue;
        }
        const ks::Entity made = added.emplace_back(present[part.path] = scene_.create(part.name));
        made.set_parent(parent);
        const ks::Value fields = ks::Value::Object{{"name", link->name}, {"part", part.path}, {"root", root.id()}};
        if (const auto linked = write_component(made, prefab_type, {fields}); !linked) {
            return linked.error();
        }
    }
    return added;
}

ks::Result<void> Instances::write_inherited(ks::Entity part, ks::Entity target) const {
    const std::optional<Link> link = link_of(part);
    if (!link) {
        return {};
    }
    if (link->base == nullptr) {
        return ks::Error{ks::ErrorCode::not_found,
                         ks::printable(part.name()) + " is a part of the prefab " + ks::printable(link->name) +
                             ", which is not open. Open it, or copy the whole instance",
                         part.id()};
    }
    for (const auto& [type, unused] : link->base->components) {
        if (const Component* base = inherited(part, *link, type)) {
            const ks::Result<ks::Value> fields = read(part, type);
            if (const ks::Result<ks::EditReport> written =
                    fields ? write_component(target, type, {*fields, base->version, base->nested_versions})
                           : fields.error();
                !written) {
                return written.error();
            }
        }
    }
    return InspectorHost{}.set_properties(target, properties(part));
}

ks::Result<void> Instances::unlink_stray(ks::Entity part, ks::Entity copy,
                                         const std::unordered_set<ks::Entity>& copied) const {
    if (!is_inner_part(part) || copied.contains(root_of(part))) {
        return {};
    }
    ks::Result<void> written = write_inherited(part, copy);
    if (written) {
        copy.remove(prefab_type);
    }
    return written;
}

} // namespace editor
