#include "prefab_resolver.hpp"

#include "field_overrides.hpp"
#include "values.hpp"

#include <algorithm>
#include <set>

namespace editor {
namespace {

/// The game's limit.
constexpr std::size_t deepest_nesting = 64;
/// Nesting multiplies, so a small file could otherwise ask for more than fits in memory.
constexpr std::size_t most_parts = 100'000;

const ks::Value& link_in(const ks::Value& entity) {
    const std::vector<ks::Value>& components = elements_of(entity["components"]);
    const auto link =
        std::ranges::find_if(components, [](const ks::Value& entry) { return text_of(entry["type"]) == prefab_type; });
    static const ks::Value none;
    return link != components.end() ? (*link)["data"] : none;
}

void visit_fields(PrefabPart& part, const std::function<bool(ks::Value&)>& visit) {
    for (auto& [type, component] : part.components) {
        visit_values(component.fields, visit);
    }
}

void name_paths(std::vector<PrefabPart>& parts) {
    std::map<std::pair<std::size_t, std::string>, int> namesakes;
    for (std::size_t index = 1; index < parts.size(); ++index) {
        PrefabPart& part = parts[index];
        part.path = part.parent == 0 ? "" : parts[part.parent].path + '/';
        for (const char c : part.name) {
            part.path.append(c == '/' || c == '#' || c == '\\' ? "\\" : "").push_back(c);
        }
        if (const int count = ++namesakes[{part.parent, part.name}]; count > 1 || part.name.empty()) {
            part.path += '#' + std::to_string(count);
        }
    }
}

/// Builds one prefab from its root in a document.
class PrefabBuilder {
public:
    using Finder = std::function<const Prefab*(const std::string&)>;

    PrefabBuilder(const ks::Value& document, const std::optional<ks::SchemaFile>& schema, Finder find)
        : document_{document}, schema_{schema}, find_{std::move(find)} {}

    std::vector<PrefabPart> build(const ks::Value& root) {
        add(root, PrefabPart::none);
        for (PrefabPart& part : parts_) {
            visit_fields(part, [&](ks::Value& value) { return point_to_part(value); });
        }
        name_paths(parts_);
        return std::move(parts_);
    }

private:
    /// An instance inside the prefab.
    struct Nested {
        std::string name;
        const Prefab* prefab = nullptr;
        /// What its root lists.
        ks::Value listed;
        /// Where each of its parts went.
        std::vector<std::size_t> places;
    };

    void add(const ks::Value& entity, std::size_t parent) {
        const ks::Value& link = link_in(entity);
        const std::string& name = text_of(link["name"]);
        const std::string& path = text_of(link["part"]);
        const bool starts_instance = !name.empty() && path.empty();
        if (starts_instance) {
            const Prefab* prefab = parts_.size() < most_parts ? find_(name) : nullptr;
            open_.push_back({name, prefab, link["overrides"],
                             std::vector(prefab != nullptr ? prefab->parts.size() : 0, PrefabPart::none)});
        }
        const std::size_t index = parts_.size();
        PrefabPart part;
        const auto owner = std::ranges::find(open_.rbegin(), open_.rend(), name, &Nested::name);
        if (const PrefabPart* base =
                owner != open_.rend() && owner->prefab != nullptr ? owner->prefab->find(path) : nullptr) {
            part = *base;
            owner->places[static_cast<std::size_t>(base - owner->prefab->parts.data())] = index;
            if (link["whole"] == true) {
                part = {};
            }
        } else if (link["whole"] != true) {
            part.lacks = name;
        }
        part.parent = parent;
        parts_.push_back(std::move(part));
        owners_.push_back(static_cast<std::size_t>(open_.rend() - owner));
        lay_entity_over(parts_.back(), entity, link["overrides"]);
        for (const ks::Value& child : elements_of(entity["children"])) {
            add(child, index);
        }
        if (starts_instance) {
            close_instance(index);
        }
    }

    void lay_entity_over(PrefabPart& part, const ks::Value& entity, const ks::Value& listed) {
        part.source = ks::Id{entity["id"].as<std::uint64_t>().value_or(0)};
        indices_[part.source] = parts_.size() - 1;
        part.name = text_of(entity["name"]).empty() ? part.name : text_of(entity["name"]);
        part.properties = inherit_properties({entity["active"] != false, entity["enabled"] != false,
                                              entity["tag"].as<std::int64_t>().value_or(0),
                                              entity["updateOrder"].as<std::int32_t>().value_or(0)},
                                             part.properties, listed);
        std::erase_if(part.components, [&](const auto& entry) { return is_listed(listed, '-' + entry.first); });
        for (const ks::Value& entry : elements_of(entity["components"])) {
            const std::string& type = text_of(entry["type"]);
            if (type.starts_with("ks.")) {
                continue;
            }
            Component own = component_in(document_, entry);
            const auto base = part.components.find(type);
            if (base != part.components.end() && base->second.version == own.version && !is_listed(listed, type)) {
                lay_over(base->second.fields, own.fields, {schema_, type, own.version});
            } else {
                part.components[type] = std::move(own);
            }
        }
    }

    /// Adds the parts that the file leaves out, and turns the inner prefab's references into this one's.
    void close_instance(std::size_t root) {
        Nested& nested = open_.back();
        for (std::size_t index = 1; index < nested.places.size(); ++index) {
            const PrefabPart& base = nested.prefab->parts[index];
            if (nested.places[index] == PrefabPart::none && nested.places[base.parent] != PrefabPart::none &&
                !is_listed(nested.listed, '/' + base.path)) {
                nested.places[index] = parts_.size();
                parts_.push_back(base);
                parts_.back().parent = nested.places[base.parent];
                parts_.back().source = ks::no_id;
                owners_.push_back(open_.size());
            }
        }
        for (std::size_t index = root; index < parts_.size(); ++index) {
            if (owners_[index] != open_.size()) {
                continue;
            }
            owners_[index] = 0;
            visit_fields(parts_[index], [&](ks::Value& value) {
                ks::Value* target = value.find(part_key);
                if (target != nullptr) {
                    const std::size_t inner = target->as<std::size_t>().value_or(PrefabPart::none);
                    *target = inner < nested.places.size() ? nested.places[inner] : PrefabPart::none;
                }
                return target != nullptr;
            });
        }
        open_.pop_back();
    }

    bool point_to_part(ks::Value& value) const {
        const ks::Id* id = value.get_if<ks::Id>();
        if (id == nullptr) {
            return false;
        }
        const auto found = indices_.find(*id);
        value = found != indices_.end() ? ks::Value{ks::Value::Object{{part_key, found->second}}} : ks::Value{};
        return true;
    }

    const ks::Value& document_;
    const std::optional<ks::SchemaFile>& schema_;
    Finder find_;
    std::vector<PrefabPart> parts_;
    /// For each part, which of `open_` it is from, counted from 1.
    std::vector<std::size_t> owners_;
    std::vector<Nested> open_;
    std::map<ks::Id, std::size_t> indices_;
};

} // namespace

PrefabsByName resolve_prefabs(std::span<const ks::Value> documents, const std::optional<ks::SchemaFile>& schema) {
    std::map<std::string, std::pair<std::size_t, const ks::Value*>> roots;
    for (std::size_t file = 0; file < documents.size(); ++file) {
        for (const ks::Value& root : elements_of(documents[file]["entities"])) {
            roots[text_of(root["name"])] = {file, &root};
        }
    }
    roots.erase("");
    PrefabsByName prefabs;
    std::set<std::string> under_way;
    const PrefabBuilder::Finder find = [&](const std::string& name) -> const Prefab* {
        if (const auto done = prefabs.find(name); done != prefabs.end()) {
            return &done->second;
        }
        const auto root = roots.find(name);
        if (root == roots.end() || under_way.size() > deepest_nesting || !under_way.insert(name).second) {
            return nullptr;
        }
        const auto [file, entity] = root->second;
        Prefab prefab{PrefabBuilder{documents[file], schema, find}.build(*entity), file};
        under_way.erase(name);
        return &(prefabs[name] = std::move(prefab));
    };
    for (const auto& [name, root] : roots) {
        find(name);
    }
    return prefabs;
}

} // namespace editor
