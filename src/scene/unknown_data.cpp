#include "scene/unknown_data.hpp"

#include "layout/value_codec.hpp"
#include "snapshot/row_value.hpp"

#include <algorithm>
#include <tuple>

namespace keepsake::detail {
namespace {

struct CarriedComponent {
    TableTypePtr type;
    /// Keeps the pool order for the program that knows the type.
    std::uint64_t order = 0;
    Bytes row;
};

struct CarriedFields {
    const void* type = nullptr;
    Bytes fields;
};

/// One pool for all types: a file may name any number of them, and each pool would cost pages of its own.
struct Luggage {
    std::vector<CarriedComponent> components;
    std::vector<CarriedFields> fields;
};

bool comes_before(const TableType& left, const TableType& right) {
    const auto key = [](const TableType& type) {
        return std::tie(type.name, type.version, type.nested, type.signature);
    };
    return &left != &right && key(left) < key(right);
}

void drop_fields(const RemovalWatcher& watcher, entt::registry& registry, entt::entity entity) {
    if (auto* luggage = registry.try_get<Luggage>(entity)) {
        std::erase_if(luggage->fields, [&](const CarriedFields& carried) { return carried.type == watcher.subject; });
    }
}

/// Without making the pool, which every registry.destroy would then have to visit.
template <class Visit>
void for_each_luggage(const entt::registry& registry, Visit visit) {
    if (const auto* pool = registry.storage<Luggage>()) {
        for (const auto& [entity, luggage] : pool->each()) {
            visit(entity, luggage);
        }
    }
}

} // namespace

Carried::~Carried() {
    for (const auto& [type, unknown] : unknown_fields_) {
        if (const PoolOps* ops = type->description->pool) {
            ops->watch(ops->assure(registry_), unknown.watcher, false);
        }
    }
    forget_entities({});
}

void Carried::keep_components(const Table& table, std::span<const entt::entity> handles) {
    // Unknown fields of an unknown type need not be kept apart.
    const bool as_values = !table.extras.empty();
    const TableTypePtr type = as_values ? dynamic_twin(table) : table.type;
    for (std::size_t row = 0; row < table.size(); ++row) {
        if (registry_.valid(handles[row])) {
            registry_.get_or_emplace<Luggage>(handles[row])
                .components.push_back(
                    {type, next_order_++, as_values ? encode_value(row_value(table, row)) : to_bytes(table.row(row))});
        }
    }
}

void Carried::keep_fields(const StoredType& type, const Table& table, std::span<const entt::entity> handles) {
    if (table.extras.empty()) {
        return;
    }
    const auto [entry, is_new] = unknown_fields_.try_emplace(&type);
    UnknownFields& unknown = entry->second;
    unknown.versions.insert(table.extra_versions.begin(), table.extra_versions.end());
    const PoolOps* ops = type.description->pool;
    if (ops == nullptr) {
        unknown.fields = table.extras.front().fields;
        return;
    }
    if (is_new) {
        unknown.watcher = {drop_fields, &type};
        ops->watch(ops->assure(registry_), unknown.watcher, true);
    }
    for (const Extra& extra : table.extras) {
        if (registry_.valid(handles[extra.row])) {
            registry_.get_or_emplace<Luggage>(handles[extra.row]).fields.push_back({&type, extra.fields});
        }
    }
}

void Carried::keep_resource_type(const Table& table) {
    resource_types_[table.type->name] = dynamic_twin(table);
}

void Carried::forget_entities(const entt::sparse_set& except) {
    std::vector<entt::entity> carriers;
    for_each_luggage(registry_, [&](entt::entity entity, const Luggage&) {
        if (!except.contains(entity)) {
            carriers.push_back(entity);
        }
    });
    for (const entt::entity entity : carriers) {
        registry_.erase<Luggage>(entity);
    }
    for (auto& [type, unknown] : unknown_fields_) {
        if (type->description->pool != nullptr) {
            unknown.versions.clear();
        }
    }
}

void Carried::forget_resources() {
    resource_types_.clear();
    std::erase_if(unknown_fields_, [](const auto& entry) { return entry.first->description->pool == nullptr; });
}

LooseRow Carried::component(entt::entity entity, std::string_view type) const {
    if (const auto* luggage = std::as_const(registry_).try_get<Luggage>(entity)) {
        for (const CarriedComponent& carried : luggage->components) {
            if (carried.type->name == type) {
                return {carried.type, carried.row};
            }
        }
    }
    return {};
}

void Carried::forget_component(entt::entity entity, std::string_view type) {
    if (auto* luggage = registry_.try_get<Luggage>(entity)) {
        std::erase_if(luggage->components, [&](const CarriedComponent& carried) { return carried.type->name == type; });
    }
}

ByteView Carried::fields(const StoredType& type, entt::entity entity) const {
    const auto unknown = unknown_fields_.find(&type);
    if (unknown == unknown_fields_.end() || entity == entt::null) {
        return unknown == unknown_fields_.end() ? ByteView{} : unknown->second.fields;
    }
    if (const auto* luggage = std::as_const(registry_).try_get<Luggage>(entity)) {
        for (const CarriedFields& carried : luggage->fields) {
            if (carried.type == &type) {
                return carried.fields;
            }
        }
    }
    return {};
}

void Carried::forget_fields(const StoredType& type, entt::entity entity) {
    if (entity == entt::null) {
        unknown_fields_.erase(&type);
    } else {
        drop_fields({.subject = &type}, registry_, entity);
    }
}

std::vector<std::string> Carried::type_names(entt::entity entity) const {
    std::vector<std::string> names;
    if (const auto* luggage = std::as_const(registry_).try_get<Luggage>(entity)) {
        for (const CarriedComponent& carried : luggage->components) {
            names.push_back(carried.type->name);
        }
    }
    return names;
}

TableTypePtr Carried::newest_type(std::string_view name) const {
    TableTypePtr newest;
    for_each_luggage(registry_, [&](entt::entity, const Luggage& luggage) {
        for (const CarriedComponent& carried : luggage.components) {
            if (carried.type->name == name && (!newest || comes_before(*newest, *carried.type))) {
                newest = carried.type;
            }
        }
    });
    return newest;
}

std::uint32_t Carried::resource_version(std::string_view name) const {
    const auto found = resource_types_.find(name);
    return found != resource_types_.end() ? found->second->version : 1;
}

bool Carried::carries_any(entt::entity entity, FunctionRef<bool(std::string_view)> wanted) const {
    const auto* luggage = std::as_const(registry_).try_get<Luggage>(entity);
    return luggage != nullptr && std::ranges::any_of(luggage->components, [&](const CarriedComponent& carried) {
               return wanted(carried.type->name);
           });
}

void Carried::write_components(Image& image, const entt::sparse_set& left_out,
                               FunctionRef<bool(std::string_view)> wanted, IdOf id_of) const {
    using Row = std::pair<const CarriedComponent*, entt::entity>;
    const auto by_type = [](const TableType* left, const TableType* right) { return comes_before(*left, *right); };
    std::map<const TableType*, std::vector<Row>, decltype(by_type)> tables{by_type};
    for_each_luggage(registry_, [&](entt::entity entity, const Luggage& luggage) {
        for (const CarriedComponent& carried : luggage.components) {
            if (!left_out.contains(entity) && wanted(carried.type->name)) {
                tables[carried.type.get()].emplace_back(&carried, entity);
            }
        }
    });
    for (auto& [type, rows] : tables) {
        std::ranges::sort(rows, {}, [](const Row& row) { return row.first->order; });
        TableBuilder builder{rows.front().first->type};
        for (const auto& [carried, entity] : rows) {
            builder.out().put_bytes(carried->row);
            builder.end_row(id_of(entity));
        }
        image.tables.push_back(builder.finish());
    }
}

void Carried::write_fields(const StoredType& type, Table& table, FunctionRef<std::size_t(entt::entity)> row_of) const {
    const auto unknown = unknown_fields_.find(&type);
    if (unknown == unknown_fields_.end()) {
        return;
    }
    if (type.description->pool == nullptr) {
        table.extras.push_back({0, unknown->second.fields});
    }
    for_each_luggage(registry_, [&](entt::entity entity, const Luggage& luggage) {
        const auto carried = std::ranges::find(luggage.fields, &type, &CarriedFields::type);
        if (const std::size_t row = carried != luggage.fields.end() ? row_of(entity) : nowhere; row != nowhere) {
            table.extras.push_back({row, carried->fields});
        }
    });
    std::ranges::sort(table.extras, {}, &Extra::row);
    if (!table.extras.empty()) {
        table.extra_versions = unknown->second.versions;
    }
}

void Carried::write_resources(Image& image) const {
    for (const auto& [name, type] : resource_types_) {
        if (image.data.contains(name)) {
            image.tables.push_back(take_resource(image, type));
        }
    }
}

std::vector<Carried::Parcel> Carried::parcels_of(entt::entity entity) const {
    std::vector<Parcel> parcels;
    const auto* luggage = std::as_const(registry_).try_get<Luggage>(entity);
    if (luggage == nullptr) {
        return parcels;
    }
    for (const CarriedComponent& carried : luggage->components) {
        TableBuilder builder{carried.type};
        builder.out().put_bytes(carried.row);
        builder.end_row(no_id);
        parcels.push_back({builder.finish()});
    }
    for (const CarriedFields& carried : luggage->fields) {
        const auto* type = static_cast<const StoredType*>(carried.type);
        Parcel& parcel = parcels.emplace_back(Parcel{TableBuilder{type->table}.finish(), type});
        parcel.table.extras.push_back({0, carried.fields});
        parcel.table.extra_versions = unknown_fields_.find(type)->second.versions;
    }
    return parcels;
}

bool Carried::is_own(const entt::sparse_set& pool) noexcept {
    return pool.info() == entt::type_id<Luggage>();
}

} // namespace keepsake::detail
