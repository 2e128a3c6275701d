#pragma once

#include <keepsake/detail/accessor.hpp>
#include <keepsake/detail/clone_binding.hpp>
#include <keepsake/detail/derived.hpp>
#include <keepsake/detail/pool.hpp>
#include <keepsake/field_options.hpp>
#include <keepsake/fwd.hpp>
#include <keepsake/migration.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace keepsake::detail {

/// Completes a value on its way from a getter to a setter. `original` is null if `value` is a copy of it already.
/// Returns whether to call the setter.
using ValueFinisher = FunctionRef<bool(void* value, const void* original)>;

/// How a clone reaches a field, saved or not.
struct FieldCloning {
    std::optional<Clone> policy;
    /// Of the member itself. Null for a const one, which clones leave alone.
    const CloneBinding* binding = nullptr;
    /// Of what a converter makes of it.
    const CloneBinding* stored = nullptr;
    /// For a data member.
    const void* (*locate)(const void* owner) = nullptr;
    void (*swap)(void* member, void* other) = nullptr;
    /// From the getter of one owner to the setter of another, or of the same.
    Result<void> (*pass)(void* to, const void* from, ValueFinisher finish) = nullptr;
};

struct FieldDescription {
    std::string key;
    /// Of the stored form. Null for an unsaved field.
    const Binding* binding = nullptr;
    /// One of these two reaches the field.
    const void* (*locate)(const void* owner) = nullptr;
    std::shared_ptr<const Accessor> accessor;
    std::optional<Range> range;
    std::optional<double> step;
    std::vector<std::string> former_keys;
    FieldCloning cloning;
    /// Of a data member.
    std::size_t size = 0;
    bool is_shared = false;
    /// It is the object itself, and no part of it.
    bool is_whole = false;
};

/// A data member without options.
[[nodiscard]] FieldDescription member_field(std::string key, const Binding* binding, const CloneBinding* cloning,
                                            const void* (*locate)(const void* owner));

/// A data member of an aggregate, as reflect.hpp finds it.
struct MemberDescription {
    /// A compiler's text that ends with the member's name.
    const char* spelling = nullptr;
    const void* (*locate)(const void* owner) = nullptr;
    std::size_t size = 0;
    /// These two only for all_fields().
    const Binding* binding = nullptr;
    const CloneBinding* cloning = nullptr;
};

/// Specialised by reflect.hpp.
template <class T>
struct Reflection {};

struct NamedBy {
    entt::id_type id = 0;
};

struct EnumeratorDescription {
    std::uint64_t bits = 0;
    std::string name;
    std::vector<std::string> former_names;
};

enum class TypeRole : std::uint8_t { nested, enumeration, base, component, resource, runtime, dictionary, converted };

/// How the audit can tell what members a struct has.
enum class MemberCheck : std::uint8_t { none, by_name, by_size, needs_header };

using Validator = std::function<Result<void>(const void* value)>;
/// False leaves the entity out.
using SaveHook = std::function<bool(const Entity& entity, void* copy)>;
using UnloadHook = std::function<void(const Entity& entity, void* component)>;
using LoadHook = std::function<void(const Entity& entity, void* component, std::uint32_t saved_version)>;
/// The components are null for a type without payload.
using CloneHook = std::function<void(const Entity& source, const Entity& copy, const void* original, void* component)>;

/// What the game said of one type. Schema compiles these when a scene first uses it.
struct TypeDescription {
    TypeRole role = TypeRole::nested;
    std::string name;
    std::vector<std::string> former_names;
    std::uint32_t version = 1;
    const Binding* binding = nullptr;
    const ArrayOps* arrays = nullptr;
    const Factories* factories = nullptr;
    const PoolOps* pool = nullptr;
    /// The name of its pool, or of its variable in the context.
    entt::id_type pool_id = 0;
    /// Of the C++ type. It is `pool_id` too, unless the game has named that.
    entt::id_type type_id = 0;
    const ResourceOps* resource = nullptr;
    bool makes_transient = false;
    bool is_message = false;
    ReplicateOptions replication;
    /// Whether fields of the C++ type go by this description. Set when the schema is fixed.
    bool defines_type = false;
    /// The library has added it, and the game has not said so.
    bool is_implied = false;
    /// A member of the engine's hierarchy or identity is listed as a field, for the sake of older saves.
    bool reads_engine_members = false;

    MemberCheck member_check = MemberCheck::none;
    std::size_t alignment = 1;
    std::span<const MemberDescription> members;
    bool (*is_in_context)(const entt::registry& registry) = nullptr;
    /// What all_fields() and all_values() have found. When the schema is fixed, those that are not listed join the
    /// list.
    std::span<const MemberDescription> found_fields;
    std::vector<EnumeratorDescription> found_values;
    const CloneBinding* cloning = nullptr;
    /// Of a component or a runtime one.
    const PoolCloneOps* pool_cloning = nullptr;
    bool is_cloned = true;

    std::vector<FieldDescription> fields;
    std::vector<EnumeratorDescription> enumerators;
    /// Keys of a struct, or names of an enum's values.
    std::vector<std::string> retired;
    std::vector<DerivedDescription> derived;
    /// Whether an enum carries values that it lacks, or a base class the classes that it lacks, in `stand_in`.
    bool is_open = false;
    bool is_flags = false;
    DerivedDescription stand_in;
    std::function<std::string(const void* base)> name_of_derived;
    std::vector<Validator> validators;
    std::vector<LoadHook> on_load;
    std::vector<SaveHook> on_save;
    std::vector<UnloadHook> before_load;
    std::vector<CloneHook> on_clone;

    [[nodiscard]] bool is_named() const noexcept { return pool_id != type_id; }
    [[nodiscard]] entt::sparse_set& assure_pool(entt::registry& registry) const {
        return pool_cloning->assure(registry, pool_id);
    }
    /// Groups own only default pools.
    [[nodiscard]] bool is_owned(const entt::registry& registry) const {
        return !is_named() && pool->is_owned(registry);
    }
};

struct SchemaState;
class CompiledSchema;

/// A builder's way to its description, open until the schema is used.
class Draft {
public:
    Draft(SchemaState& schema, TypeDescription& type) noexcept : schema_{&schema}, type_{&type} {}

    [[nodiscard]] TypeDescription& edit() const;
    void add_field(FieldDescription field) const;
    /// A data member without options, in a call that is cheap to compile.
    void add_member(std::string_view key, const Binding* binding, const CloneBinding* cloning,
                    const void* (*locate)(const void* owner)) const;
    void add_enumerator(EnumeratorDescription enumerator) const;
    void retire(std::string_view name) const;
    /// Notes a mistake unless the type is a component.
    [[nodiscard]] TypeDescription& component(std::string_view hook) const;
    void apply(const Formerly& former) const;
    void apply(NamedBy name) const;
    void add_factory(std::shared_ptr<const Factory> factory) const;
    void add_migration(Migration migration) const {
        detail::add_migration(*schema_, type_->name, std::move(migration));
    }
    [[nodiscard]] const ArchiveVersions& archive_versions() const noexcept;

private:
    /// Keys and names must not come twice, whether they are current, former or retired.
    [[nodiscard]] bool claim(std::string_view name, std::span<const std::string> former) const;

    SchemaState* schema_;
    TypeDescription* type_;
};

inline void apply_option(FieldDescription& field, Range range) {
    field.range = std::move(range);
}
inline void apply_option(FieldDescription& field, Quantised option) {
    field.step = option.step;
}
inline void apply_option(FieldDescription& field, const Formerly& formerly) {
    field.former_keys.insert(field.former_keys.end(), formerly.names.begin(), formerly.names.end());
}
inline void apply_option(FieldDescription& field, Clone policy) {
    field.cloning.policy = policy;
}
inline void apply_option(FieldDescription& field, Shared /*option*/) {
    field.is_shared = true;
}
inline void apply_option(FieldDescription& /*field*/, Archived /*option*/) {}
inline void apply_option(FieldDescription& /*field*/, Unsaved /*option*/) {}
template <class Stored, class To, class From>
void apply_option(FieldDescription& /*field*/, const StoredAs<Stored, To, From>& /*option*/) {}

/// An option that has a `converter<T>()` for any T, as that of cereal.hpp.
template <class Option>
concept ConverterSource = requires { Option::template converter<int>; };

void apply_option(FieldDescription& /*field*/, const ConverterSource auto& /*option*/) {}

/// In archive.hpp, which an `archived` field needs.
template <class T>
struct ArchiveConverter;

template <class T, class First, class... Rest>
auto converter_among(const First& first, const Rest&... rest) {
    if constexpr (is_a<First, StoredAs>) {
        return first;
    } else if constexpr (ConverterSource<First>) {
        return First::template converter<T>();
    } else {
        return converter_among<T>(rest...);
    }
}

template <class Owner, class Route, class Converter>
void set_converter(FieldDescription& field, Converter converter) {
    field.binding = binding_of<typename Converter::Stored>;
    field.cloning.stored = clone_binding_of<typename Converter::Stored>;
    field.accessor.reset(new ConvertingAccessor<Owner, Route, Converter>{std::move(converter)});
}

template <class Owner, class Route, bool Copies>
Result<void> pass_value(void* to, const void* from, ValueFinisher finish) {
    using Type = typename Route::Type;
    if constexpr (Copies) {
        Type value(Route::get(as<Owner>(from)));
        return finish(std::addressof(value), nullptr) ? Route::set(as<Owner>(to), std::move(value)) : Result<void>{};
    } else {
        Type value{};
        const bool sets = finish(std::addressof(value), std::addressof(Route::get(as<Owner>(from))));
        return sets ? Route::set(as<Owner>(to), std::move(value)) : Result<void>{};
    }
}

template <class Owner, class Route, bool IsMember, class... Options>
FieldCloning describe_cloning() {
    using Type = typename Route::Type;
    FieldCloning cloning;
    if constexpr (!std::is_const_v<Type> && !std::is_volatile_v<Type>) {
        cloning.binding = clone_binding_of<Type>;
    }
    if constexpr (IsMember) {
        cloning.locate = Route::locate;
        if constexpr ((std::is_same_v<Options, Clone> || ...) && std::swappable<Type>) {
            cloning.swap = [](void* member, void* other) { std::ranges::swap(as<Type>(member), as<Type>(other)); };
        }
    } else if constexpr (Route::is_settable) {
        // A saved field's accessor has made the same copy, so it compiles.
        constexpr bool is_saved = !(std::is_same_v<Options, Unsaved> || ...);
        constexpr bool copies = !std::is_reference_v<decltype(Route::get(std::declval<const Owner&>()))> ||
                                surely_copyable<Type>() || (is_saved && Route::copies_through_setter);
        if constexpr (copies || Buildable<Type>) {
            cloning.pass = pass_value<Owner, Route, copies>;
        }
    }
    return cloning;
}

/// Takes `hook(const T& source, T& copy)` or `hook(Entity source, Entity copy)`.
template <class T, class Hook>
CloneHook make_clone_hook(Hook hook) {
    return [hook = std::move(hook)]([[maybe_unused]] const Entity& source, [[maybe_unused]] const Entity& copy,
                                    [[maybe_unused]] const void* original, [[maybe_unused]] void* component) mutable {
        if constexpr (!std::is_invocable_v<Hook&, const T&, T&>) {
            hook(source, copy);
        } else if constexpr (entt::component_traits<T>::page_size == 0) {
            T blank{};
            hook(std::as_const(blank), blank);
        } else {
            hook(as<T>(original), as<T>(component));
        }
    };
}

template <class Owner, class Route, bool IsMember, class... Options>
FieldDescription describe_field([[maybe_unused]] const Draft& draft, std::string_view key, const Options&... options) {
    FieldDescription field;
    field.key = key;
    field.cloning = describe_cloning<Owner, Route, IsMember, Options...>();
    field.size = sizeof(typename Route::Type);
    field.is_whole = std::is_same_v<Route, WholeRoute<Owner>>;
    (apply_option(field, options), ...);
    if constexpr ((std::is_same_v<Options, Unsaved> || ...)) {
        return field;
    } else if constexpr ((std::is_same_v<Options, Archived> || ...)) {
        set_converter<Owner, Route>(field, ArchiveConverter<typename Route::Type>{&draft.archive_versions()});
        return field;
    } else if constexpr (((is_a<Options, StoredAs> || ConverterSource<Options>) || ...)) {
        set_converter<Owner, Route>(field, converter_among<typename Route::Type>(options...));
        return field;
    } else if constexpr (IsMember) {
        static_assert(!std::is_const_v<typename Route::Type>, "A const member cannot be loaded");
        field.binding = binding_of<typename Route::Type>;
        field.locate = field.cloning.locate;
        return field;
    } else {
        field.binding = binding_of<typename Route::Type>;
        field.accessor.reset(new PlainAccessor<Owner, Route>);
        return field;
    }
}

/// Makes the description that of a converter for all values of T. It has one field, the whole.
template <class T, class Stored, class To, class From>
void describe_conversion(TypeDescription& type, To to, From from) {
    static_assert(std::is_move_assignable_v<T>, "A load assigns what the converter has made, so T must be movable");
    static_assert(std::is_default_constructible_v<Stored>, "The stored type needs a default constructor");
    type.role = TypeRole::converted;
    type.name = entt::type_name<T>::value();
    type.binding = binding_of<T>;
    type.cloning = clone_binding_of<T>;
    FieldDescription& field = type.fields.emplace_back();
    field.cloning = describe_cloning<T, WholeRoute<T>, true>();
    field.is_whole = true;
    set_converter<T, WholeRoute<T>>(field, stored_as<Stored>(std::move(to), std::move(from)));
}

} // namespace keepsake::detail
