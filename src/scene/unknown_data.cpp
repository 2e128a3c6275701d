#include "scene/unknown_data.hpp"

#include "layout/value_codec.hpp"
#include "scene/entt_adapter.hpp"
#include "snapshot/references.hpp"
#include "snapshot/row_value.hpp"

#include <algorithm>
#include <set>
#include <tuple>

namespace keepsake::detail {
namespace {

struct UnknownComponent {
    std::shared_ptr<const TableTypePtr> shared_type;
    /// Keeps the pool order for the program that knows the type.
    std::uint64_t order = 0;
    /// No part of the key in its set.
    mutable Bytes row;

    [[nodiscard]] const TableTypePtr& type() const noexcept { return *shared_type; }
};

struct ByTypeName {
    using is_transparent = void;
    static std::string_view name_of(std::string_view name) noexcept { return name; }
    static std::string_view name_of(const UnknownComponent& entry) noexcept { return entry.type()->name; }
    bool operator()(const auto& left, const auto& right) const noexcept { return name_of(left) < name_of(right); }
};

struct UnknownFieldsOfType {
    const void* type = nullptr;
    Bytes fields;
};

/// One pool for all types: a file may name any number of them, and each pool would cost pages of its own.
struct UnknownOfEntity {
    std::multiset<UnknownComponent, ByTypeName> components;
    std::vector<UnknownFieldsOfType> fields;
};

bool comes_before(const TableType& left, const TableType& right) {
    const auto key = [](const TableType& type) {
        return std::tie(type.name, type.version, type.nested, type.signature);
    };
    return &left != &right && key(left) < key(right);
}

void drop_fields(const RemovalWatcher& watcher, entt::registry& registry, entt::entity entity) {
    if (auto* held = registry.try_get<UnknownOfEntity>(entity)) {
        std::erase_if(held->fields, [&](const UnknownFieldsOfType& entry) { return entry.type == watcher.subject; });
    }
}

/// Without making the pool, which every registry.destroy would then have to visit.
template <class Visit>
void for_each_holder(const entt::registry& registry, Visit visit) {
    if (const auto* pool = registry.storage<UnknownOfEntity>()) {
        for (const auto& [entity, held] : pool->each()) {
            visit(entity, held);
        }
    }
}

} // namespace

bool UnknownData::ByNameAndVersion::operator()(const TableTypePtr& left, const TableTypePtr& right) const {
    return comes_before(*left, *right);
}

UnknownData::~UnknownData() {
    for (const auto& [type, unknown] : unknown_fields_) {
        if (const PoolOps* ops = type->description->pool) {
            ops->watch(type->description->assure_pool(registry_), unknown.watcher, false);
        }
    }
    if (std::as_const(registry_).storage<UnknownOfEntity>() != nullptr) {
        registry_.clear<UnknownOfEntity>();
    }
}

void UnknownData::keep_components(const Table& table, std::span<const entt::entity> handles) {
    // Unknown fields of an unknown type need not be kept apart.
    const bool as_values = !table.unknown_fields.empty();
    const TableTypePtr given = as_values ? dynamic_twin(table) : table.type;
    std::weak_ptr<const TableTypePtr>& carried = carried_[given];
    const std::shared_ptr<const TableTypePtr> type =
        carried.expired() ? std::make_shared<const TableTypePtr>(given) : carried.lock();
    carried = type;
    if (const auto counted = arrivals_.find(table.type->name); counted != arrivals_.end()) {
        counted->second += table.size();
    }
    for (std::size_t row = 0; row < table.size(); ++row) {
        if (registry_.valid(handles[row])) {
            auto& components = registry_.get_or_emplace<UnknownOfEntity>(handles[row]).components;
            components.insert(
                components.end(),
                {type, next_order_++, as_values ? encode_value(row_value(table, row)) : to_bytes(table.row(row))});
        }
    }
}

UnknownData::Tally UnknownData::tally(std::string_view name) {
    Tally now{.arrivals = arrivals_[std::string{name}]};
    for (auto [entry, end] = carried_.equal_range(name); entry != end; ++entry) {
        now.carried += static_cast<std::size_t>(entry->second.use_count());
    }
    return now;
}

void UnknownData::keep_fields(const StoredType& type, const Table& table, std::span<const entt::entity> handles) {
    if (table.unknown_fields.empty()) {
        return;
    }
    const auto [entry, is_new] = unknown_fields_.try_emplace(&type);
    TypeState& unknown = entry->second;
    unknown.versions.insert(table.unknown_versions.begin(), table.unknown_versions.end());
    const PoolOps* ops = type.description->pool;
    if (ops == nullptr) {
        unknown.fields = table.unknown_fields.front().fields;
        return;
    }
    if (is_new) {
        unknown.watcher = {drop_fields, &type};
        ops->watch(type.description->assure_pool(registry_), unknown.watcher, true);
    }
    for (const auto& [row, fields] : table.unknown_fields) {
        if (registry_.valid(handles[row])) {
            registry_.get_or_emplace<UnknownOfEntity>(handles[row]).fields.push_back({&type, fields});
        }
    }
}

void UnknownData::keep_resource_type(const Table& table) {
    resource_types_[table.type->name] = dynamic_twin(table);
}

void UnknownData::forget_entities(const entt::sparse_set& except) {
    std::vector<entt::entity> carriers;
    for_each_holder(registry_, [&](entt::entity entity, const UnknownOfEntity&) {
        if (!except.contains(entity)) {
            carriers.push_back(entity);
        }
    });
    for (const entt::entity entity : carriers) {
        registry_.erase<UnknownOfEntity>(entity);
    }
    std::erase_if(carried_, [](const auto& entry) { return entry.second.expired(); });
    for (auto& [type, unknown] : unknown_fields_) {
        if (type->description->pool != nullptr) {
            unknown.versions.clear();
        }
    }
}

void UnknownData::forget_resources() {
    resource_types_.clear();
    std::erase_if(unknown_fields_, [](const auto& entry) { return entry.first->description->pool == nullptr; });
}

void UnknownData::map_references(FunctionRef<Id(Id)> map, const entt::sparse_set* holders, bool of_resources) {
    Problems unheard{{}};
    ReferenceMapper mapper{map, unheard};
    const auto map_fields = [&](Bytes& fields) {
        if (ByteReader in{fields}; skip_value(in, SIZE_MAX).has_references) {
            Value value = decode_value(fields);
            mapper.edit(value, {});
            fields = encode_value(value);
        }
    };
    for_each_holder(registry_, [&](entt::entity entity, const UnknownOfEntity& held) {
        if (holders != nullptr && !holders->contains(entity)) {
            return;
        }
        for (const UnknownComponent& entry : held.components) {
            if ((entry.type()->layout->content & (has_references | has_values)) != 0) {
                Table table = table_of({entry.type(), entry.row}, no_id);
                mapper.edit(table);
                entry.row = to_bytes(table.row(0));
            }
        }
        for (UnknownFieldsOfType& entry : registry_.get<UnknownOfEntity>(entity).fields) {
            map_fields(entry.fields);
        }
    });
    for (auto& [type, unknown] : unknown_fields_) {
        if (of_resources) {
            map_fields(unknown.fields);
        }
    }
}

LooseRow UnknownData::component(entt::entity entity, std::string_view type) const {
    if (const auto* held = std::as_const(registry_).try_get<UnknownOfEntity>(entity)) {
        if (const auto entry = held->components.find(type); entry != held->components.end()) {
            return {entry->type(), entry->row};
        }
    }
    return {};
}

void UnknownData::forget_component(entt::entity entity, std::string_view type) {
    if (auto* held = registry_.try_get<UnknownOfEntity>(entity)) {
        const auto [first, end] = held->components.equal_range(type);
        held->components.erase(first, end);
    }
}

ByteView UnknownData::fields(const StoredType& type, entt::entity entity) const {
    const auto unknown = unknown_fields_.find(&type);
    if (unknown == unknown_fields_.end() || entity == entt::null) {
        return unknown == unknown_fields_.end() ? ByteView{} : unknown->second.fields;
    }
    if (const auto* held = std::as_const(registry_).try_get<UnknownOfEntity>(entity)) {
        for (const UnknownFieldsOfType& entry : held->fields) {
            if (entry.type == &type) {
                return entry.fields;
            }
        }
    }
    return {};
}

void UnknownData::forget_fields(const StoredType& type, entt::entity entity) {
    if (entity == entt::null) {
        unknown_fields_.erase(&type);
    } else {
        drop_fields({.subject = &type}, registry_, entity);
    }
}

std::vector<std::string> UnknownData::type_names(entt::entity entity) const {
    std::vector<std::string> names;
    if (const auto* held = std::as_const(registry_).try_get<UnknownOfEntity>(entity)) {
        for (const UnknownComponent& entry : held->components) {
            names.push_back(entry.type()->name);
        }
    }
    return names;
}

TableTypePtr UnknownData::newest_type(std::string_view name) const {
    TableTypePtr newest;
    for (auto [at, end] = carried_.equal_range(name); at != end; ++at) {
        newest = at->second.expired() ? newest : at->first;
    }
    return newest;
}

std::uint32_t UnknownData::resource_version(std::string_view name) const {
    const auto found = resource_types_.find(name);
    return found != resource_types_.end() ? found->second->version : 1;
}

bool UnknownData::carries_any(entt::entity entity, FunctionRef<bool(std::string_view)> wanted) const {
    const auto* held = std::as_const(registry_).try_get<UnknownOfEntity>(entity);
    return held != nullptr && std::ranges::any_of(held->components, [&](const UnknownComponent& entry) {
               return wanted(entry.type()->name);
           });
}

void UnknownData::write_components(SnapshotData& world, const entt::sparse_set& left_out,
                                   FunctionRef<bool(std::string_view)> wanted, IdOf id_of) const {
    using Row = std::pair<const UnknownComponent*, entt::entity>;
    const auto by_type = [](const TableType* left, const TableType* right) { return comes_before(*left, *right); };
    std::map<const TableType*, std::vector<Row>, decltype(by_type)> tables{by_type};
    for_each_holder(registry_, [&](entt::entity entity, const UnknownOfEntity& held) {
        for (const UnknownComponent& entry : held.components) {
            if (!left_out.contains(entity) && wanted(entry.type()->name)) {
                tables[entry.type().get()].emplace_back(&entry, entity);
            }
        }
    });
    for (auto& [type, rows] : tables) {
        std::ranges::sort(rows, {}, [](const Row& row) { return row.first->order; });
        TableBuilder builder{rows.front().first->type()};
        for (const auto& [entry, entity] : rows) {
            builder.out().put_bytes(entry->row);
            builder.end_row(id_of(entity));
        }
        world.tables.push_back(builder.finish());
    }
}

void UnknownData::write_fields(const StoredType& type, Table& table,
                               FunctionRef<std::size_t(entt::entity)> row_of) const {
    const auto unknown = unknown_fields_.find(&type);
    if (unknown == unknown_fields_.end()) {
        return;
    }
    if (type.description->pool == nullptr) {
        table.unknown_fields.push_back({0, unknown->second.fields});
    }
    for_each_holder(registry_, [&](entt::entity entity, const UnknownOfEntity& held) {
        const auto entry = std::ranges::find(held.fields, &type, &UnknownFieldsOfType::type);
        if (const std::size_t row = entry != held.fields.end() ? row_of(entity) : nowhere; row != nowhere) {
            table.unknown_fields.push_back({row, entry->fields});
        }
    });
    std::ranges::sort(table.unknown_fields, {}, &UnknownRowFields::row);
    if (!table.unknown_fields.empty()) {
        table.unknown_versions = unknown->second.versions;
    }
}

void UnknownData::write_resources(SnapshotData& world) const {
    for (const auto& [name, type] : resource_types_) {
        if (world.data.contains(name)) {
            world.tables.push_back(take_resource(world, type));
        }
    }
}

std::vector<UnknownData::UnknownPart> UnknownData::parts_of(entt::entity entity) const {
    std::vector<UnknownPart> parts;
    const auto* held = std::as_const(registry_).try_get<UnknownOfEntity>(entity);
    if (held == nullptr) {
        return parts;
    }
    for (const UnknownComponent& entry : held->components) {
        TableBuilder builder{entry.type()};
        builder.out().put_bytes(entry.row);
        builder.end_row(no_id);
        parts.push_back({builder.finish()});
    }
    for (const UnknownFieldsOfType& entry : held->fields) {
        const auto* type = static_cast<const StoredType*>(entry.type);
        UnknownPart& part = parts.emplace_back(UnknownPart{TableBuilder{type->table}.finish(), type});
        part.table.unknown_fields.push_back({0, entry.fields});
        part.table.unknown_versions = unknown_fields_.find(type)->second.versions;
    }
    return parts;
}

void UnknownData::watch(const RemovalWatcher& watcher, bool on) {
    if (std::as_const(registry_).storage<UnknownOfEntity>() != nullptr) {
        PoolFunctions<UnknownOfEntity>::watch(registry_.storage<UnknownOfEntity>(), watcher, on);
    }
}

bool UnknownData::is_own(const entt::sparse_set& pool) noexcept {
    return type_of(pool) == entt::type_id<UnknownOfEntity>();
}

} // namespace keepsake::detail
