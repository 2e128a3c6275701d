#pragma once

#include "layout/catalog.hpp"
#include "migrate/value_migrator.hpp"
#include "snapshot/renumber.hpp"
#include "snapshot/snapshot_data.hpp"

#include <list>
#include <map>
#include <optional>
#include <set>
#include <tuple>

namespace keepsake::detail {

/// The rows of one type, open for changes. They become Values one by one, as they are asked for.
class OpenRows {
public:
    struct Row {
        Id id = no_id;
        /// Dynamic, with the row's versions.
        TableTypePtr type;
        std::optional<Value> value = {};
        /// Where it came from, if it did.
        const Table* table = nullptr;
        std::size_t index = 0;
    };

    /// The table must outlive this.
    void take_in(const Table& table);

    [[nodiscard]] Row* find(Id id);
    [[nodiscard]] static Value read(const Row& row);
    [[nodiscard]] Value& edit(Row& row);
    Row& put(Row row);
    bool remove(Id id);
    [[nodiscard]] std::vector<Id> ids() const;

    [[nodiscard]] bool changed() const noexcept { return changed_; }
    /// In the order that they came. Those that were removed have no id.
    [[nodiscard]] const std::list<Row>& rows() const noexcept { return rows_; }

private:
    std::list<Row> rows_;
    std::map<Id, Row*> by_id_;
    bool changed_ = false;
};

/// What a Document works on: changes to a snapshot, which finish() writes back.
class DocumentState {
public:
    DocumentState(SnapshotData& world, const Catalog& catalog, MigrationLog& log);

    [[nodiscard]] SnapshotData& world() noexcept { return world_; }
    [[nodiscard]] Value& data();
    /// Null if the scene data has no such resource.
    [[nodiscard]] TableTypePtr resource_type(std::string_view name);
    void set_resource_type(std::string_view name, std::uint32_t version);

    [[nodiscard]] bool is_alive(Id id) const {
        return (saved_.contains(id) || created_.contains(id)) && !destroyed_.contains(id);
    }
    [[nodiscard]] std::vector<Id> entities() const;
    Id create();
    void destroy(Id id);

    [[nodiscard]] OpenRows& components(std::string_view type) { return open(Role::component, type); }
    /// The names of the entity's components, sorted.
    [[nodiscard]] std::vector<std::string> component_types(Id id);
    OpenRows::Row& put_component(std::string_view type, OpenRows::Row row);
    /// For rows that a migration makes. The structs inside are taken to have the save's versions.
    [[nodiscard]] TableTypePtr new_type(Role role, std::string_view name, std::uint32_t version);
    Result<void> migrate(std::string_view type, OpenRows::Row& row, std::uint32_t version);

    /// Null where the entity has the default.
    [[nodiscard]] Value property(Property property, Id id);
    void set_property(Property property, Id id, Value value);
    /// The entity with the lowest id whose name or guid is this text.
    [[nodiscard]] Id find(Property property, std::string_view text);

    [[nodiscard]] Id parent(Id id) { return property(Property::parent, id).as<Id>().value_or(no_id); }
    [[nodiscard]] const std::list<Id>& children(Id id);
    void set_parent(Id child, Id parent, std::size_t index);

    /// Reports what a migration left that no save could hold.
    void finish(Problems& problems);

private:
    struct Families {
        std::map<Id, std::list<Id>> children;
        std::map<Id, std::list<Id>::iterator> seats;
    };

    Families& families();
    OpenRows& open(Role role, std::string_view name);
    OpenRows& open(Property property) { return open(Role::property, property_type(property)->name); }
    [[nodiscard]] Table write_property(const TableTypePtr& type, const OpenRows& rows);
    void write_components(const OpenRows& rows, std::vector<Table>& tables, Problems& problems) const;
    void write_scene_values(Problems& problems);

    SnapshotData& world_;
    const Catalog& catalog_;
    MigrationLog& log_;
    IdIndex saved_;
    std::vector<const Table*> tables_;
    std::set<Id> created_;
    std::set<Id> destroyed_;
    std::optional<FreshIds> fresh_;
    NestedVersions nested_;
    std::map<std::pair<Role, std::string>, OpenRows> open_;
    std::map<std::tuple<Role, std::string, std::uint32_t>, TableTypePtr> new_types_;
    std::optional<Families> families_;
    /// The tables of each entity's saved components, by id.
    std::optional<std::vector<std::pair<Id, const Table*>>> saved_components_;
    std::set<std::pair<Id, std::string>> added_components_;
    std::map<Property, std::map<std::string, std::set<Id>>> by_value_;
    /// Set once the resources are in the scene data.
    std::optional<Catalog::ByName<TableTypePtr>> resources_;
};

} // namespace keepsake::detail
