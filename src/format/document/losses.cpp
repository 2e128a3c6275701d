#include "format/document/losses.hpp"

#include "base/text.hpp"
#include "format/document/keys.hpp"
#include "format/document/marks.hpp"
#include "layout/value_codec.hpp"
#include "snapshot/row_value.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace keepsake::detail {
namespace {

/// A document lists the versions of nested types once for a type and version, and not for each table.
void warn_of_mixed_versions(const SnapshotData& world, Problems& problems) {
    const Table* previous = nullptr;
    for (const Table* table : world.sorted_tables()) {
        const TableType& type = *table->type;
        if (type.role != Role::component || (table->size() == 0 && !type.is_dynamic())) {
            continue;
        }
        if (previous != nullptr && previous->type->name == type.name && previous->type->version == type.version &&
            previous->type->nested != type.nested && previous->nested_versions() != table->nested_versions()) {
            problems.warn(
                {ErrorCode::ambiguous,
                 "the types nested in it have several versions, and a document keeps only one; packed keeps all"},
                {.subject = type.name});
        }
        previous = table;
    }
}

/// No schema describes such a component, but an edit can give a carried one that shape.
void warn_of_false_hierarchy(const SnapshotData& world, Problems& problems) {
    for (const Table& table : world.tables) {
        const TableType& type = *table.type;
        const bool may_spell = type.role == Role::component && type.name == hierarchy_type &&
                               (type.is_dynamic() || type.layout->find_field("childIds") != nullptr);
        for (std::size_t row = 0; may_spell && row < table.size(); ++row) {
            if (spells_hierarchy(row_value(table, row))) {
                problems.warn(
                    {ErrorCode::ambiguous,
                     "a document reads this as ESEngine's hierarchy, and not as a component; packed keeps it"},
                    table.place(row));
            }
        }
    }
}

/// Whether it is an object with members, all of which pass.
bool all_members(const Value& value, FunctionRef<bool(const std::string&, const Value&)> passes) {
    const auto* object = value.get_if<Value::Object>();
    return object != nullptr && !value.empty() &&
           std::ranges::all_of(*object, [&](const auto& member) { return passes(member.first, member.second); });
}

bool fit_beside(const Value& unknown, std::span<const std::string_view> known) {
    return all_members(unknown, [&](const std::string& key, const Value&) {
        return is_utf8(key) && std::ranges::find(known, key) == known.end();
    });
}

/// The entities that hold unknown keys for a component, by its type.
using KeyHolders = std::map<std::string, std::set<Id>, std::less<>>;

void warn_of_keys_without_component(const SnapshotData& world, KeyHolders holders, Problems& problems) {
    for (const Table& table : world.tables) {
        if (const auto found = holders.find(table.type->name);
            found != holders.end() && table.type->role == Role::component) {
            table.ids.for_each([&](std::size_t, Id id) { found->second.erase(id); });
        }
    }
    for (const auto& [type, ids] : holders) {
        for (const Id id : ids) {
            problems.warn(
                {ErrorCode::unknown_field, concat("the unknown keys that stood beside ", quote(type),
                                                  " are left out, because that component is gone; packed keeps them")},
                {.entity = id});
        }
    }
}

/// A document's own unknown keys always fit. A delta or a packed file can bring others.
void warn_of_unplaced_keys(const SnapshotData& world, Problems& problems) {
    const auto warn = [&](Id entity) {
        problems.warn({ErrorCode::unknown_field, "some unknown keys have no place in a document; packed keeps them"},
                      {.entity = entity});
    };
    if (!world.unknown_keys.empty() && !fit_beside(world.unknown_keys, top_keys)) {
        warn(no_id);
    }
    const Table* table = world.find(Property::unknown_keys);
    KeyHolders holders;
    for (std::size_t row = 0; table != nullptr && row < table->size(); ++row) {
        const Id id = table->ids[row];
        const auto fits_component = [&](const std::string& type, const Value& keys) {
            holders[type].insert(id);
            return fit_beside(keys, component_keys);
        };
        const auto fits = [&](const std::string& part, const Value& keys) {
            return part == "entity" ? fit_beside(keys, entity_keys)
                                    : part == "components" && all_members(keys, fits_component);
        };
        if (!all_members(row_value(*table, row), fits)) {
            warn(id);
        }
    }
    warn_of_keys_without_component(world, std::move(holders), problems);
}

/// Keys that are pointers or Values may differ in the game and be equal in content.
bool may_repeat_keys(const Layout& layout, std::set<const Layout*>& seen) {
    if (layout.fixed_size != 0 || !seen.insert(&layout).second) {
        return false;
    }
    const bool has_keys = layout.kind == Kind::set || layout.kind == Kind::map;
    return (has_keys && (layout.element().kind == Kind::optional || layout.element().kind == Kind::value)) ||
           std::ranges::any_of(layout.fields, [&](const Field& field) { return may_repeat_keys(*field.layout, seen); });
}

} // namespace

void check_document_keys(const SnapshotData& world, Problems& problems) {
    for (const Table& table : world.tables) {
        if (std::set<const Layout*> seen; !may_repeat_keys(*table.type->layout, seen)) {
            continue;
        }
        for (std::size_t row = 0; row < table.size() && !problems.failed(); ++row) {
            if (std::optional<Fault> fault = find_unloadable(row_value(table, row), SIZE_MAX, problems.limits())) {
                fault->error.message += ", which a document cannot hold; packed can";
                problems.fail(std::move(fault->error), table.place(row, std::move(fault->path)));
            }
        }
    }
}

void warn_of_document_losses(const SnapshotData& world, Problems& problems) {
    warn_of_mixed_versions(world, problems);
    warn_of_false_hierarchy(world, problems);
    warn_of_unplaced_keys(world, problems);
}

} // namespace keepsake::detail
