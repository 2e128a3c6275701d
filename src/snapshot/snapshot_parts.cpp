#include "snapshot/snapshot_parts.hpp"

#include "base/text.hpp"
#include "snapshot/row_value.hpp"

#include <array>

namespace keepsake::detail {
namespace {

/// By their keys in a document.
constexpr std::array<std::pair<std::string_view, Property>, 6> properties_in_paths{
    {{"name", Property::name},
     {"guid", Property::guid},
     {"tag", Property::tag},
     {"active", Property::inactive},
     {"enabled", Property::disabled},
     {"updateOrder", Property::update_order}}};

Error several_of_one_name(std::string_view name, std::vector<Id> ids) {
    constexpr std::size_t most = 20;
    std::ranges::sort(ids);
    std::string listed;
    for (std::size_t i = 0; i < std::min(ids.size(), most); ++i) {
        listed += concat(i == 0 ? "#" : ", #", ids[i]);
    }
    return {ErrorCode::invalid_argument, concat(ids.size(), " entities are named ", quote(name),
                                                "; choose one by its id: ", listed, ids.size() > most ? ", ..." : "")};
}

} // namespace

SnapshotParts::SnapshotParts(const SnapshotData& world) : world_{world}, names_{world, Property::name} {
    for (std::size_t i = 0; i < world.tables.size(); ++i) {
        if (world.tables[i].type->role == Role::component) {
            component_tables_.emplace(world.tables[i].type->name, i);
        }
    }
}

Result<SnapshotPart> SnapshotParts::find(const TextPath& path) const {
    if (path.owner == TextPath::Owner::scene_data) {
        return of_scene(path.steps);
    }
    const Result<Id> entity = entity_of(path);
    if (!entity) {
        return entity.error();
    }
    if (std::optional<SnapshotPart> part = of_entity(*entity, path.steps)) {
        return std::move(*part);
    }
    std::string types;
    for (const auto& [type, table] : component_tables_) {
        if (const auto row = row_of(*entity, type); row && row->first == table) {
            types += concat(types.empty() ? "; it has " : ", ", excerpt(type));
        }
    }
    return Error{
        ErrorCode::not_found,
        concat("entity ", *entity, " has no component ", quote(*std::get_if<std::string>(&path.steps.front())), types),
        *entity};
}

Result<Id> SnapshotParts::entity_of(const TextPath& path) const {
    if (world_.is_plain_data) {
        return Error{ErrorCode::not_found, "plain data has no entities; its paths start with data/"};
    }
    const bool by_id = path.owner == TextPath::Owner::numbered_entity;
    std::vector<Id> ids;
    std::vector<std::string_view> names;
    world_.entities.for_each([&](std::size_t, Id id) {
        if (by_id ? id == path.id : names.emplace_back(name_of(id)) == path.name) {
            ids.push_back(id);
        }
    });
    if (ids.empty()) {
        return Error{ErrorCode::not_found, by_id ? concat("there is no entity ", path.id)
                                                 : concat("no entity is named ", quote(path.name),
                                                          suggestion(path.name, names, std::identity{}))};
    }
    return ids.size() == 1 ? Result<Id>{ids.front()} : several_of_one_name(path.name, std::move(ids));
}

std::optional<SnapshotPart> SnapshotParts::of_entity(Id entity, std::span<const PathStep> steps) const {
    const auto [type, count] =
        longest_name(steps, [&](const std::string& name) { return has_component(entity, name); });
    if (count != 0) {
        const auto [table, row] = *row_of(entity, type);
        return SnapshotPart{row_value(world_.tables[table], row), steps.subspan(count), table, row, {}, entity};
    }
    for (const auto& [key, property] : properties_in_paths) {
        if (key == *std::get_if<std::string>(&steps.front())) {
            return SnapshotPart{property_of(entity, property), steps.subspan(1), nowhere, 0, property, entity};
        }
    }
    return std::nullopt;
}

SnapshotPart SnapshotParts::of_scene(std::span<const PathStep> steps) const {
    if (world_.is_plain_data) {
        return {row_value(world_.tables.front(), 0), steps, 0};
    }
    const auto resource = [&](const std::string& name) {
        return std::ranges::find_if(world_.tables, [&](const Table& table) {
            return table.type->role == Role::resource && table.type->name == name;
        });
    };
    const auto [key, count] = longest_name(steps, [&](const std::string& name) {
        return resource(name) != world_.tables.end() || world_.data.contains(name);
    });
    if (const auto table = resource(key); table != world_.tables.end()) {
        return {row_value(*table, 0), steps.subspan(count), static_cast<std::size_t>(table - world_.tables.begin())};
    }
    return {world_.data.is_null() ? Value{Value::Object{}} : world_.data, steps};
}

std::optional<std::pair<std::size_t, std::size_t>> SnapshotParts::row_of(Id entity, std::string_view type) const {
    for (auto [entry, end] = component_tables_.equal_range(type); entry != end; ++entry) {
        const std::size_t table = entry->second;
        const IdIndex::Position row = rows_.try_emplace(table, world_.tables[table].ids).first->second.find(entity);
        if (row != IdIndex::absent) {
            return std::pair{table, std::size_t{row}};
        }
    }
    return std::nullopt;
}

Value SnapshotParts::property_of(Id entity, Property property) const {
    const auto lookup = [&](Property wanted) -> const PropertyLookup& {
        return properties_.try_emplace(wanted, world_, wanted).first->second;
    };
    const bool has_row = lookup(property).has(entity);
    ByteReader row = lookup(property).row(entity);
    if (property == Property::inactive || property == Property::disabled) {
        return !has_row;
    }
    if (property != Property::guid) {
        return read_as_value(*property_type(property)->layout, row);
    }
    const auto guid = row.get<Guid>();
    const std::string_view text = lookup(Property::guid_text).row(entity).string().text();
    return !has_row ? Value{} : !text.empty() && Guid::from_text(text) == guid ? Value{text} : Value{guid.to_string()};
}

} // namespace keepsake::detail
