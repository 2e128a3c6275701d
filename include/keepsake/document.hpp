#pragma once

/// @file
/// A whole save without the game's types, for scene migrations to edit. See docs/changing-types.md.

#include <keepsake/guid.hpp>
#include <keepsake/id.hpp>
#include <keepsake/result.hpp>
#include <keepsake/value.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace keepsake {

namespace detail {
class DocumentState;
} // namespace detail

/// An entity of a Document: cheap to copy, and const in the way a pointer is. Components go by the name and have the
/// version that they were saved with. Only bool, == and id accept a null or destroyed entity.
class DocumentEntity {
public:
    /// The null entity.
    DocumentEntity() noexcept = default;

    /// False if it is null or was destroyed.
    explicit operator bool() const;
    friend bool operator==(const DocumentEntity&, const DocumentEntity&) noexcept = default;
    /// What references to it hold.
    [[nodiscard]] Id id() const noexcept { return id_; }

    /// Sorted.
    [[nodiscard]] std::vector<std::string> components() const;
    /// `type` is the name in the save, which may be a former one.
    [[nodiscard]] bool has(std::string_view type) const;
    /// 0 if there is no such component.
    [[nodiscard]] std::uint32_t version(std::string_view type) const;
    /// The entity must have the component. Its fields stay at this address until it is removed.
    [[nodiscard]] Value& get(std::string_view type) const;
    /// As get(), but null if there is no such component.
    [[nodiscard]] Value* try_get(std::string_view type) const;
    /// Adds or replaces a component. `version` is the one that `fields` have, so that later migrations of the type run.
    Value& add(std::string_view type, std::uint32_t version, Value fields = Value::Object{}) const;
    /// False if there was none.
    bool remove(std::string_view type) const;
    /// Hands a component, at its version, to another entity. False if there was none.
    bool move(std::string_view type, DocumentEntity to) const;
    /// Runs a component's own migrations now, as far as `version`: saves of one scene version may differ in it.
    Result<void> migrate(std::string_view type, std::uint32_t version) const;

    /// Destroys the entity and all below it. References to them become null.
    void destroy() const;

    /// Empty if it has none.
    [[nodiscard]] std::string name() const;
    /// Names need not be unique. An empty one removes the name.
    void set_name(std::string_view name) const;
    /// 0 unless set.
    [[nodiscard]] std::int64_t tag() const;
    /// The load gives the entity a Tag, unless this is 0.
    void set_tag(std::int64_t tag) const;
    /// The entity's own flag, whatever its parent's is. True unless set.
    [[nodiscard]] bool active() const;
    /// With false, the load makes the entity Inactive.
    void set_active(bool active) const;
    /// The entity's own flag, whatever its parent's is. True unless set.
    [[nodiscard]] bool enabled() const;
    /// With false, the load makes the entity Disabled.
    void set_enabled(bool enabled) const;
    /// 0 unless set.
    [[nodiscard]] std::int32_t update_order() const;
    /// The load gives the entity an UpdateOrder, unless this is 0.
    void set_update_order(std::int32_t order) const;
    /// All zero if it has none.
    [[nodiscard]] Guid guid() const;
    /// The all-zero guid removes it. No two entities may end up with the same one.
    void set_guid(const Guid& guid) const;

    /// Null for a root.
    [[nodiscard]] DocumentEntity parent() const;
    /// In order. It is a copy, so a loop over it may move and destroy them.
    [[nodiscard]] std::vector<DocumentEntity> children() const;
    /// As Entity::set_parent.
    bool set_parent(DocumentEntity parent, std::size_t index = SIZE_MAX) const;

private:
    friend class Document;
    DocumentEntity(detail::DocumentState* state, Id id) noexcept : state_{id == no_id ? nullptr : state}, id_{id} {}
    [[nodiscard]] detail::DocumentState& live() const;

    detail::DocumentState* state_ = nullptr;
    Id id_ = no_id;
};

/// A whole save as a scene migration sees it: without the game's types, and the same in every format.
/// Only the component types whose data it reaches for leave the fast path. It lasts as long as the migration's call.
class Document {
public:
    /// For the library, which hands the document to the migration.
    explicit Document(detail::DocumentState& state) noexcept : state_{state} {}
    Document(const Document&) = delete;
    Document& operator=(const Document&) = delete;

    /// The scene's name in the save.
    [[nodiscard]] const std::string& name() const noexcept;
    /// Renames the scene that is being loaded.
    void set_name(std::string_view name);
    /// The scene data, with each resource under its name.
    [[nodiscard]] Value& data();
    /// The save's metadata, an object, to read or edit.
    [[nodiscard]] Value& metadata();
    /// 0 if the scene data has no such resource.
    [[nodiscard]] std::uint32_t resource_version(std::string_view name);
    /// Adds or replaces a resource; see DocumentEntity::add.
    Value& add_resource(std::string_view name, std::uint32_t version, Value fields);

    /// All of them, by id. The list is a copy, so a loop over it may create and destroy.
    [[nodiscard]] std::vector<DocumentEntity> entities();
    /// As entities(), but only those that have this component.
    [[nodiscard]] std::vector<DocumentEntity> with(std::string_view type);
    /// Null if there is none. Of several with one name, the one with the lowest id.
    [[nodiscard]] DocumentEntity find(std::string_view name);
    /// Follows a reference. Null if there is no such entity, or it was destroyed.
    [[nodiscard]] DocumentEntity find(Id id);
    /// Null if no entity has this guid.
    [[nodiscard]] DocumentEntity find(const Guid& guid);
    /// A new root without components, under an id of its own.
    DocumentEntity create(std::string_view name = {});

private:
    detail::DocumentState& state_;
};

} // namespace keepsake
