#pragma once

#include "delta/loose_rows.hpp"
#include "schema/compiled_schema.hpp"
#include "snapshot/snapshot_data.hpp"

#include <map>
#include <memory>
#include <span>

namespace keepsake::detail {

/// What loads brought that the schema does not know, kept for the next save. The data of an entity lies in components
/// of its own, and so goes with it.
class UnknownData {
public:
    using IdOf = FunctionRef<Id(entt::entity)>;

    explicit UnknownData(entt::registry& registry) noexcept : registry_{registry} {}
    UnknownData(const UnknownData&) = delete;
    UnknownData& operator=(const UnknownData&) = delete;
    ~UnknownData();

    /// `handles` are those of the table's rows.
    void keep_components(const Table& table, std::span<const entt::entity> handles);
    void keep_fields(const StoredType& type, const Table& table, std::span<const entt::entity> handles);
    /// Its value goes into the scene data; this remembers its versions.
    void keep_resource_type(const Table& table);

    /// Forgets what the entities outside `except` carry.
    void forget_entities(const entt::sparse_set& except);
    void forget_resources();

    /// Maps the references that these entities carry, or with null all, and if asked those in the unknown fields of
    /// resources.
    void map_references(FunctionRef<Id(Id)> map, const entt::sparse_set* holders, bool of_resources);

    /// For deltas, which change one thing at a time. The entity is null for a resource.
    [[nodiscard]] LooseRow component(entt::entity entity, std::string_view type) const;
    void forget_component(entt::entity entity, std::string_view type);
    [[nodiscard]] ByteView fields(const StoredType& type, entt::entity entity) const;
    void forget_fields(const StoredType& type, entt::entity entity);

    /// Of the components that the entity carries.
    [[nodiscard]] std::vector<std::string> type_names(entt::entity entity) const;
    /// The newest version of the type that any entity carries; null if none does.
    [[nodiscard]] TableTypePtr newest_type(std::string_view name) const;
    [[nodiscard]] bool has_type(std::string_view name) const { return newest_type(name) != nullptr; }
    /// Tells without a scan whether the components of a type are still the same ones. An edit counts as an arrival.
    struct Tally {
        std::size_t carried = 0;
        /// Since the first tally of the type.
        std::uint64_t arrivals = 0;

        friend bool operator==(const Tally&, const Tally&) = default;
    };
    [[nodiscard]] Tally tally(std::string_view name);
    /// Of a resource in the scene data.
    [[nodiscard]] std::uint32_t resource_version(std::string_view name) const;
    /// Whether the entity carries a component of one of these types.
    [[nodiscard]] bool carries_any(entt::entity entity, FunctionRef<bool(std::string_view)> wanted) const;

    /// Adds a table for each wanted type.
    void write_components(SnapshotData& world, const entt::sparse_set& left_out,
                          FunctionRef<bool(std::string_view)> wanted, IdOf id_of) const;
    /// Gives a captured table its unknown fields. `row_of` is `nowhere` for an entity that the table lacks.
    void write_fields(const StoredType& type, Table& table, FunctionRef<std::size_t(entt::entity)> row_of) const;
    /// Turns the scene data that came as resources back into them.
    void write_resources(SnapshotData& world) const;

    /// What an entity carries of one type, as keep_components and keep_fields take it.
    struct UnknownPart {
        /// One row of an unknown component, or no row and the unknown of a known one.
        Table table;
        const StoredType* known = nullptr;
    };
    [[nodiscard]] std::vector<UnknownPart> parts_of(entt::entity entity) const;
    /// Tells the watcher of each entity that is about to lose all it carries.
    void watch(const RemovalWatcher& watcher, bool on);
    /// Whether this is the pool that holds it all.
    [[nodiscard]] static bool is_own(const entt::sparse_set& pool) noexcept;

private:
    struct TypeState {
        NestedVersions versions;
        /// Of a resource. Those of components are on their entities.
        Bytes fields;
        /// Drops them when the game removes the component, so that a new one starts clean.
        RemovalWatcher watcher;
    };

    struct ByNameAndVersion {
        using is_transparent = void;
        bool operator()(const TableTypePtr& left, const TableTypePtr& right) const;
        bool operator()(const TableTypePtr& left, std::string_view right) const { return left->name < right; }
        bool operator()(std::string_view left, const TableTypePtr& right) const { return left < right->name; }
    };

    entt::registry& registry_;
    /// Only the components of a type share its pointer here, which so expires with the last of them.
    std::map<TableTypePtr, std::weak_ptr<const TableTypePtr>, ByNameAndVersion> carried_;
    std::uint64_t next_order_ = 0;
    std::map<std::string, std::uint64_t, std::less<>> arrivals_;
    std::map<const StoredType*, TypeState> unknown_fields_;
    std::map<std::string, TableTypePtr, std::less<>> resource_types_;
};

} // namespace keepsake::detail
