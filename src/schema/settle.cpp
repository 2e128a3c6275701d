#include "schema/settle.hpp"

#include "base/text.hpp"
#include "schema/codec.hpp"
#include "schema/former_fields.hpp"
#include "schema/members.hpp"
#include "schema/same_type.hpp"

#include <algorithm>
#include <set>

namespace keepsake::detail {
namespace {

bool has_table(const TypeDescription& type) {
    return type.role == TypeRole::component || type.role == TypeRole::resource;
}

void add_found_values(SchemaState& schema, TypeDescription& type) {
    const std::uint64_t width = ~std::uint64_t{0} >> (64 - 8 * std::min<std::size_t>(type.binding->size, 8));
    for (const EnumeratorDescription& found : type.found_values) {
        const auto is_listed = [&](const EnumeratorDescription& value) {
            return ((value.bits ^ found.bits) & width) == 0;
        };
        if (std::ranges::none_of(type.enumerators, is_listed) && !contains(type.retired, found.name)) {
            Draft{schema, type}.add_enumerator(found);
        }
    }
}

void add_found_fields(SchemaState& schema, TypeDescription& type) {
    const Objects sample = make_objects(type, 1);
    for (const MemberDescription* member :
         members_left(type, type.found_fields, listed_members(schema, type, sample.get()), sample.get())) {
        Draft{schema, type}.add_member(name_of(*member), member->binding, member->cloning, member->locate);
    }
    // In the order of memory, neighbours are copied as one block.
    std::ranges::stable_sort(type.fields, {}, [&](const FieldDescription& field) {
        return field.cloning.locate != nullptr ? place_of(field.cloning.locate, 0, sample.get()).offset : SIZE_MAX;
    });
}

/// How well a description can stand for its C++ type in the fields of others.
enum class Claim : std::uint8_t { none, named_without_fields, without_fields, named, full };

Claim claim_of(const TypeDescription& type) {
    if (type.binding == nullptr) {
        return Claim::none;
    }
    if (type.arrays == nullptr) {
        return Claim::full;
    }
    if (!type.fields.empty() || !type.found_fields.empty()) {
        const bool only_holds =
            type.fields.size() == 1 && type.fields.front().is_whole && !type.fields.front().accessor;
        return only_holds ? Claim::none : type.is_named() ? Claim::named : Claim::full;
    }
    const bool is_struct = type.binding->shape == Shape::described && type.binding->describe == nullptr &&
                           type.binding->obstacle == nullptr;
    return !is_struct                      ? Claim::none
           : type.is_named()               ? Claim::named_without_fields
           : type.role == TypeRole::nested ? Claim::full
                                           : Claim::without_fields;
}

void choose_definitions(SchemaState& schema) {
    for (TypeDescription& type : schema.types) {
        const Claim claim = claim_of(type);
        type.defines_type = claim != Claim::none;
        bool is_earlier = true;
        for (const TypeDescription& other : schema.types) {
            is_earlier = is_earlier && &other != &type;
            if (!type.defines_type || &other == &type || !is_same_type(other.binding, type.binding)) {
                continue;
            }
            const Claim others = claim_of(other);
            const bool are_both_bare = type.fields.empty() && other.fields.empty() && type.arrays != nullptr &&
                                       other.arrays != nullptr && (!has_table(type) || !has_table(other));
            const bool clash = (claim == Claim::full && others == Claim::full) ||
                               (are_both_bare && others != Claim::none && !type.is_named() && !other.is_named());
            schema.expect(!clash || !is_earlier, "a type is described twice",
                          concat("as ", other.name, " and as ", type.name));
            type.defines_type = claim > others || (claim == others && !is_earlier);
        }
    }
}

/// A description without fields that does not define its type holds a value of it.
void give_content(SchemaState& schema, TypeDescription& type) {
    const TypeDescription* definition = schema.definition_of(type.binding);
    TypeDescription usual;
    if (definition == nullptr && type.binding->describe != nullptr) {
        type.binding->describe(usual);
    }
    if (usual.arrays != nullptr) {
        type.fields = std::move(usual.fields);
    } else if (definition == nullptr || definition->arrays == nullptr || !definition->fields.empty()) {
        FieldDescription& field =
            type.fields.emplace_back(member_field("value", type.binding, type.cloning, locate_whole));
        field.is_whole = true;
    }
}

void add_default_descriptions(SchemaState& schema) {
    std::set<const Binding*> seen;
    std::vector<const Binding*> waiting;
    // The list grows meanwhile.
    for (std::size_t next = 0; next < schema.types.size(); ++next) {
        std::ranges::transform(schema.types[next].fields, std::back_inserter(waiting), &FieldDescription::binding);
        while (!waiting.empty()) {
            const Binding* binding = waiting.back();
            waiting.pop_back();
            if (binding == nullptr || (binding->parts.empty() && binding->describe == nullptr) ||
                !seen.insert(binding).second || schema.definition_of(binding) != nullptr) {
                continue;
            }
            if (binding->describe == nullptr) {
                waiting.insert(waiting.end(), binding->parts.begin(), binding->parts.end());
                continue;
            }
            TypeDescription type;
            binding->describe(type);
            type.defines_type = type.is_implied = true;
            // Two C++ types may look alike in files, as vectors of different precision do.
            while (type.role == TypeRole::nested && schema.find(type.name) != nullptr) {
                type.name += '_';
            }
            schema.add(std::move(type));
        }
    }
}

void add_engine_fallback(SchemaState& schema, const EngineComponent& engine) {
    if (std::ranges::none_of(schema.types, [&](const TypeDescription& type) {
            return type.pool_cloning != nullptr && type.pool_id == engine.fallback.pool_id;
        })) {
        schema.add(engine.fallback);
    }
}

} // namespace

void settle(SchemaState& schema) {
    if (schema.hierarchy) {
        add_engine_fallback(schema, *schema.hierarchy);
    }
    if (const std::optional<EngineIdentity>& identity = schema.identity) {
        add_engine_fallback(schema, *identity);
        if (const Binding* id = identity->conversion.binding;
            id != nullptr && find_same_type(schema.types, id, [](const TypeDescription& type) {
                                 return type.binding;
                             }) == schema.types.end()) {
            schema.add(identity->conversion);
        }
    }
    for (TypeDescription& type : schema.types) {
        if (type.role == TypeRole::enumeration) {
            add_found_values(schema, type);
        } else if (type.arrays != nullptr &&
                   schema.expect(schema.factories.can_make(type.binding),
                                 "a type without a default constructor needs keepsake::made_by", type.name)) {
            if (!type.found_fields.empty()) {
                add_found_fields(schema, type);
            }
            blank_engine_fields(schema, type);
        }
    }
    choose_definitions(schema);
    for (TypeDescription& type : schema.types) {
        if (type.arrays != nullptr && !type.defines_type && type.fields.empty()) {
            give_content(schema, type);
        }
    }
    add_default_descriptions(schema);
}

} // namespace keepsake::detail
