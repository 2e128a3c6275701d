#pragma once

#include "scene/commit/row_edits.hpp"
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
        /// Set if the rows are short.
        const ShortForm* short_form = nullptr;
    };

    /// The table must have the type's layout, and outlive this. `handles` are those of its rows.
    /// `shared` must be committed before any is written.
    Staged(const StoredType& type, const Table& table, std::vector<entt::entity> handles, SharedArrival& shared,
           const Options& options)
        : type_{&type}, table_{&table}, handles_{std::move(handles)}, shared_{&shared}, options_{options} {}

    [[nodiscard]] const StoredType& type() const noexcept { return *type_; }
    [[nodiscard]] const Table& table() const noexcept { return *table_; }
    [[nodiscard]] Handles entities() const noexcept { return handles_; }
    /// After write_components: those to which the component is new.
    [[nodiscard]] Handles added() const noexcept { return added_ ? *added_ : handles_; }

    /// Gives the object that a row will go onto, or null if there is none. The entity is null for a resource.
    using LiveObject = FunctionRef<void*(entt::entity)>;

    void build(HandleOf handle_of, Problems& problems);
    /// The same, but of a row that has an object it builds only what differs. See RowEdits for `ids`.
    void build_changes(LiveObject live, const IdTable& ids, HandleOf handle_of, Problems& problems);

    /// The object that was built for a row; null if the rows need no building.
    [[nodiscard]] const void* built(std::size_t row) const noexcept { return values_ ? value(row) : nullptr; }
    /// Passes the object of each row, ahead of write_components.
    void edit_each(FunctionRef<void(entt::entity, void*)> edit);
    /// Overwrites a component ahead of write_components, and tells no listener. False if it cannot be done twice.
    bool write_early(std::size_t row, void* component);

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
    /// Appends the components that are new in one go. False if they cannot be copied, or a listener has to hear of
    /// each.
    bool append_new_ones(const entt::registry& registry, entt::sparse_set& pool,
                         std::vector<entt::entity>& added) const;
    [[nodiscard]] bool is_edit(std::size_t row) const noexcept { return edits_ && edits_->is_edit(row); }
    void make_objects_of_rows();
    void write_value(std::size_t row, void* object);
    void pass_on_warning(ObjectReader& reader, std::size_t row, Problems& problems) const;
    void overwrite(entt::sparse_set& pool, std::size_t row);

    const StoredType* type_;
    const Table* table_;
    std::vector<entt::entity> handles_;
    SharedArrival* shared_;
    std::optional<std::vector<entt::entity>> added_;
    Options options_;
    /// Null where the rows are the objects already.
    Objects values_{nullptr, nullptr};
    std::unique_ptr<RowEdits> edits_;
};

} // namespace keepsake::detail
