#include "merge/conflicts.hpp"

#include "base/text.hpp"
#include "snapshot/references.hpp"

#include <algorithm>
#include <array>

namespace keepsake {
namespace detail {
namespace {

/// A whole tile map would bury the other conflicts.
constexpr std::size_t longest_value = 200;

std::string show_side(const Value& value) {
    if (const Id* id = value.get_if<Id>()) {
        return name_entity(*id, {});
    }
    std::string json = to_json(value);
    return json.size() <= longest_value ? json : excerpt(json);
}

} // namespace

std::string name_entity(Id id, std::string_view name) {
    return concat("entity ", id, name.empty() ? "" : concat(" ", quote(name)));
}

const PropertyKey* property_key(const PartKey& key) {
    const auto found =
        std::ranges::find(property_keys(), key, [](const PropertyKey& known) { return key_of(known.property); });
    return found != property_keys().end() ? &*found : nullptr;
}

Spot Spot::field(std::string_view key) const {
    return {entity, subject, concat(path, path.empty() ? "" : ".", key)};
}

Spot Spot::entry(const Value& key) const {
    return {entity, subject, concat(path, "[", show_side(key), "]")};
}

Spot Conflicts::spot(Id entity, const PartKey& key) const {
    if (const PropertyKey* property = property_key(key)) {
        return Spot{entity}.field(property->key);
    }
    const bool is_scene_data = key.first == Role::resource && !sides_.ours.world().is_plain_data;
    return is_scene_data ? Spot{no_id, "sceneData"}.field(key.second) : Spot{entity, std::string{key.second}};
}

void Conflicts::add(ConflictKind kind, Spot spot, const Fields& fields) {
    const auto copy = [](const Value* field) { return field != nullptr ? std::optional{*field} : std::nullopt; };
    list_.push_back({kind, spot.entity, sides_.name(spot.entity), std::move(spot.subject), std::move(spot.path),
                     copy(fields.base), copy(fields.ours), copy(fields.theirs)});
}

void Conflicts::add(ConflictKind kind, Id entity) {
    const Three<Value> parents{sides_.base.parent(entity), sides_.ours.parent(entity), sides_.theirs.parent(entity)};
    add(kind, Spot{entity}.field("parent"),
        {sides_.base.has(entity) ? &parents.base : nullptr, sides_.ours.has(entity) ? &parents.ours : nullptr,
         sides_.theirs.has(entity) ? &parents.theirs : nullptr});
}

std::vector<Conflict> Conflicts::finish(const IdMap& new_ids) {
    const auto map = [&](Id id) { return id_after(new_ids, id); };
    Problems unheard{{}};
    ReferenceMapper mapper{map, unheard};
    for (Conflict& conflict : list_) {
        conflict.entity = map(conflict.entity);
        for (std::optional<Value>* value : {&conflict.base, &conflict.ours, &conflict.theirs}) {
            if (*value) {
                mapper.edit(**value, {});
            }
        }
    }
    std::ranges::stable_sort(list_, {},
                             [](const Conflict& conflict) { return std::tie(conflict.entity, conflict.subject); });
    return std::move(list_);
}

} // namespace detail

std::string to_string(const Conflict& conflict) {
    using namespace detail;
    constexpr std::array<std::string_view, 9> causes{"both changed it",
                                                     "we deleted it and they changed it",
                                                     "they deleted it and we changed it",
                                                     "both changed it, at different versions",
                                                     "one side deleted the parent that the other has for it",
                                                     "one side deleted the entity that the other now refers to",
                                                     "their parent would make a cycle with our moves",
                                                     "we gave their guid to another entity",
                                                     "nothing tells for sure which entity is which"};
    const auto kind = static_cast<std::size_t>(conflict.kind);
    const bool needs_dot = !conflict.subject.empty() && !conflict.path.empty() && !conflict.path.starts_with('[');
    const std::string field = printable(concat(conflict.subject, needs_dot ? "." : "", conflict.path));
    const std::string entity = conflict.entity != no_id ? name_entity(conflict.entity, conflict.entity_name) : "";
    const auto side = [](const std::optional<Value>& value) { return value ? show_side(*value) : "absent"; };
    return concat(entity, entity.empty() || field.empty() ? "" : ", ", field, ": ",
                  kind < causes.size() ? causes[kind] : "a conflict", " (base ", side(conflict.base), ", ours ",
                  side(conflict.ours), ", theirs ", side(conflict.theirs), ")");
}

} // namespace keepsake
