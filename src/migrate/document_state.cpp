#include "migrate/document_state.hpp"

#include "base/text.hpp"
#include "base/value_tools.hpp"
#include "layout/value_codec.hpp"
#include "snapshot/row_value.hpp"

#include <algorithm>

namespace keepsake::detail {

void OpenRows::take_in(const Table& table) {
    const TableTypePtr type = dynamic_twin(table);
    table.ids.for_each(
        [&](std::size_t row, Id id) { by_id_[id] = &rows_.emplace_back(Row{id, type, {}, &table, row}); });
}

OpenRows::Row* OpenRows::find(Id id) {
    const auto found = by_id_.find(id);
    return found == by_id_.end() ? nullptr : found->second;
}

Value OpenRows::read(const Row& row) {
    if (row.value) {
        return *row.value;
    }
    Value value = row_value(*row.table, row.index);
    return value.is_null() && row.type->role == Role::component ? Value::Object{} : std::move(value);
}

Value& OpenRows::edit(Row& row) {
    changed_ = true;
    return row.value ? *row.value : row.value.emplace(read(row));
}

OpenRows::Row& OpenRows::put(Row row) {
    changed_ = true;
    Row*& place = by_id_[row.id];
    place = place != nullptr ? place : &rows_.emplace_back();
    return *place = std::move(row);
}

bool OpenRows::remove(Id id) {
    Row* row = find(id);
    if (row != nullptr) {
        changed_ = true;
        row->id = no_id;
        by_id_.erase(id);
    }
    return row != nullptr;
}

std::vector<Id> OpenRows::ids() const {
    std::vector<Id> ids;
    std::ranges::transform(by_id_, std::back_inserter(ids), [](const auto& entry) { return entry.first; });
    return ids;
}

DocumentState::DocumentState(SnapshotData& world, const Catalog& catalog, MigrationLog& log)
    : world_{world}, catalog_{catalog}, log_{log}, saved_{world.entities}, tables_{world.sorted_tables()} {
    for (const Table& table : world.tables) {
        nested_.merge(table.nested_versions());
        nested_.emplace(table.type->name, table.type->version);
    }
    std::erase_if(nested_, [](const auto& entry) { return entry.second == 1; });
}

OpenRows& DocumentState::open(Role role, std::string_view name) {
    const auto [entry, is_new] = open_.try_emplace({role, std::string{name}});
    if (is_new) {
        const auto key = [](const Table* table) {
            return std::pair{table->type->role, std::string_view{table->type->name}};
        };
        const auto alike = std::ranges::equal_range(tables_, std::pair{role, name}, {}, key);
        std::ranges::sort(alike); // Into the order of the save.
        for (const Table* table : alike) {
            entry->second.take_in(*table);
        }
    }
    return entry->second;
}

Value& DocumentState::data() {
    if (!resources_) {
        resources_.emplace();
        world_.data = world_.data.is_null() ? Value::Object{} : std::move(world_.data);
        for (const Table& table : world_.tables) {
            if (table.type->role == Role::resource) {
                world_.data[table.type->name] = row_value(table, 0);
                resources_->emplace(table.type->name, dynamic_twin(table));
            }
        }
    }
    return world_.data;
}

TableTypePtr DocumentState::resource_type(std::string_view name) {
    return data().contains(name) ? Catalog::find(*resources_, name) : nullptr;
}

void DocumentState::set_resource_type(std::string_view name, std::uint32_t version) {
    static_cast<void>(data());
    resources_->insert_or_assign(std::string{name}, new_type(Role::resource, name, version));
}

std::vector<Id> DocumentState::entities() const {
    std::vector<Id> ids{created_.begin(), created_.end()};
    world_.entities.for_each([&](std::size_t, Id id) { ids.push_back(id); });
    std::erase_if(ids, [&](Id id) { return destroyed_.contains(id); });
    std::ranges::sort(ids);
    return ids;
}

Id DocumentState::create() {
    if (!fresh_) {
        fresh_.emplace().avoid(world_);
    }
    return *created_.insert(fresh_->next()).first;
}

void DocumentState::destroy(Id id) {
    set_parent(id, no_id, 0);
    for (std::vector<Id> doomed{id}; !doomed.empty();) {
        const Id next = doomed.back();
        doomed.pop_back();
        destroyed_.insert(next);
        std::ranges::copy(children(next), std::back_inserter(doomed));
    }
}

std::vector<std::string> DocumentState::component_types(Id id) {
    if (!saved_components_) {
        saved_components_.emplace();
        for (const Table& table : world_.tables) {
            if (table.type->role == Role::component) {
                table.ids.for_each([&](std::size_t, Id owner) { saved_components_->emplace_back(owner, &table); });
            }
        }
        std::ranges::sort(*saved_components_);
    }
    std::set<std::string> names;
    for (const auto& [owner, table] :
         std::ranges::equal_range(*saved_components_, id, {}, &std::pair<Id, const Table*>::first)) {
        names.insert(table->type->name);
    }
    for (auto at = added_components_.lower_bound({id, {}}); at != added_components_.end() && at->first == id; ++at) {
        names.insert(at->second);
    }
    std::erase_if(names, [&](const std::string& name) { return components(name).find(id) == nullptr; });
    return {names.begin(), names.end()};
}

OpenRows::Row& DocumentState::put_component(std::string_view type, OpenRows::Row row) {
    OpenRows& rows = components(type);
    if (rows.find(row.id) == nullptr) {
        added_components_.emplace(row.id, type);
    }
    return rows.put(std::move(row));
}

TableTypePtr DocumentState::new_type(Role role, std::string_view name, std::uint32_t version) {
    require(is_name(name) && version != 0, "a type needs a name of 1 to 255 bytes of UTF-8, and a version from 1",
            name);
    TableTypePtr& type = new_types_[{role, std::string{name}, version}];
    if (!type) {
        NestedVersions nested = nested_;
        nested.erase(std::string{name});
        type = make_dynamic_type(role, std::string{name}, version, std::move(nested));
    }
    return type;
}

Result<void> DocumentState::migrate(std::string_view type, OpenRows::Row& row, std::uint32_t version) {
    const TableTypePtr current = Catalog::find(catalog_.components, type);
    const auto retired = catalog_.retired.find(type);
    std::span<const Migration> migrations;
    if (current || retired != catalog_.retired.end()) {
        migrations = current ? current->layout->migrations : retired->second;
    }
    const Result<MigrationPath> path = find_path(migrations, type, row.type->version, version);
    if (!path || path->empty()) {
        return path ? Result<void>{} : path.error();
    }
    Value& value = components(type).edit(row);
    // Values of the type inside itself stay at their version, so that is listed even if it is 1.
    const auto next = std::make_shared<TableType>(*row.type);
    next->nested.emplace(type, std::exchange(next->version, version));
    const TableTypePtr saved = std::exchange(row.type, next);
    return value.kind() == Value::Kind::object ? run_migrations(*path, type, value, *saved, log_)
                                               : mismatch("an object", value);
}

Value DocumentState::property(Property property, Id id) {
    const OpenRows::Row* row = open(property).find(id);
    return row != nullptr ? OpenRows::read(*row) : Value{};
}

void DocumentState::set_property(Property property, Id id, Value value) {
    if (const auto index = by_value_.find(property); index != by_value_.end() && !value.is_null()) {
        index->second[*value.as<std::string>()].insert(id);
    }
    if (value.is_null()) {
        open(property).remove(id);
    } else {
        open(property).put({id, property_type(property), std::move(value)});
    }
}

Id DocumentState::find(Property property, std::string_view text) {
    const auto [index, is_new] = by_value_.try_emplace(property);
    for (const Id id : is_new ? open(property).ids() : std::vector<Id>{}) {
        index->second[*this->property(property, id).as<std::string>()].insert(id);
    }
    // Changes only add to the index, so entries that no longer hold are dropped here.
    for (std::set<Id>& ids = index->second[std::string{text}]; !ids.empty(); ids.erase(ids.begin())) {
        if (const Id id = *ids.begin(); is_alive(id) && this->property(property, id) == text) {
            return id;
        }
    }
    return no_id;
}

DocumentState::Families& DocumentState::families() {
    if (!families_) {
        families_.emplace();
        for (const OpenRows::Row& row : open(Property::parent).rows()) {
            std::list<Id>& siblings = families_->children[parent(row.id)];
            families_->seats[row.id] = siblings.insert(siblings.end(), row.id);
        }
    }
    return *families_;
}

const std::list<Id>& DocumentState::children(Id id) {
    static const std::list<Id> none;
    const auto found = families().children.find(id);
    return found != families_->children.end() ? found->second : none;
}

void DocumentState::set_parent(Id child, Id parent, std::size_t index) {
    auto& [children, seats] = families();
    if (const auto seat = seats.extract(child)) {
        children[this->parent(child)].erase(seat.mapped());
    }
    set_property(Property::parent, child, parent);
    if (parent != no_id) {
        std::list<Id>& siblings = children[parent];
        const auto size = static_cast<std::ptrdiff_t>(siblings.size());
        const auto place = static_cast<std::ptrdiff_t>(std::min(index, siblings.size()));
        seats[child] = siblings.insert(
            place < size / 2 ? std::next(siblings.begin(), place) : std::prev(siblings.end(), size - place), child);
    }
}

Table DocumentState::write_property(const TableTypePtr& type, const OpenRows& rows) {
    TableBuilder builder{type};
    if (type->is(Property::parent)) {
        for (const auto& [parent, children] : families_->children) {
            for (const Id child : children) {
                builder.out().put(parent);
                builder.end_row(child);
            }
        }
        return builder.finish();
    }
    const auto unheard = [](Fault&&, ValueToRow::Severity, std::string_view) {};
    ValueToRow to_row{builder.out(), {}, unheard};
    for (const OpenRows::Row& row : rows.rows()) {
        if (row.id == no_id) {
            continue;
        }
        if (!type->layout->is_tag()) {
            to_row.write(*type->layout, OpenRows::read(row));
        }
        builder.end_row(row.id);
    }
    return builder.finish();
}

void DocumentState::write_components(const OpenRows& rows, std::vector<Table>& tables, Problems& problems) const {
    // By the version that the rows had in the file too, which on_load is told.
    std::map<std::tuple<std::uint32_t, std::uint32_t, NestedVersions>, TableBuilder> builders;
    for (const OpenRows::Row& row : rows.rows()) {
        if (row.id == no_id) {
            continue;
        }
        const Value value = OpenRows::read(row);
        if (std::optional<Fault> fault = find_unloadable(value, problems.limits().max_nesting, problems.limits())) {
            problems.stop(std::move(fault->error), {nowhere, row.id, row.type->name, std::move(fault->path)});
            return;
        }
        const std::uint32_t saved = row.table != nullptr ? row.table->type->version : row.type->version;
        TableBuilder& builder =
            builders.try_emplace({saved, row.type->version, row.type->nested}, row.type).first->second;
        encode_value(value, builder.out());
        builder.end_row(row.id, row.table != nullptr ? row.table->origin(row.index) : nowhere);
    }
    for (auto& [versions, builder] : builders) {
        Table& table = tables.emplace_back(builder.finish());
        table.edited = true;
        table.saved_version = std::get<0>(versions);
    }
}

void DocumentState::write_scene_values(Problems& problems) {
    for (const auto& [subject, value] :
         {std::pair{"sceneData", &world_.data}, std::pair{"metadata", &world_.metadata}}) {
        if (std::optional<Fault> fault = find_unloadable_object(*value, problems.limits())) {
            problems.stop(std::move(fault->error), {.subject = subject, .path = std::move(fault->path)});
            return;
        }
    }
    if (!resources_) {
        return;
    }
    std::erase_if(world_.tables, [](const Table& table) { return table.type->role == Role::resource; });
    for (const auto& [name, type] : *resources_) {
        if (world_.data.contains(name)) {
            world_.tables.emplace_back(take_resource(world_, type)).edited = true;
        }
    }
}

void DocumentState::finish(Problems& problems) {
    std::vector<Table> written;
    for (const auto& [key, rows] : open_) {
        if (rows.changed() && key.first == Role::property) {
            written.push_back(write_property(find_property_type(key.second), rows));
        } else if (rows.changed()) {
            write_components(rows, written, problems);
        }
    }
    std::erase_if(world_.tables, [&](const Table& table) {
        const auto opened = open_.find({table.type->role, table.type->name});
        return opened != open_.end() && opened->second.changed();
    });
    std::ranges::move(written, std::back_inserter(world_.tables));
    write_scene_values(problems);

    for (const Id id : created_) {
        world_.entities.push_back(id);
        world_.handles = {};
    }
    keep_entities(world_, [&](Id id) { return !destroyed_.contains(id); });
    world_.may_dangle = true;
    world_.distrust();
}

} // namespace keepsake::detail
