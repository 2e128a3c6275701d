#pragma once

#include <keepsake/detail/accessor.hpp>
#include <keepsake/detail/binding.hpp>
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

/// In the signature of constructors, so that a game built with another handle width than the library fails to link.
template <int Bits>
struct EnttHandleBitsMustMatchKeepsakeEnttIdType {};
using HandleWidth = EnttHandleBitsMustMatchKeepsakeEnttIdType<sizeof(entt::entity) * 8>;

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
    std::vector<std::string> former_keys;
    FieldCloning cloning;
    bool is_shared = false;
};

struct EnumeratorDescription {
    std::uint64_t bits = 0;
    std::string name;
    std::vector<std::string> former_names;
};

enum class TypeRole : std::uint8_t { nested, enumeration, base, component, resource, runtime, dictionary };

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
    const PoolOps* pool = nullptr;
    entt::id_type pool_id = 0;
    const ResourceOps* resource = nullptr;
    bool makes_transient = false;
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
    DerivedDescription stand_in;
    std::function<std::string(const void* base)> name_of_derived;
    std::vector<Validator> validators;
    std::vector<LoadHook> on_load;
    std::vector<SaveHook> on_save;
    std::vector<UnloadHook> before_load;
    std::vector<CloneHook> on_clone;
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
    void add_migration(Migration migration) const {
        detail::add_migration(*schema_, type_->name, std::move(migration));
    }
    [[nodiscard]] const ArchiveVersions& archive_versions() const noexcept;

private:
    /// Keys and names must not come twice, whether they are current, former or retired.
    void claim(std::string_view name, std::span<const std::string> former) const;

    SchemaState* schema_;
    TypeDescription* type_;
};

inline void apply_option(FieldDescription& field, Range range) {
    field.range = std::move(range);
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

/// In archive.hpp, which an `archived` field needs.
template <class T>
struct ArchiveConverter;

template <class First, class... Rest>
const auto& converter_among(const First& first, const Rest&... rest) {
    if constexpr (is_a<First, StoredAs>) {
        return first;
    } else {
        return converter_among(rest...);
    }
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
    (apply_option(field, options), ...);
    if constexpr ((std::is_same_v<Options, Unsaved> || ...)) {
        return field;
    } else if constexpr ((std::is_same_v<Options, Archived> || ...)) {
        using Converter = ArchiveConverter<typename Route::Type>;
        field.binding = binding_of<StoredArchive>;
        field.cloning.stored = clone_binding_of<StoredArchive>;
        field.accessor.reset(new ConvertingAccessor<Owner, Route, Converter>{{&draft.archive_versions()}});
        return field;
    } else if constexpr ((is_a<Options, StoredAs> || ...)) {
        using Converter = std::remove_cvref_t<decltype(converter_among(options...))>;
        field.binding = binding_of<typename Converter::Stored>;
        field.cloning.stored = clone_binding_of<typename Converter::Stored>;
        field.accessor.reset(new ConvertingAccessor<Owner, Route, Converter>{converter_among(options...)});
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

} // namespace keepsake::detail
