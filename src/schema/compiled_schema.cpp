#include "schema/compiled_schema.hpp"

#include "base/text.hpp"
#include "schema/codec_builder.hpp"
#include "schema/same_type.hpp"
#include "schema/settle.hpp"

#include <keepsake/properties.hpp>

#include <algorithm>
#include <set>

namespace keepsake::detail {
namespace {

/// A property's component is a struct around its row's type, and so shares that type's codec.
template <class Component, class Row = Component>
TypeDescription describe_property(Property property) {
    static_assert(sizeof(Component) == sizeof(Row));
    TypeDescription type;
    type.role = TypeRole::component;
    type.name = property_type(property)->name;
    type.binding = binding_of<Row>;
    type.arrays = &array_ops<Component>;
    type.pool = &pool_ops<Component>;
    type.cloning = clone_binding_of<Row>;
    type.pool_cloning = &pool_clone_ops<Component>;
    type.pool_id = type.type_id = entt::type_hash<Component>::value();
    return type;
}

bool can_refuse(const Codec& codec) {
    return (codec.shape != Shape::described && codec.binding->add != nullptr) || codec.spare_values != nullptr ||
           codec.is_shared || codec.converter != nullptr ||
           std::ranges::any_of(codec.fields, [](const Step& field) { return field.accessor != nullptr; });
}

template <SceneUse Least>
bool takes_scene(const Codec& codec) {
    const auto takes = [](const Accessor* accessor) { return accessor != nullptr && accessor->scene_use() >= Least; };
    return takes(codec.converter) || std::ranges::any_of(codec.fields, takes, &Step::accessor);
}

bool is_dense_container(const Codec& codec) {
    return codec.binding->is_dense;
}

bool has_validator(const Codec& codec) {
    return codec.shape == Shape::described && !codec.type->validators.empty();
}

/// As move_described sees it, for which a container is saved whole. Padding cannot be told from a member.
bool has_unsaved(const Codec& codec) {
    if (codec.plain || codec.shape != Shape::described) {
        return !codec.plain && codec.shape == Shape::array && has_unsaved(*codec.parts.front());
    }
    std::size_t saved = 0;
    for (const Step& step : codec.steps) {
        if (step.accessor != nullptr || (step.codec != nullptr && has_unsaved(*step.codec))) {
            return true;
        }
        saved += step.codec != nullptr ? step.codec->binding->size : step.size;
    }
    return saved != codec.binding->size;
}

bool is_esengine_hierarchy(const Layout& layout) {
    return layout.name == "Hierarchy" && layout.fields.size() == 2 && layout.find_field("parentId") != nullptr &&
           layout.find_field("childIds") != nullptr;
}

} // namespace

const CompiledSchema& CompiledSchema::of(const Schema& schema) {
    const SchemaState& state = fix(schema);
    if (const std::size_t count = state.mistakes.size(); count != 0) [[unlikely]] {
        std::string all;
        for (const std::string& mistake : state.mistakes) {
            all += concat(count == 1 ? "" : "\n  ", mistake);
        }
        fatal(count == 1 ? all : concat("the schema has ", count, " mistakes:", all));
    }
    return *state.compiled;
}

const SchemaState& CompiledSchema::fix(const Schema& schema) {
    require(schema.state_ != nullptr, "the Schema was moved from");
    SchemaState& state = *schema.state_;
    if (!state.is_compiled.load(std::memory_order_acquire)) {
        const std::scoped_lock lock{state.compiling};
        if (!state.compiled) {
            state.compiled = std::make_shared<CompiledSchema>(state);
        }
        state.is_compiled.store(true, std::memory_order_release);
    }
    return state;
}

CompiledSchema::CompiledSchema(SchemaState& schema)
    : descriptions_{schema}, properties_{describe_property<Name, std::string>(Property::name),
                                         describe_property<Tag, std::int64_t>(Property::tag),
                                         describe_property<UpdateOrder, std::int32_t>(Property::update_order),
                                         describe_property<Inactive, std::monostate>(Property::inactive),
                                         describe_property<Disabled, std::monostate>(Property::disabled),
                                         describe_property<Guid>(Property::guid),
                                         describe_property<GuidText, std::string>(Property::guid_text),
                                         describe_property<UnknownKeys, Value>(Property::unknown_keys)},
      transient_pools_{entt::type_hash<Transient>::value()} {
    is_verbatim_ = schema.is_verbatim;
    settle(schema);
    schema.check_migrations();
    build_codecs(schema);
    if (!schema.mistakes.empty()) {
        return;
    }

    for (StoredType& type : types_) {
        if (!type.table) {
            const TypeDescription& described = *type.description;
            const Role role = described.role == TypeRole::resource ? Role::resource : Role::component;
            type.table = make_table_type(role, described.name, described.version, *type.codec->layout, layouts_);
        }
        type.can_refuse = any_within(*type.codec, can_refuse);
        type.takes_scene = any_within(*type.codec, takes_scene<SceneUse::own>);
        type.takes_home_scene = any_within(*type.codec, takes_scene<SceneUse::home>);
        type.has_unsaved = has_unsaved(*type.codec);
        type.has_validators = any_within(*type.codec, has_validator);
        if (any_within(*type.codec, is_dense_container)) {
            catalog_.with_dense_containers.insert(type.table->name);
        }
        by_name_.emplace(std::pair{type.table->role, std::string_view{type.table->name}}, &type);
    }
    fill_catalog(schema);
    clone_plans_.emplace(properties_, schema);
}

void CompiledSchema::build_codecs(SchemaState& schema) {
    CodecBuilder builder{schema, codecs_, *layouts_};
    std::set<entt::id_type> pools{entt::type_hash<Transient>::value()};
    std::set<entt::id_type> variables;
    for (const TypeDescription& type : properties_) {
        types_.push_back({find_property_type(type.name), &builder.codec_for(type.binding, type.name), &type});
        pools.insert(type.pool_id);
    }
    for (const TypeDescription& type : schema.types) {
        if (type.pool_cloning != nullptr) {
            schema.expect(pools.insert(type.pool_id).second,
                          type.is_named() ? "another component has this named pool"
                                          : "the component is built in, or described twice",
                          type.name);
        } else if (type.resource != nullptr) {
            schema.expect(variables.insert(type.pool_id).second, "the resource is described twice", type.name);
        }
        if (type.makes_transient) {
            transient_pools_.push_back(type.pool_id);
        }
        for (const DerivedDescription& derived : type.derived) {
            const TypeDescription* described = schema.definition_of(derived.binding);
            schema.expect(described != nullptr && described->arrays != nullptr, "a derived class is not described",
                          derived.binding->cpp_name());
        }
        if (type.arrays == nullptr) {
            continue;
        }
        const Codec* codec = struct_codecs_[&type] = &builder.codec_for(type);
        if (type.role != TypeRole::nested) {
            types_.push_back({nullptr, codec, &type});
        }
        schema.expect(type.role != TypeRole::component || !is_esengine_hierarchy(*codec->layout),
                      "documents read a Hierarchy of parentId and childIds as the hierarchy; use Entity::set_parent");
    }
    builder.finish();
}

void CompiledSchema::fill_catalog(const SchemaState& schema) {
    catalog_.scene_version = schema.scene_version;
    catalog_.scene_migrations = schema.migrations_of({});
    for (const std::string& name : schema.retired) {
        catalog_.retired.emplace(name, schema.migrations_of(name));
    }
    for (const StoredType& type : types_) {
        if (type.table->role != Role::property) {
            Catalog::add(type.table->role == Role::resource ? catalog_.resources : catalog_.components, type.table);
        }
    }
    for (const TypeDescription& type : schema.types) {
        const Layout* layout = nullptr;
        if (type.role == TypeRole::dictionary) {
            layout = &(layouts_->add() = {.name = type.name,
                                          .version = type.version,
                                          .former_names = type.former_names,
                                          .migrations = schema.migrations_of(type.name),
                                          .content = has_values | has_past});
        } else if (const auto codec = struct_codecs_.find(&type); codec != struct_codecs_.end()) {
            layout = codec->second->layout;
        }
        if (layout != nullptr) {
            Catalog::add(catalog_.plain_data,
                         make_table_type(Role::resource, type.name, type.version, *layout, layouts_));
        }
    }
}

const Codec* CompiledSchema::codec_of(const Binding* binding) const {
    const TypeDescription* type = descriptions_.definition_of(binding);
    if (type == nullptr || type->arrays == nullptr || type->is_implied) {
        const auto holder = find_same_type(descriptions_.types, binding, [](const TypeDescription& other) {
            return other.arrays != nullptr ? other.binding : nullptr;
        });
        type = holder != descriptions_.types.end() ? &*holder : nullptr;
    }
    return type != nullptr ? struct_codecs_.at(type) : nullptr;
}

const Codec* CompiledSchema::codec_of(const Layout& layout) const {
    const auto found = std::ranges::find(codecs_, &layout, &Codec::layout);
    return found != codecs_.end() ? &*found : nullptr;
}

const StoredType* CompiledSchema::find(Role role, std::string_view name) const {
    const auto found = by_name_.find({role, name});
    return found == by_name_.end() ? nullptr : found->second;
}

std::string CompiledSchema::suggest(Role role, std::string_view name) const {
    return suggestion(name, types_, [&](const StoredType& type) {
        return type.table->role == role ? std::string_view{type.table->name} : name;
    });
}

} // namespace keepsake::detail
