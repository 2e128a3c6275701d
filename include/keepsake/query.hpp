#pragma once

/// @file
/// Loops over the entities that have given components.

#include <keepsake/entity.hpp>

#include <entt/entity/view.hpp>

#include <cstddef>
#include <iterator>
#include <tuple>
#include <type_traits>
#include <utility>

namespace keepsake {

/// The entities that have all of the components, from Scene::with. It is an EnTT view, with a view's order and rules:
/// the current entity may be changed or destroyed during the walk. Empty component types filter, and yield nothing.
template <class... Components>
class Query {
    using View = entt::view<entt::get_t<Components...>>;
    using Cursor = decltype(std::declval<const View&>().each().begin());

public:
    /// Yields `std::tuple<Entity, Components&...>`.
    class Iterator {
    public:
        /// For the standard's iterator concepts.
        using difference_type = std::ptrdiff_t;
        /// A tuple of the entity and references to its components, without the empty types.
        using value_type =
            decltype(std::tuple_cat(std::tuple<Entity>{}, std::declval<const View&>().get(entt::entity{})));

        /// Points nowhere, and is only good for assigning to.
        Iterator() = default;

        /// A tuple by value, so bind it with `auto [entity, position]`. Not for the end.
        value_type operator*() const {
            return std::apply([this](entt::entity handle,
                                     auto&... components) { return value_type{Entity{core_, handle}, components...}; },
                              *cursor_);
        }
        /// Moves to the next entity that matches. Not for the end.
        Iterator& operator++() {
            ++cursor_;
            return *this;
        }
        /// Moves on, and returns the place before.
        Iterator operator++(int) { return {core_, cursor_++}; }
        /// Both must come from the same query.
        bool operator==(const Iterator& other) const { return cursor_ == other.cursor_; }

    private:
        friend Query;
        Iterator(const detail::SceneCore* core, Cursor cursor) : core_{core}, cursor_{std::move(cursor)} {}

        const detail::SceneCore* core_ = nullptr;
        Cursor cursor_;
    };

    /// Starts a walk in the view's order, which is not that of creation.
    [[nodiscard]] Iterator begin() const { return {core_, view_.each().begin()}; }
    /// Past the last entity.
    [[nodiscard]] Iterator end() const { return {core_, view_.each().end()}; }

    /// Calls `visit(Entity, Components&...)`, or `visit(Components&...)`.
    template <class Visit>
    void each(Visit&& visit) const {
        view_.each([&visit, core = core_](entt::entity handle, auto&... components) {
            if constexpr (std::is_invocable_v<Visit&, Entity, decltype(components)...>) {
                visit(Entity{core, handle}, components...);
            } else {
                visit(components...);
            }
        });
    }

private:
    friend class Scene;
    explicit Query(const detail::SceneCore* core) : core_{core}, view_{core->entt_registry->view<Components...>()} {}

    const detail::SceneCore* core_;
    View view_;
};

} // namespace keepsake
