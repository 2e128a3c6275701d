#pragma once

/// @file
/// Describing the game's types: all that saves, undo, cloning and replication know of them.

#include <keepsake/detail/description.hpp>
#include <keepsake/detail/engine.hpp>
#include <keepsake/detail/standard_types.hpp>
#include <keepsake/field_options.hpp>
#include <keepsake/migration.hpp>

#include <cstdint>
#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace keepsake {

/// How a type relates to earlier saves.
struct TypeOptions {
    /// From 1. Raise it when old data no longer means the same.
    std::uint32_t version = 1;
    /// The names that the type had in earlier saves.
    std::vector<std::string> formerly = {};
};

namespace detail {
struct TransientTag {};

template <class Option>
concept TypeOption = std::is_same_v<Option, Formerly> || std::is_same_v<Option, NamedBy> || is_a<Option, MadeBy>;

template <class T, class Option>
void apply_type_option(const Draft& draft, const Option& option) {
    if constexpr (is_a<Option, MadeBy>) {
        static_assert(!std::is_default_constructible_v<T>, "made_by is for a type without a default constructor");
        draft.add_factory(std::make_shared<CallingFactory<T, decltype(option.make)>>(option.make));
    } else {
        draft.apply(option);
    }
}
} // namespace detail

/// For Schema::runtime: entities that have this component count as Transient.
inline constexpr detail::TransientTag transient{};

/// For a component: the pool `registry.storage<T>(id)`. For a resource: the variable `ctx().get<T>(id)`.
[[nodiscard]] constexpr detail::NamedBy named(entt::id_type id) noexcept {
    return {id};
}

/// For Schema::hierarchy, where plain members will not do. None of the three may create or destroy an entity.
struct HierarchyAccess {
    /// Null for a root, as for a component that was made by default. It is asked only of entities with the component.
    std::function<entt::entity(Entity entity)> parent;
    /// Appends them in their order. Leave it empty if the engine keeps only parents.
    std::function<void(Entity entity, std::vector<entt::entity>& out)> children = {};
    /// Overwrites the entity's links, and adds the component if need be. The old links may be those of a clone's
    /// source, or lead to dead entities, so it must not follow them. It also runs where nothing has changed.
    std::function<void(Entity entity, entt::entity parent, std::span<const entt::entity> children)> link;
};

/// Lists the fields of a struct. A member that is not listed is not saved.
template <class T>
class TypeBuilder {
public:
    /// A data member, under the key that files use. Options: formerly, range, clamp, stored_as, archived, shared,
    /// unsaved, quantised, and a Clone policy.
    template <auto Member, class... Options>
        requires std::is_member_object_pointer_v<decltype(Member)>
    TypeBuilder& field(std::string_view key, const Options&... options) {
        using Type = std::remove_reference_t<decltype(std::declval<T&>().*Member)>;
        if constexpr (sizeof...(Options) == 0 && !std::is_const_v<Type> && !std::is_volatile_v<Type>) {
            draft_.add_member(key, detail::binding_of<Type>, detail::clone_binding_of<Type>,
                              detail::locate_member<T, Member>);
        } else {
            draft_.add_field(detail::describe_field<T, detail::MemberRoute<T, Member>, true>(draft_, key, options...));
        }
        return *this;
    }

    /// A private member, through its getter and setter. The setter may refuse with false or a Result<void>.
    template <auto Getter, auto Setter, class... Options>
    TypeBuilder& field(std::string_view key, const Options&... options) {
        draft_.add_field(
            detail::describe_field<T, detail::PropertyRoute<T, Getter, Setter>, false>(draft_, key, options...));
        return *this;
    }

    /// Every data member that no field() lists, under its C++ name; so renaming one takes `formerly`. It may come
    /// before
    /// or after those calls. It needs reflect.hpp, which says what structs it can see into.
    TypeBuilder& all_fields() {
        static_assert(requires { detail::Reflection<T>::is_included; }, "all_fields() needs <keepsake/reflect.hpp>");
        if constexpr (requires { detail::Reflection<T>::is_included; }) {
            static_assert(detail::Reflection<T>::has_members,
                          "all_fields() needs a movable aggregate of at most 64 members, all declared in one class, "
                          "and none a bit-field, union or reference; list the members of any other with field<>()");
            if constexpr (detail::Reflection<T>::has_members) {
                draft_.edit().found_fields = detail::Reflection<T>::fields();
            }
        }
        return *this;
    }

    /// The object itself as the one field `value`, with the options of field(). It is implied for a type that has no
    /// fields of its own, such as a string or a container, and for one that another description covers.
    template <class... Options>
    TypeBuilder& whole(const Options&... options) {
        draft_.add_field(detail::describe_field<T, detail::WholeRoute<T>, true>(draft_, "value", options...));
        return *this;
    }

    /// The key of a field that is gone for good. Loads drop it, once the migrations have run, rather than carry it.
    TypeBuilder& retired(std::string_view key) {
        draft_.retire(key);
        return *this;
    }

    /// Brings saved data from one version to a later one; see MigrationBuilder::run.
    template <class Function>
    TypeBuilder& migrate(std::uint32_t from, std::uint32_t to, Function function) {
        draft_.add_migration(detail::make_migration(from, to, std::move(function)));
        return *this;
    }

    /// `check(const T&)` sees every loaded value before the scene changes, and refuses with false or a Result<void>.
    template <class Check>
    TypeBuilder& validate(Check check) {
        draft_.edit().validators.emplace_back(
            [check = std::move(check)](const void* value) { return detail::ask(check, detail::as<T>(value)); });
        return *this;
    }

    /// Which clients get it, and how often. Of two calls, the narrower audience and the slower pace count. For
    /// components only.
    TypeBuilder& replicate(const ReplicateOptions& options) {
        ReplicateOptions& rules = draft_.component("replicate").replication;
        rules = {options.to == Audience::owner ? options.to : rules.to,
                 options.every > rules.every ? options.every : rules.every};
        return *this;
    }

    /// `hook(Entity, T&)` runs for each component that a load or restore adds, once the whole world is in place.
    /// It may take the saved version as a third argument. For components only.
    template <class Hook>
    TypeBuilder& on_load(Hook hook) {
        draft_.component("on_load").on_load.emplace_back(
            [hook = std::move(hook)](const Entity& entity, void* component, std::uint32_t saved_version) mutable {
                if constexpr (std::is_invocable_v<Hook&, const Entity&, T&, std::uint32_t>) {
                    hook(entity, detail::as<T>(component), saved_version);
                } else {
                    hook(entity, detail::as<T>(component));
                }
            });
        return *this;
    }

    /// `hook(Entity, T& copy)` runs for each component that a save writes, and may edit the copy of its saved fields.
    /// If it returns false, the entity and all below it are left out. It must not change the scene. For components
    /// only.
    template <class Hook>
    TypeBuilder& on_save(Hook hook) {
        draft_.component("on_save").on_save.emplace_back(
            [hook = std::move(hook)](const Entity& entity, void* copy) mutable {
                if constexpr (std::is_void_v<std::invoke_result_t<Hook&, const Entity&, T&>>) {
                    hook(entity, detail::as<T>(copy));
                    return true;
                } else {
                    return static_cast<bool>(hook(entity, detail::as<T>(copy)));
                }
            });
        return *this;
    }

    /// `hook(Entity, T&)` runs for each component that a load is about to replace, once the load is sure to succeed and
    /// while the old world is still whole. For components only.
    template <class Hook>
    TypeBuilder& before_load(Hook hook) {
        draft_.component("before_load")
            .before_load.emplace_back([hook = std::move(hook)](const Entity& entity, void* live) mutable {
                hook(entity, detail::as<T>(live));
            });
        return *this;
    }

    /// `hook(const T& source, T& copy)` or `hook(Entity source, Entity copy)` runs for each component that a clone
    /// makes, once all copies have their fields and references. For components only.
    template <class Hook>
    TypeBuilder& on_clone(Hook hook) {
        draft_.component("on_clone").on_clone.push_back(detail::make_clone_hook<T>(std::move(hook)));
        return *this;
    }

private:
    friend class Schema;
    explicit TypeBuilder(detail::Draft draft) noexcept : draft_{draft} {}

    detail::Draft draft_;
};

/// Says how a component that is never saved is cloned. Unless told, that is by its copy constructor.
template <class T>
class RuntimeBuilder {
public:
    /// As TypeBuilder::on_clone.
    template <class Hook>
    RuntimeBuilder& on_clone(Hook hook) {
        draft_.edit().on_clone.push_back(detail::make_clone_hook<T>(std::move(hook)));
        return *this;
    }

    /// Copies go without it, as suits one that a listener or hook makes.
    RuntimeBuilder& not_cloned() {
        draft_.edit().is_cloned = false;
        return *this;
    }

private:
    friend class Schema;
    explicit RuntimeBuilder(detail::Draft draft) noexcept : draft_{draft} {}

    detail::Draft draft_;
};

/// Names the values of an enum. Files hold the name, or the number of a value that has none.
template <class E>
class EnumBuilder {
public:
    /// Takes `formerly`, also for values that were merged into this one.
    EnumBuilder& value(E enumerator, std::string_view name, detail::Formerly former = {}) {
        const auto bits = static_cast<std::uint64_t>(static_cast<std::underlying_type_t<E>>(enumerator));
        draft_.add_enumerator({bits, std::string{name}, std::move(former.names)});
        return *this;
    }

    /// Every value that no value() lists, under its C++ name: those from Min to Max, and each single bit. Any other is
    /// saved as its number. It needs reflect.hpp.
    template <std::int64_t Min = -128, std::int64_t Max = 255>
    EnumBuilder& all_values() {
        static_assert(requires { detail::Reflection<E>::is_included; }, "all_values() needs <keepsake/reflect.hpp>");
        static_assert(Min <= Max && Max - Min < 8192, "all_values() tries at most 8,192 numbers");
        if constexpr (requires { detail::Reflection<E>::is_included; }) {
            draft_.edit().found_values = detail::Reflection<E>::template values<Min, Max>();
        }
        return *this;
    }

    /// The values are bits, and files hold a combination by their names: `"ground|water"`. So the bits may move, and a
    /// retired one leaves the others. It cannot be open too.
    EnumBuilder& flags() {
        draft_.edit().is_flags = true;
        return *this;
    }

    /// A value that is gone for good. A load drops it from a list, set, map or optional; any other field that holds it
    /// takes its default.
    EnumBuilder& retired(std::string_view name) {
        draft_.retire(name);
        return *this;
    }

    /// A name that a save has and this list lacks, as that of a missing mod, loads as a number which no listed value
    /// has. That number is saved as the name again, wherever the game has moved it.
    EnumBuilder& open() {
        static_assert(requires { E{std::underlying_type_t<E>{}}; }, "An open enum needs a fixed underlying type");
        draft_.edit().is_open = true;
        return *this;
    }

private:
    friend class Schema;
    explicit EnumBuilder(detail::Draft draft) noexcept : draft_{draft} {}

    detail::Draft draft_;
};

/// Lists the classes that a pointer to Base may hold.
template <class Base>
class BaseBuilder {
public:
    /// Derived needs a description of its own, from Schema::type, that includes the fields it inherits.
    template <std::derived_from<Base> Derived>
    BaseBuilder& derived() {
        detail::TypeDescription& type = draft_.edit();
        type.derived.push_back(detail::describe_derived<Base, Derived>());
        if constexpr (std::is_abstract_v<Base>) {
            if (type.stand_in.binding == nullptr) {
                type.stand_in = detail::describe_stand_in<Base, Derived>();
            }
        }
        return *this;
    }

    /// An object of a class that a save has and this list lacks, as that of a missing mod, loads as a default-made
    /// StandIn, which is saved as that object again. For an abstract Base it is the first derived class, unless named.
    template <std::derived_from<Base> StandIn = Base>
    BaseBuilder& open() {
        constexpr bool is_left_to_derived = std::is_same_v<StandIn, Base> && std::is_abstract_v<Base>;
        draft_.edit().is_open = true;
        if constexpr (!is_left_to_derived) {
            draft_.edit().stand_in = detail::describe_stand_in<Base, StandIn>();
        }
        return *this;
    }

private:
    friend class Schema;
    explicit BaseBuilder(detail::Draft draft) noexcept : draft_{draft} {}

    detail::Draft draft_;
};

/// The name of the class that an object stands in for; empty for any other object. See BaseBuilder::open, whose Base
/// this must be.
template <class Base>
[[nodiscard]] std::string_view unknown_class(const Base& object) noexcept {
    const Value* carried = detail::CarriedObject::of(std::addressof(object));
    const auto* name = carried != nullptr ? (*carried)["type"].get_if<std::string>() : nullptr;
    return name != nullptr ? *name : std::string_view{};
}

/// The game's types, each described once, in any order. Names are what files hold, so keep them stable.
///
/// A schema must outlive its scenes, and is fixed once a scene or validate() has used it. Describe on one thread;
/// after that any threads may share it. That first use aborts if the descriptions have mistakes, and lists them all.
class Schema {
public:
    /// It has only the library's own types. Leave the argument out: it makes a game with another EnTT fail to link.
    Schema(detail::EnttBuild /*link check*/ = {});
    /// Move it only before a scene uses it.
    Schema(Schema&& other) noexcept;
    /// No scene may be using either.
    Schema& operator=(Schema&& other) noexcept;
    /// Its scenes must be gone. Snapshots and deltas may outlive it.
    ~Schema();

    /// For tools that edit files of that scene version without the game. It lacks even the library's own types, so its
    /// scenes carry prefab instances and the level's record just as a file has them. It cannot have Prefabs.
    [[nodiscard]] static Schema verbatim(std::uint32_t scene_version = 1);

    /// The game's own number for its saves as a whole; 1 unless set.
    void set_scene_version(std::uint32_t version);
    /// What set_scene_version() was given.
    [[nodiscard]] std::uint32_t scene_version() const noexcept;

    /// A component, of any type that a field may have. It may also be a field of other types.
    template <class T>
    TypeBuilder<T> component(std::string_view name, const TypeOptions& options = {}) {
        static_assert(std::is_move_constructible_v<T> && std::is_move_assignable_v<T>, "A component must be movable");
        static_assert(!std::is_same_v<T, entt::entity>, "EnTT has no component of this type: wrap it in a struct");
        const detail::Draft draft = add_struct<T>(detail::TypeRole::component, name, options);
        draft.edit().pool = &detail::pool_ops<T>;
        draft.edit().pool_cloning = &detail::pool_clone_ops<T>;

        return TypeBuilder<T>{draft};
    }

    /// The same with any of formerly, made_by and named.
    template <class T, detail::TypeOption First, detail::TypeOption... More>
    TypeBuilder<T> component(std::string_view name, const TypeOptions& options, const First& first,
                             const More&... more) {
        return with_options(component<T>(name, options), first, more...);
    }
    /// The same at version 1.
    template <class T, detail::TypeOption First, detail::TypeOption... More>
    TypeBuilder<T> component(std::string_view name, const First& first, const More&... more) {
        return with_options(component<T>(name), first, more...);
    }

    /// A struct that appears inside other types, or is saved by itself as plain data.
    template <class T>
    TypeBuilder<T> type(std::string_view name, const TypeOptions& options = {}) {
        return TypeBuilder<T>{add_struct<T>(detail::TypeRole::nested, name, options)};
    }

    /// The same with any of formerly and made_by.
    template <class T, detail::TypeOption First, detail::TypeOption... More>
    TypeBuilder<T> type(std::string_view name, const TypeOptions& options, const First& first, const More&... more) {
        return with_options(type<T>(name, options), first, more...);
    }
    /// The same at version 1.
    template <class T, detail::TypeOption First, detail::TypeOption... More>
    TypeBuilder<T> type(std::string_view name, const First& first, const More&... more) {
        return with_options(type<T>(name), first, more...);
    }

    /// A struct that a server and its clients send each other; see ReplicationServer::on. In all else it is a type().
    template <class T>
    TypeBuilder<T> message(std::string_view name, const TypeOptions& options = {}) {
        TypeBuilder<T> builder = type<T>(name, options);
        builder.draft_.edit().is_message = true;
        return builder;
    }

    /// A variable in `registry.ctx()`. Documents hold it in the scene data, under its name.
    template <class T>
    TypeBuilder<T> resource(std::string_view name, const TypeOptions& options = {}) {
        const detail::Draft draft = add_struct<T>(detail::TypeRole::resource, name, options);
        draft.edit().resource = &detail::resource_ops<T>;
        return TypeBuilder<T>{draft};
    }

    /// The same with any of formerly, made_by and named.
    template <class T, detail::TypeOption First, detail::TypeOption... More>
    TypeBuilder<T> resource(std::string_view name, const TypeOptions& options, const First& first,
                            const More&... more) {
        return with_options(resource<T>(name, options), first, more...);
    }
    /// The same at version 1.
    template <class T, detail::TypeOption First, detail::TypeOption... More>
    TypeBuilder<T> resource(std::string_view name, const First& first, const More&... more) {
        return with_options(resource<T>(name), first, more...);
    }

    /// Saves every T as a Stored, wherever it sits. `to(const T&)` and `from(Stored)` may return a Result. Either may
    /// take the Scene& as a second argument, to look up an asset; it must not change the scene. `from` runs before a
    /// load has made any entity, so a wrapper around an entity is stored as an entt::entity, which is remapped like any
    /// other. If T has no default constructor and sits in a container, give a made_by.
    template <class T, class Stored, class To, class From, class... Make>
    void convert(To to, From from, const detail::MadeBy<Make>&... make) {
        const detail::Draft draft = add_unnamed();
        detail::describe_conversion<T, Stored>(draft.edit(), std::move(to), std::move(from));
        (detail::apply_type_option<T>(draft, make), ...);
    }

    /// An enum. Without this, a field of its type is a mistake.
    template <class E>
        requires std::is_enum_v<E>
    EnumBuilder<E> enumeration(std::string_view name, const detail::Formerly& former = {}) {
        return EnumBuilder<E>{
            add(detail::TypeRole::enumeration, name, detail::binding_of<E>, {.formerly = former.names})};
    }

    /// A kind of plain data that is a Value, so that it can have a version and migrations.
    void dictionary(std::string_view name, const TypeOptions& options = {}) {
        add(detail::TypeRole::dictionary, name, nullptr, options);
    }

    /// A class behind unique_ptr or shared_ptr fields. `name_of(const Base&)` gives the described name of the class
    /// that an object really has, so that no RTTI is needed.
    template <class Base, class NameOf>
    BaseBuilder<Base> base(std::string_view name, NameOf name_of) {
        static_assert(std::has_virtual_destructor_v<Base>, "A base class needs a virtual destructor");
        const detail::Draft draft = add(detail::TypeRole::base, name, detail::binding_of<Base>);
        draft.edit().cloning = detail::clone_binding_of<Base>;
        draft.edit().name_of_derived = [name_of = std::move(name_of)](const void* object) {
            return std::string{std::invoke(name_of, detail::as<Base>(object))};
        };
        return BaseBuilder<Base>{draft};
    }

    /// A component that is never saved, such as a sprite.
    template <class T>
    RuntimeBuilder<T> runtime() {
        return RuntimeBuilder<T>{add_runtime(entt::type_id<T>(), detail::pool_clone_ops<T>)};
    }
    /// A component that keeps its whole entity out of saves, such as a camera.
    template <class T>
    RuntimeBuilder<T> runtime(detail::TransientTag /*transient*/) {
        const RuntimeBuilder<T> builder = runtime<T>();
        builder.draft_.edit().makes_transient = true;
        return builder;
    }

    /// One named pool that is never saved, of a type whose other pools may be.
    template <class T>
    RuntimeBuilder<T> runtime(detail::NamedBy name) {
        const RuntimeBuilder<T> builder = runtime<T>();
        builder.draft_.apply(name);
        return builder;
    }

    /// The engine's own hierarchy, as the member that holds an entity's parent: an entt::entity, entt::handle or
    /// Entity. All that Keepsake does with parents and children then follows it, and writes to it. Files hold the
    /// hierarchy as they do any other, so the member is no field, and all_fields() passes over it. See docs/engines.md.
    template <class Component, detail::EntityLink Link>
    void hierarchy(Link Component::* parent) {
        set_hierarchy(detail::describe_parent_member(factories(), parent));
    }
    /// The same with the list of children, which gives them their order.
    template <class Component, detail::EntityLink Link, class List>
        requires detail::EntityLink<typename List::value_type>
    void hierarchy(Link Component::* parent, List Component::* children) {
        set_hierarchy(detail::describe_family_members(factories(), parent, children));
    }
    /// The same through functions, for links that are private, in a linked list or by UUID.
    template <class Component>
    void hierarchy(const HierarchyAccess& access) {
        detail::EngineHierarchy engine;
        detail::describe_engine_component<Component>(engine, false);
        set_hierarchy(std::move(engine), access);
    }

    /// The engine's own UUID of 8 or 16 bytes, which then is the entity's guid. Clones and merged entities get new
    /// ones, and if the id has a type of its own, fields of that type follow. Zero means none. Files hold it as the
    /// guid, so the member is no field, and all_fields() passes over it.
    template <class Component, detail::PlainId Uuid>
    void identity(Uuid Component::* id) {
        identity(id, detail::guid_of_id<Uuid>, detail::id_of_guid<Uuid>);
    }
    /// The same for any other id. `to(const Uuid&)` gives a Guid, and `from(const Guid&)` takes any, also a random one.
    template <class Component, class Uuid, class To, class From>
    void identity(Uuid Component::* id, To to, From from) {
        set_identity(detail::describe_id_member(factories(), id, std::move(to), std::move(from)));
    }

    /// What the first use would abort with, each as ErrorCode::invalid_argument. It fixes the schema.
    [[nodiscard]] std::vector<Error> mistakes() const;

    /// A component, resource or alternative of a variant that is gone for good. Loads drop it, once the scene
    /// migrations have run, rather than carry it.
    void retired(std::string_view name);

    /// For migrations that are declared apart from their types, and those of the scene.
    [[nodiscard]] Migrations migrations() noexcept { return Migrations{*state_}; }
    /// The versions that a type saved at version `from` would pass through: `from` first and today's last, in the
    /// fewest steps. Otherwise the error that a load would give.
    Result<std::vector<std::uint32_t>> migration_path(std::string_view type, std::uint32_t from) const;
    /// Whether migration_path() finds one.
    [[nodiscard]] bool can_migrate(std::string_view type, std::uint32_t from) const {
        return migration_path(type, from).has_value();
    }
    /// The same by scene version. While there is no scene migration at all, any older version loads.
    Result<std::vector<std::uint32_t>> scene_migration_path(std::uint32_t from) const;
    /// Whether scene_migration_path() finds one.
    [[nodiscard]] bool can_migrate_scene(std::uint32_t from) const { return scene_migration_path(from).has_value(); }

    /// The subsystems of `archived` fields.
    [[nodiscard]] ArchiveVersions& archive_versions() noexcept;
    /// The same, to read.
    [[nodiscard]] const ArchiveVersions& archive_versions() const noexcept;

private:
    friend class detail::CompiledSchema;

    template <class T>
    detail::Draft add_struct(detail::TypeRole role, std::string_view name, const TypeOptions& options) {
        static_assert(!std::is_array_v<T> && !std::is_const_v<T>, "Describe a type that can be assigned");
        const detail::Draft draft = add(role, name, detail::binding_of<T>, options);
        detail::TypeDescription& type = draft.edit();
        type.arrays = &detail::array_ops<T>;
        type.cloning = detail::clone_binding_of<T>;
        type.pool_id = type.type_id = entt::type_hash<T>::value();
        type.is_in_context = detail::is_in_context<T>;
        type.alignment = alignof(T);
        if constexpr (requires { requires detail::Reflection<T>::has_members; }) {
            type.member_check = detail::MemberCheck::by_name;
            type.members = detail::Reflection<T>::members();
        } else if constexpr (std::is_aggregate_v<T> && std::is_class_v<T> && !std::is_empty_v<T>) {
            type.member_check = requires { detail::Reflection<T>::is_included; } ? detail::MemberCheck::by_size
                                                                                 : detail::MemberCheck::needs_header;
        }
        return draft;
    }

    template <class T, class... Options>
    static TypeBuilder<T> with_options(TypeBuilder<T> builder, const Options&... options) {
        (detail::apply_type_option<T>(builder.draft_, options), ...);
        return builder;
    }

    [[nodiscard]] const detail::Factories* factories() const noexcept;
    void set_hierarchy(detail::EngineHierarchy engine);
    void set_hierarchy(detail::EngineHierarchy engine, const HierarchyAccess& access);
    void set_identity(detail::EngineIdentity engine);
    /// For a description that files never name.
    detail::Draft add_unnamed();

    detail::Draft add(detail::TypeRole role, std::string_view name, const detail::Binding* binding,
                      const TypeOptions& options = {});
    detail::Draft add_runtime(const entt::type_info& info, const detail::PoolCloneOps& pool);

    std::unique_ptr<detail::SchemaState> state_;
};

} // namespace keepsake
