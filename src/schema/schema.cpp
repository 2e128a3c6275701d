#include "base/text.hpp"
#include "layout/migration_path.hpp"
#include "schema/compiled_schema.hpp"

#include <keepsake/schema.hpp>

#include <algorithm>

namespace keepsake {
namespace {

using detail::concat;
using detail::require;

void require_open(const detail::SchemaState& schema) {
    require(schema.compiled == nullptr, "a Schema is fixed once a scene has used it");
}

void require_name(std::string_view name) {
    require(detail::is_name(name), "a name must be UTF-8 and not empty, and have at most 255 bytes", printable(name));
    require(name != "__type" && name != "__entityRef" && name != "__version", "documents reserve this name", name);
}

void require_unused_type_name(const detail::SchemaState& schema, std::string_view name) {
    require_name(name);
    require(!schema.has_built_in || !detail::is_built_in(name), "names that start with ks. are the library's", name);
    require(schema.find(name) == nullptr && !detail::contains(schema.retired, name), "a type's name is used twice",
            name);
}

Result<std::vector<std::uint32_t>> versions_along(const Result<detail::MigrationPath>& path, std::uint32_t from,
                                                  std::uint32_t current) {
    if (!path) {
        return path.error();
    }
    std::vector<std::uint32_t> versions{from};
    for (const detail::Migration* step : *path) {
        versions.push_back(step->to);
    }
    if (versions.back() != current) {
        versions.push_back(current);
    }
    return versions;
}

} // namespace

detail::TypeDescription& detail::Draft::edit() const {
    require_open(*schema_);
    return *type_;
}

void detail::Draft::claim(std::string_view name, std::span<const std::string> former) const {
    const TypeDescription& type = edit();
    std::vector<std::string> names{former.begin(), former.end()};
    names.emplace_back(name);
    for (const std::string& wanted : names) {
        require_name(wanted);
        const bool is_taken = std::ranges::count(names, wanted) != 1 || contains(type.retired, wanted) ||
                              std::ranges::any_of(type.fields,
                                                  [&](const FieldDescription& field) {
                                                      return field.key == wanted || contains(field.former_keys, wanted);
                                                  }) ||
                              std::ranges::any_of(type.enumerators, [&](const EnumeratorDescription& value) {
                                  return value.name == wanted || contains(value.former_names, wanted);
                              });
        require(!is_taken,
                type.role == TypeRole::enumeration ? "an enum value's name is used twice"
                                                   : "a field's key is used twice",
                concat(type.name, ".", wanted));
    }
}

void detail::Draft::add_field(FieldDescription field) const {
    claim(field.key, field.former_keys);
    const FieldCloning& cloning = field.cloning;
    require(cloning.policy <= Clone::assign || cloning.binding == nullptr ||
                cloning.binding->shape != CloneShape::raw_pointer,
            "a raw pointer owns nothing that a shallow or deep clone could copy", concat(type_->name, ".", field.key));
    for (const FieldDescription& other : type_->fields) {
        // A linker may fold the functions of two members at one offset, whose types then differ.
        if (cloning.locate != nullptr && cloning.locate == other.cloning.locate) {
            require(cloning.binding != other.cloning.binding, "a member is listed twice",
                    concat(type_->name, ".", other.key, " and ", type_->name, ".", field.key));
        }
    }
    type_->fields.push_back(std::move(field));
}

void detail::Draft::add_member(std::string_view key, const Binding* binding, const CloneBinding* cloning,
                               const void* (*locate)(const void* owner)) const {
    FieldDescription field;
    field.key = key;
    field.binding = binding;
    field.cloning.binding = cloning;
    field.locate = field.cloning.locate = locate;
    add_field(std::move(field));
}

void detail::Draft::add_enumerator(EnumeratorDescription enumerator) const {
    claim(enumerator.name, enumerator.former_names);
    type_->enumerators.push_back(std::move(enumerator));
}

void detail::Draft::retire(std::string_view name) const {
    claim(name, {});
    type_->retired.emplace_back(name);
}

const ArchiveVersions& detail::Draft::archive_versions() const noexcept {
    return schema_->archive_versions;
}

void detail::add_migration(SchemaState& schema, std::string_view type, Migration migration) {
    require_open(schema);
    require(migration.from != 0 && migration.from < migration.to,
            "a migration leads from one version, 1 or more, to a later one", type.empty() ? "the scene" : type);
    schema.migrations.emplace(type, std::move(migration));
}

Schema::Schema(Schema&& other) noexcept = default;
Schema& Schema::operator=(Schema&& other) noexcept = default;
Schema::~Schema() = default;

Schema Schema::verbatim(std::uint32_t scene_version) {
    Schema schema;
    schema.state_->types.clear();
    schema.state_->is_verbatim = true;
    // A game cannot have version 0, but a file can.
    schema.state_->scene_version = scene_version;
    return schema;
}

void Schema::set_scene_version(std::uint32_t version) {
    require_open(*state_);
    require(version != 0, "versions start at 1", "the scene version");
    state_->scene_version = version;
}

std::uint32_t Schema::scene_version() const noexcept {
    return state_->scene_version;
}

void Schema::retired(std::string_view name) {
    require_open(*state_);
    require_unused_type_name(*state_, name);
    state_->retired.emplace_back(name);
}

Result<std::vector<std::uint32_t>> Schema::migration_path(std::string_view type, std::uint32_t from) const {
    const detail::TypeDescription* known = state_->find(type);
    if (known == nullptr) {
        return Error{ErrorCode::unknown_type, concat("there is no type ", detail::quote(type))};
    }
    return versions_along(detail::find_path(state_->migrations_of(type), known->name, from, known->version), from,
                          known->version);
}

Result<std::vector<std::uint32_t>> Schema::scene_migration_path(std::uint32_t from) const {
    return versions_along(detail::find_scene_path(state_->migrations_of({}), from, scene_version()), from,
                          scene_version());
}

ArchiveVersions& Schema::archive_versions() noexcept {
    return state_->archive_versions;
}

const ArchiveVersions& Schema::archive_versions() const noexcept {
    return state_->archive_versions;
}

detail::Draft Schema::add(detail::TypeRole role, std::string_view name, const detail::Binding* binding,
                          const TypeOptions& options) {
    require_open(*state_);
    require_unused_type_name(*state_, name);
    for (const std::string& former : options.formerly) {
        require_unused_type_name(*state_, former);
        require(former != name, "a type's name is used twice", name);
    }
    require(options.version != 0, "versions start at 1", name);
    for (const detail::TypeDescription& known : state_->types) {
        if (known.binding == binding && binding != nullptr) {
            detail::fatal("a type is described twice", concat("as ", known.name, " and as ", name));
        }
    }
    detail::TypeDescription& type = state_->types.emplace_back();
    type.role = role;
    type.name = name;
    type.version = options.version;
    type.former_names = options.formerly;
    type.binding = binding;
    return {*state_, type};
}

detail::Draft Schema::add_runtime(const entt::type_info& info, const detail::PoolCloneOps& pool) {
    require_open(*state_);
    detail::TypeDescription& type = state_->types.emplace_back();
    type.role = detail::TypeRole::runtime;
    type.name = info.name();
    type.pool_id = info.hash();
    type.pool_cloning = &pool;
    return {*state_, type};
}

} // namespace keepsake
