#include "base/text.hpp"
#include "schema/schema_state.hpp"

#include <algorithm>

namespace keepsake::detail {

FieldDescription member_field(std::string key, const Binding* binding, const CloneBinding* cloning,
                              const void* (*locate)(const void* owner)) {
    FieldDescription field;
    field.key = std::move(key);
    field.binding = binding;
    field.cloning.binding = cloning;
    field.locate = field.cloning.locate = locate;
    field.size = binding->size;

    return field;
}

TypeDescription& Draft::edit() const {
    schema_->require_open();
    return *type_;
}

bool Draft::claim(std::string_view name, std::span<const std::string> former) const {
    const TypeDescription& type = edit();
    std::vector<std::string> names{former.begin(), former.end()};
    names.emplace_back(name);
    return std::ranges::all_of(names, [&](const std::string& wanted) {
        const bool is_taken = std::ranges::count(names, wanted) != 1 || contains(type.retired, wanted) ||
                              std::ranges::any_of(type.fields,
                                                  [&](const FieldDescription& field) {
                                                      return field.key == wanted || contains(field.former_keys, wanted);
                                                  }) ||
                              std::ranges::any_of(type.enumerators, [&](const EnumeratorDescription& value) {
                                  return value.name == wanted || contains(value.former_names, wanted);
                              });
        return schema_->expect_name(wanted) &&
               schema_->expect(!is_taken,
                               type.role == TypeRole::enumeration ? "an enum value's name is used twice"
                                                                  : "a field's key is used twice",
                               concat(type.name, ".", wanted));
    });
}

void Draft::add_field(FieldDescription field) const {
    if (!claim(field.key, field.former_keys)) {
        return;
    }
    const FieldCloning& cloning = field.cloning;
    // Programs can count on this one to abort at once.
    require(cloning.policy <= Clone::assign || cloning.binding == nullptr ||
                cloning.binding->shape != CloneShape::raw_pointer,
            "a raw pointer owns nothing that a shallow or deep clone could copy", concat(type_->name, ".", field.key));
    for (const FieldDescription& other : type_->fields) {
        // A linker may fold the functions of two members at one offset, whose types then differ.
        if (field.is_whole || other.is_whole) {
            schema_->expect(false, "whole() takes the place of all other fields", type_->name);
        } else if (cloning.locate != nullptr && cloning.locate == other.cloning.locate) {
            schema_->expect(cloning.binding != other.cloning.binding, "a member is listed twice",
                            concat(type_->name, ".", other.key, " and ", type_->name, ".", field.key));
        }
    }
    type_->fields.push_back(std::move(field));
}

void Draft::add_member(std::string_view key, const Binding* binding, const CloneBinding* cloning,
                       const void* (*locate)(const void* owner)) const {
    add_field(member_field(std::string{key}, binding, cloning, locate));
}

TypeDescription& Draft::component(std::string_view hook) const {
    schema_->expect(type_->role == TypeRole::component, concat(hook, " is for components"), type_->name);
    return edit();
}

void Draft::apply(const Formerly& former) const {
    for (const std::string& name : former.names) {
        schema_->expect_unused_type_name(name);
        edit().former_names.push_back(name);
    }
}

void Draft::apply(NamedBy name) const {
    schema_->expect(type_->role != TypeRole::nested, "keepsake::named is for components and resources", type_->name);
    edit().pool_id = name.id;
}

void Draft::add_factory(std::shared_ptr<const Factory> factory) const {
    schema_->factories.add(edit().binding, std::move(factory));
}

void Draft::add_enumerator(EnumeratorDescription enumerator) const {
    if (claim(enumerator.name, enumerator.former_names)) {
        type_->enumerators.push_back(std::move(enumerator));
    }
}

void Draft::retire(std::string_view name) const {
    if (claim(name, {})) {
        type_->retired.emplace_back(name);
    }
}

const ArchiveVersions& Draft::archive_versions() const noexcept {
    return schema_->archive_versions;
}

void add_migration(SchemaState& schema, std::string_view type, Migration migration) {
    schema.require_open();
    if (schema.expect(migration.from != 0 && migration.from < migration.to,
                      "a migration leads from one version, 1 or more, to a later one",
                      type.empty() ? "the scene" : type)) {
        schema.migrations.emplace(type, std::move(migration));
    }
}

} // namespace keepsake::detail
