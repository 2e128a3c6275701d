#include "instances.hpp"

#include "subtrees.hpp"
#include "values.hpp"

#include <algorithm>
#include <utility>

namespace editor {
namespace {

/// Null if it has none.
ks::Value link_fields(ks::Entity entity) {
    return entity.has(prefab_type) ? entity.read(prefab_type).value_or({}) : ks::Value{};
}

} // namespace

Instances::Instances(ks::Scene& scene, const PrefabsByName& prefabs, std::optional<ks::SchemaFile> schema)
    : scene_{scene}, prefabs_{prefabs}, schema_{std::move(schema)}, saved_{saved_prefabs(scene.data())} {}

Instances::Instances(ks::Scene& scene, const Instances& like)
    : scene_{scene}, prefabs_{like.prefabs_}, schema_{like.schema_}, saved_{like.saved_} {}

std::optional<Instances::Link> Instances::link_of(ks::Entity entity) const {
    const ks::Value fields = link_fields(entity);
    if (text_of(fields["name"]).empty() || fields["whole"] == true) {
        return std::nullopt;
    }
    Link link{fields, text_of(fields["name"]), text_of(fields["part"])};
    const auto today = prefabs_.find(link.name);
    for (const Prefab* prefab : {today != prefabs_.end() ? &today->second : nullptr, saved_state(link)}) {
        if (const PrefabPart* base = prefab != nullptr ? prefab->find(link.path) : nullptr;
            base != nullptr && base->lacks.empty()) {
            link.prefab = prefab;
            link.base = base;
            break;
        }
    }
    return link;
}

const Prefab* Instances::saved_state(const Link& link) const {
    const auto states = saved_.find(link.name);
    if (states == saved_.end() || link.lists("=0")) {
        return nullptr;
    }
    for (std::size_t number = 2; number <= states->second.size(); ++number) {
        if (link.lists('=' + std::to_string(number))) {
            return &states->second[number - 1];
        }
    }
    return &states->second.front();
}

const Component* Instances::inherited(ks::Entity entity, const Link& link, const std::string& type) const {
    const std::uint32_t own = entity.version(type);
    if (link.base == nullptr || !link.base->components.contains(type) || (own == 0 && link.lists('-' + type))) {
        return nullptr;
    }
    // The overrides of an older save fit only the prefab as it was then.
    const Prefab* then = saved_state(link);
    for (const PrefabPart* part : {link.base, then != nullptr ? then->find(link.path) : nullptr}) {
        if (part != nullptr && part->components.contains(type) &&
            (own == 0 || own == part->components.at(type).version)) {
            return &part->components.at(type);
        }
    }
    return nullptr;
}

ks::Value Instances::fields_for(ks::Entity entity, const Link& link, const Component& base) {
    ks::Value fields = base.fields;
    std::optional<std::map<std::string, ks::Entity>> parts;
    visit_values(fields, [&](ks::Value& value) {
        const ks::Value* target = value.find(part_key);
        if (target == nullptr) {
            return false;
        }
        if (!parts) {
            parts = parts_of(root_of(entity));
        }
        const std::size_t index = target->as<std::size_t>().value_or(PrefabPart::none);
        value = index < link.prefab->parts.size() ? (*parts)[link.prefab->parts[index].path].id() : ks::no_id;
        return true;
    });
    return fields;
}

std::map<std::string, ks::Entity> Instances::parts_of(ks::Entity root) {
    std::map<std::string, ks::Entity> parts;
    for (const ks::Entity entity : root ? with_all_below(root) : std::vector<ks::Entity>{}) {
        if (root_of(entity) == root) {
            parts.emplace(text_of(link_fields(entity).take("part")), entity);
        }
    }
    return parts;
}

ks::Entity Instances::root_of(ks::Entity part) {
    const ks::Value link = link_fields(part);
    if (const ks::Id* root = link["root"].get_if<ks::Id>(); root != nullptr && !text_of(link["part"]).empty()) {
        return part.scene().find(*root);
    }
    for (ks::Entity above = link.is_null() ? ks::Entity{} : part; above; above = above.parent()) {
        if (const ks::Value other = link_fields(above);
            other["name"] == link["name"] && text_of(other["part"]).empty()) {
            return above;
        }
    }
    return {};
}

bool Instances::is_inner_part(ks::Entity entity) {
    return !text_of(link_fields(entity).take("part")).empty();
}

std::string Instances::type_in(ks::Entity entity, const std::string& path) {
    std::string found;
    for (const std::string& type : entity.components()) {
        found = is_within(path, type) && !type.starts_with("ks.") ? type : found;
    }
    return found;
}

std::vector<std::string> Instances::components(ks::Entity entity) const {
    std::vector<std::string> types = entity.components();
    if (const std::optional<Link> link = link_of(entity); link && link->base != nullptr) {
        for (const auto& [type, component] : link->base->components) {
            if (!entity.has(type) && !link->lists('-' + type)) {
                types.push_back(type);
            }
        }
        std::ranges::sort(types);
    }
    return types;
}

std::uint32_t Instances::version(ks::Entity entity, const std::string& type) const {
    const std::optional<Link> link = entity.has(type) ? std::nullopt : link_of(entity);
    const Component* base = link ? inherited(entity, *link, type) : nullptr;
    return base != nullptr ? base->version : entity.version(type);
}

ks::Result<ks::Value> Instances::read(ks::Entity entity, const std::string& type) const {
    const std::optional<Link> link = type.starts_with("ks.") ? std::nullopt : link_of(entity);
    const Component* base = link ? inherited(entity, *link, type) : nullptr;
    ks::Result<ks::Value> own = base != nullptr && !entity.has(type) ? ks::Value{} : entity.read(type);
    if (!own || !link || link->base == nullptr) {
        return own;
    }
    const Shape shape{schema_, type, base != nullptr ? base->version : entity.version(type)};
    ks::Value fields = shape.is_described() ? schema_->defaults(type) : ks::Value::Object{};
    if (base != nullptr && !(link->lists(type) && entity.has(type))) {
        lay_over(fields, fields_for(entity, *link, *base), shape);
    }
    lay_over(fields, *own, shape);
    return fields;
}

Properties Instances::properties(ks::Entity entity) const {
    const Properties own = InspectorHost::properties(entity);
    const std::optional<Link> link = link_of(entity);
    return link && link->base != nullptr ? inherit_properties(own, link->base->properties, link->fields["overrides"])
                                         : own;
}

std::optional<ks::detail::InstanceFacts> Instances::instance(ks::Entity entity) const {
    const std::optional<Link> link = link_of(entity);
    if (!link) {
        return std::nullopt;
    }
    ks::detail::InstanceFacts facts{link->name, link->path, link->base != nullptr};
    const auto add = [&](const std::string& path) {
        if (std::ranges::find(facts.overrides, path) == facts.overrides.end()) {
            facts.overrides.push_back(path);
            facts.summary.push_back(path);
        }
    };
    for (const std::string& type : entity.components()) {
        if (type.starts_with("ks.")) {
            continue;
        }
        if (inherited(entity, *link, type) == nullptr || link->lists(type)) {
            add(type);
            continue;
        }
        const ks::Value own = entity.read(type).value_or({});
        list_paths(own, {schema_, type, entity.version(type)}, type, facts.overrides);
        for (const auto& [key, member] : members_of(own)) {
            facts.summary.emplace_back(type).append(".").append(key);
        }
    }
    for (const auto& [path, is_own] :
         {std::pair{"@inactive", !entity.active()}, std::pair{"@disabled", !entity.enabled()},
          std::pair{"@tag", entity.tag() != 0}, std::pair{"@updateOrder", entity.update_order() != 0}}) {
        if (is_own || link->lists(path)) {
            add(path);
        }
    }
    for (const ks::Value& entry : elements_of(link->fields["overrides"])) {
        if (const std::string& path = text_of(entry); path.starts_with('-') || path.starts_with('/')) {
            add(path);
        }
    }
    return facts;
}

} // namespace editor
