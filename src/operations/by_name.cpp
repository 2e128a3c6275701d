// Components and resources as Values. A write is a delta of one row, so it is checked and committed as deltas are.

#include "base/text.hpp"
#include "base/value_tools.hpp"
#include "format/schema_file/model.hpp"
#include "layout/value_codec.hpp"
#include "operations/apply.hpp"
#include "scene/engine_sync.hpp"
#include "schema/object_row.hpp"

#include <algorithm>

namespace keepsake {
namespace detail {
namespace {

/// A component of an entity or, if the entity is null, a resource.
class Named {
public:
    Named(const Scene& scene, entt::entity owner, std::string_view name)
        : state_{SceneState::of(scene)}, owner_{owner}, name_{name} {
        if (const TableTypePtr current = Catalog::find(state_.schema.catalog().of(role()), name)) {
            known_ = state_.schema.find(role(), current->name);
        }
    }

    [[nodiscard]] bool is_there() const {
        if (known_ == nullptr) {
            return state_.unknown.component(owner_, name_).type != nullptr;
        }
        const entt::sparse_set* pool = state_.pool_of(*known_);
        return owner_ == entt::null ? resource() != nullptr : pool != nullptr && pool->contains(owner_);
    }

    /// 0 if it is not there.
    [[nodiscard]] std::uint32_t version() const {
        if (!is_there()) {
            return 0;
        }
        return (known_ != nullptr ? known_->table : state_.unknown.component(owner_, name_).type)->version;
    }

    [[nodiscard]] Result<Value> read() const {
        if (!is_there()) {
            return placed({ErrorCode::not_found,
                           owner_ == entt::null ? "there is no such resource" : "the entity has no such component"});
        }
        if (known_ == nullptr) {
            return RowMixer{}.value_of(state_.unknown.component(owner_, name_));
        }
        LooseRow row{known_->table};
        const void* object = owner_ == entt::null ? resource() : state_.pool_of(*known_)->value(owner_);
        const auto id_of = [&](entt::entity handle) { return state_.ids.id_of(handle); };
        if (ByteWriter out{row.bytes};
            std::optional<Fault> fault = write_object_row(*known_, object, id_of, state_.shared, limits_, out)) {
            return placed(std::move(fault->error), std::move(fault->path));
        }
        Value fields = RowMixer{}.value_of(row);
        merge_missing(fields, decode_value(state_.unknown.fields(*known_, owner_)));
        return fields;
    }

    [[nodiscard]] Result<EditReport> write(const Value& fields, const EditOptions& options) const {
        if (std::optional<Error> refusal = refuse_name()) {
            return placed(std::move(*refusal));
        }
        if (std::optional<Fault> fault = find_unloadable(fields, limits_.max_nesting, limits_)) {
            return placed(std::move(fault->error), std::move(fault->path));
        }
        TableTypePtr like = known_ != nullptr ? known_->table : state_.unknown.component(owner_, name_).type;
        if (!like && options.schema_file != nullptr) {
            like = Catalog::find(SchemaModel::of(*options.schema_file).catalog.components, name_);
        }
        if (!like) {
            like = state_.unknown.newest_type(name_);
        }
        // An addition of a known type takes the place of what is there. One of an unknown type warns of it.
        const RowOperation operation = known_ == nullptr && like ? RowOperation::updated : RowOperation::added;
        const LooseRow row = like ? dynamic_row(*like, fields) : dynamic_row(role(), name_, fields);
        Result<ApplyReport> applied = apply({{operation}, table_of(row, id()), {}}, options.strict);
        return applied ? Result<EditReport>{EditReport{std::move(applied->warnings)}} : applied.error();
    }

    [[nodiscard]] bool remove() const {
        // A delta would bring it back for the links or the id that it holds.
        if (known_ != nullptr && owner_ != entt::null &&
            EngineSync{state_}.keeps_members_of(known_->description->pool_id)) {
            return is_there() && state_.pool_of(*known_)->remove(owner_);
        }
        return is_there() &&
               apply({{RowOperation::removed}, table_of({removal_type(role(), name_)}, id()), {}}, false).has_value();
    }

private:
    [[nodiscard]] Role role() const noexcept { return owner_ == entt::null ? Role::resource : Role::component; }
    [[nodiscard]] Id id() const { return state_.ids.id_of(owner_); }
    [[nodiscard]] const void* resource() const { return state_.resource_of(*known_); }

    [[nodiscard]] std::optional<Error> refuse_name() const {
        if (known_ != nullptr) {
            return std::nullopt;
        }
        if (owner_ == entt::null) {
            return Error{ErrorCode::unknown_type,
                         concat("the schema has no such resource", state_.schema.suggest(role(), name_))};
        }
        if (!is_name(name_)) {
            return Error{ErrorCode::invalid_argument, "the name of a type has 1 to 255 bytes of UTF-8"};
        }
        if (state_.schema.catalog().retired.contains(name_)) {
            return Error{ErrorCode::invalid_argument, "the type is retired, so a load would drop it"};
        }
        return std::nullopt;
    }

    [[nodiscard]] Result<ApplyReport> apply(RowChanges row, bool strict) const {
        DeltaData delta;
        delta.rows.push_back(std::move(row));
        Problems problems{{.strict = strict}};
        return apply_delta(state_, delta, Base::edit, problems);
    }

    [[nodiscard]] Error placed(Error error, Path path = {}) const {
        Problems problems{{}};
        problems.fail(std::move(error), {nowhere, id(), std::string{name_}, std::move(path)});
        const std::string_view owner_name =
            owner_ == entt::null ? std::string_view{} : state_.scene.entity(owner_).name();
        return problems.finish([&](Id) { return owner_name; }, nullptr).errors.front();
    }

    SceneState& state_;
    entt::entity owner_;
    std::string_view name_;
    const StoredType* known_ = nullptr;
    const Limits limits_;
};

Named component_of(Entity entity, std::string_view type) {
    require(static_cast<bool>(entity), "the entity is null or was destroyed");
    return {entity.scene(), entity.handle(), type};
}

} // namespace
} // namespace detail

using namespace detail;

std::vector<std::string> Entity::components() const {
    const entt::registry& registry = live_registry();
    const SceneState& state = SceneState::of(scene());
    std::vector<std::string> names = state.unknown.type_names(handle_);
    for (const StoredType& type : state.schema.types()) {
        if (const entt::sparse_set* pool =
                type.table->role == Role::component ? registry.storage(type.description->pool_id) : nullptr;
            pool != nullptr && pool->contains(handle_)) {
            names.push_back(type.table->name);
        }
    }
    std::ranges::sort(names);
    return names;
}

bool Entity::has(std::string_view type) const {
    return *this && component_of(*this, type).is_there();
}

std::uint32_t Entity::version(std::string_view type) const {
    return component_of(*this, type).version();
}

Result<Value> Entity::read(std::string_view type) const {
    return component_of(*this, type).read();
}

Result<EditReport> Entity::write(std::string_view type, const Value& fields) const {
    return write(type, fields, {});
}

Result<EditReport> Entity::write(std::string_view type, const Value& fields, const EditOptions& options) const {
    return component_of(*this, type).write(fields, options);
}

bool Entity::remove(std::string_view type) const {
    return component_of(*this, type).remove();
}

std::vector<std::string> Scene::resources() const {
    std::vector<std::string> names;
    for (const StoredType& type : state_->schema.types()) {
        if (type.table->role == Role::resource && state_->resource_of(type) != nullptr) {
            names.push_back(type.table->name);
        }
    }
    std::ranges::sort(names);
    return names;
}

std::uint32_t Scene::resource_version(std::string_view name) const {
    const std::uint32_t described = Named{*this, entt::null, name}.version();
    return described == 0 && data().contains(name) ? state_->unknown.resource_version(name) : described;
}

Result<Value> Scene::read_resource(std::string_view name) const {
    return Named{*this, entt::null, name}.read();
}

Result<EditReport> Scene::write_resource(std::string_view name, const Value& fields, const EditOptions& options) {
    return Named{*this, entt::null, name}.write(fields, options);
}

bool Scene::remove_resource(std::string_view name) {
    return Named{*this, entt::null, name}.remove();
}

} // namespace keepsake
