#pragma once

#include "scene/scene_state.hpp"

#include <memory>
#include <vector>

namespace keepsake::detail {

/// Rows of one type as the game's objects, built but not yet in the registry. All that can fail has happened by then.
class Staged {
public:
    using HandleOf = FunctionRef<entt::entity(Id)>;

    struct Options {
        /// Else the entities may have the component already.
        bool for_new_entities = false;
        /// They are for data from outside, and do not see the game's own.
        bool run_validators = false;
    };

    /// The table must have the type's layout, and outlive this. `handles` are those of its rows.
    Staged(const StoredType& type, const Table& table, std::vector<entt::entity> handles, const Options& options)
        : type_{&type}, table_{&table}, handles_{std::move(handles)}, options_{options} {}

    [[nodiscard]] const StoredType& type() const noexcept { return *type_; }
    [[nodiscard]] const Table& table() const noexcept { return *table_; }
    /// After write_components: the entities to which the component is new.
    [[nodiscard]] std::span<const entt::entity> added() const noexcept { return handles_; }

    void build(HandleOf handle_of, Problems& problems);

    /// Adds the components, or overwrites the described members of those that are there.
    /// `undisturbed` promises that no listener has run since the entities were created.
    void write_components(entt::registry& registry, bool undisturbed);
    /// Whether write_components(registry, true) would only copy bytes into the pool, which no other pool can tell.
    [[nodiscard]] bool is_only_copied(entt::registry& registry) const;
    /// That copy, for any thread.
    void copy_into(entt::sparse_set& pool) const;
    /// One that is there keeps its address and its unsaved members.
    void write_resource(entt::registry& registry);

private:
    [[nodiscard]] void* value(std::size_t row) const noexcept;

    const StoredType* type_;
    const Table* table_;
    std::vector<entt::entity> handles_;
    Options options_;
    /// Null where the rows are the objects already.
    Objects values_{nullptr, nullptr};
};

/// Adds trivially copyable components a page at a time, and tells no listener. If there are more entities than
/// objects, the objects repeat.
void append_as_blocks(const TypeDescription& type, entt::sparse_set& pool, std::span<const entt::entity> entities,
                      const void* objects, std::size_t object_count);

/// The handles of a column's ids.
[[nodiscard]] std::vector<entt::entity> handles_of(const IdColumn& column, const IdTable& ids);

} // namespace keepsake::detail
