#include "operations/inherited_values.hpp"

#include "base/text.hpp"
#include "prefab/link_table.hpp"
#include "prefab/prefab_record.hpp"
#include "snapshot/row_value.hpp"

#include <algorithm>

namespace keepsake::detail {
namespace {

std::string link_text(const Value& link, std::string_view key) {
    return link[key].as<std::string>().value_or("");
}

bool link_lists(const Value& link, const std::string& name) {
    const auto* set = link["overrides"].get_if<Value::Set>();
    const Value::Array* names = set != nullptr ? &set->elements : link["overrides"].get_if<Value::Array>();
    return names != nullptr && std::ranges::find(*names, Value{name}) != names->end();
}

Id root_in_link(const Value& link, Id entity) {
    const Id* root = link["root"].get_if<Id>();
    return link_text(link, "part").empty() ? entity : root != nullptr ? *root : no_id;
}

/// Structs count field by field, unless the link lists them whole. Anything else, a variant too, counts as a whole.
void lay_overrides(Value& base, const Value& own, const Value& link, const std::string& path) {
    const auto* members = own.get_if<Value::Object>();
    const bool is_variant = own.size() == 2 && own.contains("type") && own.contains("value");
    if (members == nullptr || base.kind() != Value::Kind::object || link_lists(link, path) ||
        (is_variant && !link_lists(link, path + ".type"))) {
        base = own;
        return;
    }
    for (const auto& [key, member] : *members) {
        lay_overrides(base[key], member, link, concat(path, ".", key));
    }
}

/// A file cannot tell a default from an absent property, so a default counts only if it is listed.
void inherit_property(Value& own, Property property, const Value& link, const Value& recorded) {
    const std::string& name = property_type(property)->name;
    const Value* base = recorded.find(name);
    if (base == nullptr || link_lists(link, '@' + name)) {
        return;
    }
    if (property == Property::inactive || property == Property::disabled) {
        own = false;
    } else if (own == Value{0}) {
        own = *base;
    }
}

} // namespace

InheritedValues::InheritedValues(const SnapshotData& world, const SnapshotParts& parts)
    : parts_{parts}, record_{world.data[prefab_record_type]} {
    for (const Table& table : world.tables) {
        if (table.type->role == Role::resource && table.type->name == prefab_record_type) {
            record_ = row_value(table, 0);
        }
    }
    for (const Table& table : world.tables) {
        for (std::size_t row = 0; holds_links(table) && row < table.size(); ++row) {
            Instance instance{row_value(table, row)};
            const Value& link = instance.link;
            entities_.try_emplace({root_in_link(link, table.ids[row]), link_text(link, "part")}, table.ids[row]);
            if (link["whole"] != true && !link_text(link, "name").empty()) {
                find_in_record(instance);
                instances_.emplace(table.ids[row], std::move(instance));
            }
        }
    }
}

void InheritedValues::find_in_record(Instance& instance) const {
    const Value& link = instance.link;
    const auto* states = record_["prefabs"][link_text(link, "name")].get_if<Value::Array>();
    if (states == nullptr || states->empty() || link_lists(link, "=0")) {
        return;
    }
    const Value* state = &states->front();
    for (std::size_t number = 2; number <= states->size(); ++number) {
        state = link_lists(link, concat("=", number)) ? &(*states)[number - 1] : state;
    }
    if (const auto* parts = (*state)["parts"].get_if<Value::Array>()) {
        const auto part = std::ranges::find(*parts, link_text(link, "part"),
                                            [](const Value& each) { return link_text(each, "path"); });
        instance.parts = &(*state)["parts"];
        instance.part = part != parts->end() ? &*part : nullptr;
    }
}

const Value* InheritedValues::inherited(Id entity, std::string_view type) const {
    const auto found = instances_.find(entity);
    return found == instances_.end() || found->second.part == nullptr ||
                   link_lists(found->second.link, concat("-", type))
               ? nullptr
               : (*found->second.part)["components"].find(type);
}

void InheritedValues::point_to_entities(Value& value, Id entity) const {
    const auto point = [&](Value& inner) { point_to_entities(inner, entity); };
    if (const Value* index = value.find("ks.part")) {
        const Instance& instance = instances_.find(entity)->second;
        const Value& part = (*instance.parts)[index->as<std::size_t>().value_or(nowhere)];
        const auto found = entities_.find({root_in_link(instance.link, entity), link_text(part, "path")});
        value = found != entities_.end() && !part.is_null() ? Value{found->second} : Value{};
    } else if (auto* object = value.get_if<Value::Object>()) {
        std::ranges::for_each(*object, point, &Value::Object::Member::second);
    } else if (auto* array = value.get_if<Value::Array>()) {
        std::ranges::for_each(*array, point);
    } else if (auto* set = value.get_if<Value::Set>()) {
        std::ranges::for_each(set->elements, point);
    } else if (auto* map = value.get_if<Value::Map>()) {
        for (auto& [key, mapped] : map->entries) {
            point(key);
            point(mapped);
        }
    }
}

std::optional<SnapshotPart> InheritedValues::of_entity(Id entity, std::span<const PathStep> steps) const {
    std::optional<SnapshotPart> own = parts_.of_entity(entity, steps);
    const auto found = instances_.find(entity);
    if (found == instances_.end() || found->second.part == nullptr) {
        return own;
    }
    const Instance& instance = found->second;
    const auto [type, count] =
        longest_name(steps, [&](const std::string& name) { return has_component(entity, name); });
    if (const Value* base = count != 0 ? inherited(entity, type) : nullptr) {
        SnapshotPart whole{.value = *base, .rest = steps.subspan(count), .entity = entity};
        point_to_entities(whole.value, entity);
        if (own && parts_.has_component(entity, type)) {
            lay_overrides(whole.value, own->value, instance.link, type);
        }
        return whole;
    }
    if (own && own->property) {
        inherit_property(own->value, *own->property, instance.link, (*instance.part)["properties"]);
    }
    return own;
}

bool InheritedValues::has_component(Id entity, std::string_view type) const {
    return parts_.has_component(entity, type) || inherited(entity, type) != nullptr;
}

std::string InheritedValues::prefab_of(Id entity) const {
    const auto found = instances_.find(entity);
    return found != instances_.end() ? link_text(found->second.link, "name") : std::string{};
}

bool InheritedValues::is_unrecorded(Id entity) const {
    const auto found = instances_.find(entity);
    return found != instances_.end() && found->second.part == nullptr;
}

} // namespace keepsake::detail
