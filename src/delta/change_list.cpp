#include "base/text.hpp"
#include "base/value_tools.hpp"
#include "delta/entity_changes.hpp"
#include "delta/loose_rows.hpp"

#include <keepsake/delta.hpp>
#include <keepsake/text.hpp>

#include <algorithm>
#include <array>
#include <set>

namespace keepsake {
namespace {

using namespace detail;

std::optional<Value> copy_of(const Value* value) {
    return value != nullptr ? std::optional{*value} : std::nullopt;
}

Operation operation_of(const RowChanges& changes) {
    using enum Operation;
    if (changes.type().role == Role::resource) {
        return changes.operation == RowOperation::removed ? scene_data_deleted : scene_data_set;
    }
    return std::array{component_added, component_updated,
                      component_removed}[static_cast<std::size_t>(changes.operation)];
}

Operation operation_of(const ValueChange& change) {
    return change.section != Section::data ? Operation::scene_updated
           : change.after                  ? Operation::scene_data_set
                                           : Operation::scene_data_deleted;
}

/// Calls the visitors for each change that counts.
template <class OnEntity, class OnRow, class OnValue>
void for_each_change(const DeltaData& delta, const EntityChanges& entities, OnEntity on_entity, OnRow on_row,
                     OnValue on_value) {
    delta.removed.for_each([&](std::size_t, Id id) { on_entity(Operation::entity_removed, id); });
    delta.added.for_each([&](std::size_t, Id id) { on_entity(Operation::entity_added, id); });
    entities.for_each_update([&](Id id, const Link*) { on_entity(Operation::entity_updated, id); });
    for (const RowChanges& changes : delta.rows) {
        for (std::size_t row = 0;
             changes.type().role != Role::property && !changes.implied && row < changes.after.size(); ++row) {
            if (changes.operation != RowOperation::removed || !entities.is_removed(changes.after.ids[row])) {
                on_row(changes, row);
            }
        }
    }
    for (const ValueChange& change : delta.values) {
        if (!change.implied) {
            on_value(change);
        }
    }
}

Operation operation_of(const FieldKey& field) {
    return field.role == Role::component ? Operation::component_updated : Operation::scene_data_set;
}

/// Calls `visit(splices, is_listed)` for each row or key that splices change. It is listed if for_each_change() has it.
template <class Visit>
void for_each_spliced_row(const DeltaData& delta, Visit visit) {
    std::set<FieldKey> listed;
    for (const RowChanges& changes : delta.splices.empty() ? std::span<const RowChanges>{} : delta.rows) {
        if (changes.operation == RowOperation::updated && !changes.implied) {
            changes.after.ids.for_each(
                [&](std::size_t, Id id) { listed.insert({changes.type().role, changes.type().name, id}); });
        }
    }
    const auto row_of = [](const Splice& splice) {
        return FieldKey{splice.field.role, splice.field.name, splice.field.id};
    };
    for (std::span<const Splice> rest = delta.splices; !rest.empty();) {
        const FieldKey row = row_of(rest.front());
        const std::span<const Splice> splices{rest.begin(), std::ranges::upper_bound(rest, row, {}, row_of)};
        if (!std::ranges::all_of(splices, &Splice::implied)) {
            visit(splices, listed.contains(row));
        }
        rest = rest.subspan(splices.size());
    }
}

std::string dotted(const FieldPath& path) {
    std::string text;
    for (const std::string& key : path) {
        text += concat(&key == path.data() ? "" : ".", key);
    }
    return text;
}

std::vector<FieldChange> fields_of(const EntityChange& entity, Operation operation, bool has_old_values) {
    std::vector<FieldChange> fields;
    const bool shows_old = has_old_values && operation == Operation::entity_updated;
    if (operation == Operation::entity_removed) {
        return fields;
    }
    for (const auto& [key, value] : entity.after) {
        fields.push_back({key, shows_old ? copy_of(entity.before.find(key)) : std::nullopt, value});
    }
    if (const Link* link = entity.link; link != nullptr && link->moved) {
        const auto add = [&](const char* path, Id Seat::* part) {
            fields.push_back(
                {path, shows_old ? std::optional<Value>{link->before.*part} : std::nullopt, Value{link->after.*part}});
        };
        const bool same_parent = shows_old && link->before.parent == link->after.parent;
        if (!same_parent) {
            add("parent", &Seat::parent);
        }
        if (link->ordered && (same_parent || link->after.previous != no_id)) {
            add("previousSibling", &Seat::previous);
        }
    }
    return fields;
}

std::vector<FieldChange> fields_of(const LooseChange& change, RowMixer& mixer) {
    const std::optional<Value> before =
        change.before.type ? std::optional{mixer.value_of(change.before, change)} : std::nullopt;
    if (change.operation == RowOperation::removed) {
        return before ? std::vector<FieldChange>{{"", before, std::nullopt}} : std::vector<FieldChange>{};
    }
    const Value after = mixer.value_of(change.after, change);
    std::vector<FieldChange> fields;
    if (before && change.before.type->version != change.after.type->version) {
        fields.push_back({"__version", change.before.type->version, change.after.type->version});
    }
    for (const FieldPath& path : change.fields.empty() ? FieldPaths{{}} : change.fields) {
        FieldChange field{dotted(path), before ? copy_of(find_field(*before, path)) : std::nullopt,
                          copy_of(find_field(after, path))};
        if (field.before != field.after || (fields.empty() && (path.empty() || path == change.fields.back()))) {
            fields.push_back(std::move(field));
        }
    }
    return fields;
}

/// As JSON would have it, but shorter.
std::string show(const Value& value) {
    if (const auto* id = value.get_if<Id>()) {
        return concat("entity ", *id);
    }
    if (const auto* text = value.get_if<std::string>()) {
        return concat("\"", printable(*text), "\"");
    }
    const Value::Kind kind = value.kind();
    if (kind < Value::Kind::array || kind == Value::Kind::extension) {
        return kind == Value::Kind::date ? value.get_if<Date>()->to_string() : describe(value);
    }
    std::string text;
    std::size_t count = 0;
    for_each_child(value, [&](const Value& child, const PathStepView& step) {
        const bool is_mapped = kind == Value::Kind::map && count % 2 == 1;
        const auto* key = std::get_if<std::string_view>(&step);
        text += concat(is_mapped    ? ": "
                       : count != 0 ? ", "
                                    : "",
                       key != nullptr ? concat(printable(*key), ": ") : "", show(child));
        ++count;
    });
    return kind == Value::Kind::array ? concat("[", text, "]") : concat("{", text, "}");
}

} // namespace

std::string_view to_string(Operation operation) noexcept {
    constexpr std::array<std::string_view, 9> names{"entity_added",    "entity_removed",     "entity_updated",
                                                    "component_added", "component_removed",  "component_updated",
                                                    "scene_data_set",  "scene_data_deleted", "scene_updated"};
    return static_cast<std::size_t>(operation) < names.size() ? names[static_cast<std::size_t>(operation)] : "unknown";
}

std::string to_string(const Change& change) {
    using enum Operation;
    const Operation operation = change.operation;
    const bool is_new = operation == entity_added || operation == component_added;
    const bool is_gone =
        operation == entity_removed || operation == component_removed || operation == scene_data_deleted;
    std::string head = is_new ? "+ " : is_gone ? "- " : "~ ";
    if (change.entity != no_id) {
        head +=
            concat("entity ", change.entity, change.entity_name.empty() ? "" : concat(" ", quote(change.entity_name)),
                   change.subject.empty() ? "" : ", ");
    }
    head += concat(operation == scene_data_set || operation == scene_data_deleted ? "sceneData." : "",
                   printable(change.subject));

    std::string text = operation == entity_added ? head : "";
    for (const FieldChange& field : change.fields) {
        if (operation == entity_added && field.path == "name") {
            continue;
        }
        const std::string values = is_gone ? show(field.before.value_or(Value{}))
                                           : concat(field.before ? concat(show(*field.before), " -> ") : "",
                                                    field.after       ? show(*field.after)
                                                    : field.is_splice ? "(a part of it)"
                                                                      : "(absent)");
        text += concat(text.empty() ? "" : "\n", head,
                       field.path.empty()       ? ""
                       : change.subject.empty() ? ", "
                                                : ".",
                       printable(field.path), ": ", values);
    }
    return text.empty() ? head : text;
}

DeltaStats Delta::stats() const {
    DeltaStats stats;
    const auto count = [&](Operation operation) {
        ++*std::array{
            &stats.entities_added,   &stats.entities_removed,   &stats.entities_updated,
            &stats.components_added, &stats.components_removed, &stats.components_updated,
            &stats.scene_data_set,   &stats.scene_data_deleted, &stats.scene_updated}[static_cast<std::size_t>(
            operation)];
    };
    const DeltaData& delta = DeltaAccess::data(*this);
    for_each_change(
        delta, EntityChanges{delta}, [&](Operation operation, Id) { count(operation); },
        [&](const RowChanges& changes, std::size_t) { count(operation_of(changes)); },
        [&](const ValueChange& change) { count(operation_of(change)); });
    for_each_spliced_row(delta, [&](std::span<const Splice> splices, bool is_listed) {
        if (!is_listed) {
            count(operation_of(splices.front().field));
        }
    });
    return stats;
}

std::vector<Change> Delta::changes() const {
    const DeltaData& delta = DeltaAccess::data(*this);
    const EntityChanges entities{delta};
    std::vector<Change> list;
    RowMixer mixer;
    const auto add = [&](Operation operation, Id id, std::string subject, std::vector<FieldChange> fields) {
        const auto name = delta.names.find(id);
        list.push_back(
            {operation, id, name != delta.names.end() ? name->second : "", std::move(subject), std::move(fields)});
    };
    const auto on_entity = [&](Operation operation, Id id) {
        add(operation, id, "", fields_of(entities.of(id), operation, delta.has_old_values));
    };
    const auto on_row = [&](const RowChanges& changes, std::size_t row) {
        add(operation_of(changes), changes.after.ids[row], changes.type().name,
            fields_of(loose_change(changes, row), mixer));
    };
    const auto on_value = [&](const ValueChange& change) {
        std::vector<FieldChange> fields;
        if (change.before || change.after) {
            fields.push_back({"", change.before, change.after});
        }
        add(operation_of(change), no_id,
            change.section == Section::data ? change.key : concat(name_of(change.section), ".", change.key),
            std::move(fields));
    };
    for_each_change(delta, entities, on_entity, on_row, on_value);
    std::multimap<std::pair<Id, std::string>, std::size_t> listed;
    for (std::size_t i = 0; !delta.splices.empty() && i < list.size(); ++i) {
        listed.emplace(std::pair{list[i].entity, list[i].subject}, i);
    }
    for_each_spliced_row(delta, [&](std::span<const Splice> splices, bool is_listed) {
        const FieldKey& row = splices.front().field;
        if (!is_listed) {
            add(operation_of(row), row.id, row.name, {});
        }
        Change& change = is_listed ? list[listed.find({row.id, row.name})->second] : list.back();
        for (const Splice& splice : splices) {
            if (!splice.implied()) {
                change.fields.push_back({dotted(splice.field.path), {}, {}, true});
            }
        }
    });
    std::ranges::stable_sort(list, {}, [](const Change& change) {
        return std::tuple{change.entity, change.operation == Operation::scene_updated,
                          std::string_view{change.subject}};
    });
    return list;
}

} // namespace keepsake
