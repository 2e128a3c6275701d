#pragma once

#include <keepsake/detail/description.hpp>
#include <keepsake/detail/random_engines.hpp>

#include <filesystem>

// The types of EnTT and the standard library that are saved through a converter, unless the game describes them.

namespace keepsake::detail {

[[nodiscard]] entt::registry& registry_of(Scene& scene) noexcept;
[[nodiscard]] Entity entity_in(Scene& scene, entt::entity handle) noexcept;
/// An error if the entity is not null and its registry is not the scene's.
[[nodiscard]] Result<entt::entity> reference_in(Scene& scene, const entt::registry* registry, entt::entity handle);
[[nodiscard]] Result<entt::entity> reference_in(Scene& scene, Entity entity);

/// UTF-8, with forward slashes.
[[nodiscard]] std::string text_of_path(const std::filesystem::path& path);
[[nodiscard]] std::filesystem::path path_of_text(const std::string& text);

/// Sets the bits that are 1 in a text of ones and zeros, whose last character is bit 0.
[[nodiscard]] Result<void> read_bits(std::string_view text, std::size_t count, FunctionRef<void(std::size_t)> set);

/// Such as `glm.vec3` for floats and `glm.vec3_int32`.
[[nodiscard]] std::string glm_name(std::string_view kind, const Binding& number);

// These two are templates so that only a game which has such a field compiles them.

template <std::same_as<Entity> T>
struct DefaultDescription<T> {
    static void describe(TypeDescription& type) {
        describe_conversion<T, entt::entity>(
            type, [](T entity, Scene& scene) { return reference_in(scene, entity); },
            [](entt::entity handle, Scene& scene) { return entity_in(scene, handle); });
    }
};

template <std::same_as<std::filesystem::path> T>
struct DefaultDescription<T> {
    static void describe(TypeDescription& type) {
        describe_conversion<T, std::string>(type, text_of_path, path_of_text);
    }
};

template <class Registry, class... Scope>
    requires std::is_same_v<std::remove_const_t<Registry>, entt::registry>
struct DefaultDescription<entt::basic_handle<Registry, Scope...>> {
    using Handle = entt::basic_handle<Registry, Scope...>;

    static void describe(TypeDescription& type) {
        describe_conversion<Handle, entt::entity>(
            type,
            [](const Handle& handle, Scene& scene) { return reference_in(scene, handle.registry(), handle.entity()); },
            [](entt::entity entity, Scene& scene) {
                return entity == entt::null ? Handle{} : Handle{registry_of(scene), entity};
            });
    }
};

/// Not by its text, which is often gone by the time of a save.
template <class Char>
struct DefaultDescription<entt::basic_hashed_string<Char>> {
    static void describe(TypeDescription& type) {
        using Hashed = entt::basic_hashed_string<Char>;
        describe_conversion<Hashed, entt::id_type>(
            type, [](const Hashed& hashed) { return hashed.value(); }, hashed_string_of<Char>);
    }
};

/// std::bitset, known by its shape to spare every game the header.
template <template <std::size_t> class Bitset, std::size_t Count>
    requires requires(Bitset<Count> bits) {
        bits.to_ullong();
        bits.to_string();
        bits.set(0);
    }
struct DefaultDescription<Bitset<Count>> {
    static void describe(TypeDescription& type) {
        describe_conversion<Bitset<Count>, std::string>(
            type, [](const Bitset<Count>& bits) { return bits.to_string(); },
            [](const std::string& text) {
                Bitset<Count> bits;
                const Result<void> read = read_bits(text, Count, [&](std::size_t bit) { bits.set(bit); });
                return read ? Result<Bitset<Count>>{bits} : read.error();
            });
    }
};

template <RandomEngine Engine>
struct DefaultDescription<Engine> {
    static void describe(TypeDescription& type) {
        describe_conversion<Engine, EngineState>(type, state_of_engine<Engine>, engine_of_state<Engine>);
    }
};

} // namespace keepsake::detail
