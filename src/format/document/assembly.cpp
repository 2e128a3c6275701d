#include "format/document/assembly.hpp"

#include "base/text.hpp"
#include "base/value_tools.hpp"
#include "format/document/shared_guids.hpp"
#include "layout/value_codec.hpp"
#include "snapshot/references.hpp"

#include <algorithm>
#include <set>

namespace keepsake::detail {
namespace {

/// Turns the numbers of pending references into ids: by guid where that finds an entity, else by id, unless that
/// entity has another guid.
class ReferenceResolver final : public ReferenceMapper {
public:
    ReferenceResolver(const PendingReferences& pending, const Decoded& decoded, Problems& problems)
        : ReferenceMapper{[this](Id number) { return resolve(number); }, problems}, pending_{pending},
          index_{decoded.index}, by_guid_{ids_by_guid(decoded.world)}, guids_{decoded.world, Property::guid} {}

private:
    [[nodiscard]] Id resolve(Id number) const {
        const PendingReference& reference = pending_[static_cast<std::size_t>(number)];
        if (const auto found = by_guid_.find(reference.guid); found != by_guid_.end()) {
            return found->second;
        }
        const bool is_another = reference.guid && guids_.has(reference.id);
        return index_.contains(reference.id) && !is_another ? reference.id : no_id;
    }

    [[nodiscard]] std::string name_target(Id number) const override {
        const PendingReference& reference = pending_[static_cast<std::size_t>(number)];
        return reference.id != no_id && !index_.contains(reference.id)
                   ? concat("entity ", reference.id)
                   : concat("the guid ", reference.guid.to_string());
    }

    const PendingReferences& pending_;
    const IdIndex& index_;
    std::map<Guid, Id> by_guid_;
    PropertyLookup guids_;
};

} // namespace

Assembly::Assembly(const ReadRequest& request, Decoded& result, Problems& problems)
    : request_{request}, result_{result}, problems_{problems} {
    for (std::size_t i = 0; i < property_count; ++i) {
        properties_.emplace_back(property_type(static_cast<Property>(i)));
    }
}

Id Assembly::add_entity(Id parent, std::size_t origin) {
    const Id entity{ids_.size()};
    ids_.push_back(no_id);
    id_origins_.push_back(origin);
    if (parent != no_id) {
        property(Property::parent).out().put(parent);
        property(Property::parent).end_row(entity, origin);
    }
    return entity;
}

void Assembly::set_id(Id entity, Id id, std::size_t origin) {
    ids_[static_cast<std::size_t>(entity)] = id;
    id_origins_[static_cast<std::size_t>(entity)] = origin;
}

void Assembly::set_guid(Id entity, std::string_view text, std::size_t origin) {
    const Guid guid = Guid::from_text(text);
    property(Property::guid).out().put(guid);
    property(Property::guid).end_row(entity, origin);
    if (!guid || guid.to_string() != text) {
        property(Property::guid_text).out().put_string(text);
        property(Property::guid_text).end_row(entity);
    }
}

void Assembly::claim_parent(Id entity, Id parent_id, std::size_t origin) {
    parent_claims_.push_back({entity, parent_id, origin});
}

Assembly::Pile& Assembly::pile(std::string_view type, std::optional<std::uint32_t> version) {
    for (Pile* known : first_piles_) {
        if (known->name.size() == type.size() && starts_with_key(type.data(), known->name) &&
            known->version == version) {
            return *known;
        }
    }
    if (const auto known = piles_by_key_.find({type, version}); known != piles_by_key_.end()) {
        return *known->second;
    }
    Pile& pile = piles_.emplace_back(type, version);
    piles_by_key_.emplace(std::pair{std::string_view{pile.name}, version}, &pile);
    // Most worlds have few types, and a short scan beats the tree.
    if (first_piles_.size() < 16) {
        first_piles_.push_back(&pile);
    }

    const TableTypePtr described =
        request_.catalog != nullptr ? Catalog::find(request_.catalog->components, type) : nullptr;
    pile.may_be_hierarchy = type == hierarchy_type;
    pile.wanted = !request_.wants || request_.wants(type) || type == esengine_instance_type;
    if (described && described->name == type && described->version == version.value_or(1)) {
        pile.typed.emplace(described);
    }
    return pile;
}

bool Assembly::take_hierarchy(Id entity, const Value& data, std::size_t origin) {
    if (!spells_hierarchy(data)) {
        return false;
    }
    if (const Value& parent = data["parentId"]; !parent.is_null()) {
        claim_parent(entity, Id{*parent.as<std::uint64_t>()}, origin);
    }
    for (const Value& child : *data["childIds"].get_if<Value::Array>()) {
        child_claims_.push_back({entity, Id{*child.as<std::uint64_t>()}, origin});
    }
    return true;
}

void Assembly::add_dynamic(Pile& pile, Id entity, const Value& data, std::size_t origin) {
    if ((pile.may_be_hierarchy && take_hierarchy(entity, data, origin)) || !pile.wanted) {
        return;
    }
    if (data.kind() != Value::Kind::object && !data.is_null() && !pile.typed) {
        problems_.warn(mismatch("an object of fields", data), {origin, entity, pile.name});
    }
    TableBuilder& rows = pile.dynamic_rows();
    encode_value(data, rows.out());
    rows.end_row(entity, origin);
}

void Assembly::set_registry(Role role, const Value& entries, const Place& place) {
    if (entries.kind() != Value::Kind::array) {
        problems_.fail(mismatch("an array", entries), place);
        return;
    }
    for (std::size_t i = 0; i < entries.size(); ++i) {
        const Value& entry = entries[i];
        const auto version = [&](const Value& number, Path path) {
            const Result<std::uint32_t> read = number.is_null() ? 1U : number.as<std::uint32_t>();
            if (!read) {
                problems_.fail(read.error(), {place.offset, no_id, place.subject, std::move(path)});
            }
            return read.value_or(1);
        };
        const auto* name = entry["typeName"].get_if<std::string>();
        if (name == nullptr || !is_name(*name) ||
            (entry.contains("types") && entry["types"].kind() != Value::Kind::object)) {
            problems_.fail(mismatch(R"({"typeName": ..., "version": ...})", entry),
                           {place.offset, no_id, place.subject, {i}});
            continue;
        }
        for (const auto& member : *entry.get_if<Value::Object>()) {
            constexpr std::array<std::string_view, 3> keys{"typeName", "version", "types"};
            if (std::ranges::find(keys, member.first) == keys.end()) {
                problems_.warn({ErrorCode::unknown_field, concat("unknown key ", quote(member.first), " is dropped",
                                                                 suggestion(member.first, keys, std::identity{}))},
                               {place.offset, no_id, place.subject, {i, member.first}});
            }
        }
        Listed listed{version(entry["version"], {i, "version"}), {}};
        if (const auto* nested = entry["types"].get_if<Value::Object>()) {
            for (const auto& [type, number] : *nested) {
                if (const std::uint32_t read = version(number, {i, "types", type}); read != 1 && is_name(type)) {
                    listed.nested.emplace(type, read);
                }
            }
        }
        (role == Role::resource ? resource_types_ : component_types_).emplace(*name, std::move(listed));
    }
}

void Assembly::settle_ids() {
    problems_.rename_entities([&](Id entity) { return id_of(entity); });
    const auto column = [&] {
        IdColumn ids;
        for (const Id id : ids_) {
            ids.push_back(id);
        }
        return ids;
    };
    world().entities = column();
    result_.index = IdIndex{world().entities};
    if (result_.index.repeats().empty() && !result_.index.contains(no_id)) {
        return;
    }

    for (const IdIndex::Position position : result_.index.repeats()) {
        if (const Id id = std::exchange(ids_[position], no_id); id != no_id) {
            problems_.fail({ErrorCode::duplicate, concat("duplicate id ", id)}, {id_origins_[position]});
        }
    }
    // An id that is made up must not catch a reference that was meant for an entity which is gone.
    std::set<Id> mentioned;
    for (const PendingReference& reference : references_) {
        mentioned.insert(reference.id);
    }
    for (const auto* claims : {&parent_claims_, &child_claims_}) {
        for (const Claim& claim : *claims) {
            mentioned.insert(claim.other_id);
        }
    }
    std::uint64_t next = 0;
    for (Id& id : ids_) {
        while (id == no_id) {
            if (const Id candidate{next++}; !result_.index.contains(candidate) && !mentioned.contains(candidate)) {
                id = candidate;
                world().made_up_ids.push_back(id);
            }
        }
    }
    world().entities = column();
    result_.index = IdIndex{world().entities};
}

void Assembly::add_table(Table table) {
    IdColumn ids;
    table.ids.for_each([&](std::size_t, Id entity) { ids.push_back(id_of(entity)); });
    table.ids = std::move(ids);
    world().tables.push_back(std::move(table));
}

void Assembly::settle_parents(Problems& problems) {
    const Table nested = property(Property::parent).finish();
    TableBuilder all{nested.type};
    std::vector<Id> parents(nested.size() + parent_claims_.size() + child_claims_.size() != 0 ? ids_.size() : 0, no_id);
    const auto link = [&](Id child, Id parent, std::size_t origin) {
        Id& known = parents[static_cast<std::size_t>(child)];
        if (known == no_id) {
            known = parent;
            all.out().put(id_of(parent));
            all.end_row(child, origin);
        } else if (known != parent) {
            problems.warn({ErrorCode::ambiguous, concat("both entity ", id_of(known), " and entity ", id_of(parent),
                                                        " are given as its parent; it stays under the first")},
                          {origin, id_of(child)});
        }
    };
    const auto follow = [&](const Claim& claim, bool names_parent) {
        const IdIndex::Position other = result_.index.find(claim.other_id);
        if (other == IdIndex::absent) {
            problems.warn({ErrorCode::dangling_reference, concat("its ", names_parent ? "parent" : "child", ", entity ",
                                                                 claim.other_id, ", is not in the file")},
                          {claim.origin, id_of(claim.entity)});
        } else if (names_parent) {
            link(claim.entity, Id{other}, claim.origin);
        } else {
            link(Id{other}, claim.entity, claim.origin);
        }
    };
    for (std::size_t row = 0; row < nested.size(); ++row) {
        link(nested.ids[row], ByteReader{nested.row(row)}.get<Id>(), nested.origin(row));
    }
    for (const Claim& claim : child_claims_) {
        follow(claim, false);
    }
    for (const Claim& claim : parent_claims_) {
        follow(claim, true);
    }
    if (Table table = all.finish(); table.size() != 0) {
        add_table(std::move(table));
    }
}

void Assembly::settle_components() {
    std::set<std::string_view> used{hierarchy_type};
    std::map<std::pair<std::string_view, std::uint32_t>, const NestedVersions*> nested;
    for (const auto& [name, listed] : component_types_) {
        nested.try_emplace({name, listed.version}, &listed.nested);
    }
    for (Pile& pile : piles_) {
        used.insert(pile.name);
        const auto first = component_types_.lower_bound(pile.name);
        const bool is_listed = first != component_types_.end() && first->first == pile.name;
        const std::uint32_t version = pile.version.value_or(is_listed ? first->second.version : 1);
        const auto inner = nested.find({pile.name, version});
        for (std::optional<TableBuilder>* builder : {&pile.typed, &pile.dynamic}) {
            if (Table table = *builder ? (*builder)->finish() : Table{}; table.size() != 0) {
                auto type = std::make_shared<TableType>(*table.type);
                type->version = version;
                type->nested = inner != nested.end() ? *inner->second : NestedVersions{};
                table.type = std::move(type);
                table.stored_size = std::exchange(pile.stored_size, 0);
                add_table(std::move(table));
            }
        }
    }
    // A type that is listed but not used stays listed.
    for (const auto& [name, listed] : component_types_) {
        if (used.insert(name).second) {
            add_table(TableBuilder{make_dynamic_type(Role::component, name, listed.version, listed.nested)}.finish());
        }
    }
}

void Assembly::settle_resources() {
    for (const auto& [name, listed] : resource_types_) {
        if (world().data.contains(name)) {
            world().tables.push_back(
                take_resource(world(), make_dynamic_type(Role::resource, name, listed.version, listed.nested)));
        }
    }
}

void Assembly::finish(bool complete) {
    Problems unheard{{}};
    Problems& of_links = complete ? problems_ : unheard;
    settle_ids();
    for (std::size_t i = 0; i < property_count; ++i) {
        if (static_cast<Property>(i) == Property::parent) {
            settle_parents(of_links);
        } else if (Table table = properties_[i].finish(); table.size() != 0) {
            add_table(std::move(table));
        }
    }
    if (problems_.stopped()) {
        return;
    }
    settle_components();
    separate_shared_guids(world(), references_, problems_);
    if (request_.wants && !request_.wants(esengine_instance_type)) {
        std::erase_if(world().tables, [](const Table& table) { return table.type->name == esengine_instance_type; });
    }
    settle_resources();
    if (!references_.empty()) {
        ReferenceResolver{references_, result_, of_links}.edit_all(world());
    }
}

} // namespace keepsake::detail
