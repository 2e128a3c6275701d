#include "base/text.hpp"
#include "layout/migration_path.hpp"
#include "schema/compiled_schema.hpp"

#include <keepsake/schema.hpp>

#include <algorithm>

namespace keepsake {
namespace {

using detail::concat;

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
    state_->require_open();
    state_->expect(version != 0, "versions start at 1", "the scene version");
    state_->scene_version = version;
}

std::uint32_t Schema::scene_version() const noexcept {
    return state_->scene_version;
}

void Schema::retired(std::string_view name) {
    state_->require_open();
    state_->expect_unused_type_name(name);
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

std::vector<Error> Schema::mistakes() const {
    std::vector<Error> errors;
    for (const std::string& mistake : detail::CompiledSchema::fix(*this).mistakes) {
        errors.push_back({ErrorCode::invalid_argument, mistake});
    }
    return errors;
}

const detail::Factories* Schema::factories() const noexcept {
    return &state_->factories;
}

void Schema::set_hierarchy(detail::EngineHierarchy engine) {
    state_->require_open();
    state_->expect(!state_->hierarchy, "a schema has only one hierarchy", engine.fallback.name);
    state_->hierarchy = std::move(engine);
}

void Schema::set_hierarchy(detail::EngineHierarchy engine, const HierarchyAccess& access) {
    state_->expect(access.parent && access.link, "a hierarchy needs both `parent` and `link`", engine.fallback.name);
    engine.parent = [parent = access.parent](const Entity& entity, const void*) { return parent(entity); };
    if (access.children) {
        engine.children = [children = access.children](const Entity& entity, const void*,
                                                       std::vector<entt::entity>& out) { children(entity, out); };
    }
    engine.link = access.link;
    set_hierarchy(std::move(engine));
}

void Schema::set_identity(detail::EngineIdentity engine) {
    state_->require_open();
    state_->expect(!state_->identity, "a schema has only one identity", engine.fallback.name);
    state_->identity = std::move(engine);
}

detail::Draft Schema::add_unnamed() {
    state_->require_open();
    return {*state_, state_->add({})};
}

detail::Draft Schema::add(detail::TypeRole role, std::string_view name, const detail::Binding* binding,
                          const TypeOptions& options) {
    state_->expect_unused_type_name(name);
    const detail::Draft draft = add_unnamed();
    state_->expect(options.version != 0, "versions start at 1", name);
    detail::TypeDescription& type = draft.edit();
    type.role = role;
    type.name = name;
    type.version = options.version;
    type.binding = binding;
    draft.apply(detail::Formerly{options.formerly});
    return draft;
}

detail::Draft Schema::add_runtime(const entt::type_info& info, const detail::PoolCloneOps& pool) {
    const detail::Draft draft = add_unnamed();
    detail::TypeDescription& type = draft.edit();
    type.role = detail::TypeRole::runtime;
    type.name = info.name();
    type.pool_id = type.type_id = info.hash();
    type.pool_cloning = &pool;
    return draft;
}

} // namespace keepsake
