#include "net/interest/sent_types.hpp"

#include "prefab/placed_parts.hpp"

namespace keepsake::detail {

SentTypes::SentTypes(const CompiledSchema& schema) : schema_{schema} {
    for (const WireType& type : agreed_types()) {
        by_name_[{Role::property, type.table->name}].push_back(size());
        types_.push_back({.wire = type, .is_urgent = true});
    }
}

TypeIndex SentTypes::index_of(const Table& table, bool with_unknown_fields) {
    const TableType& type = *table.type;
    const std::optional<NestedVersions> unknown =
        with_unknown_fields ? std::optional{table.unknown_versions} : std::nullopt;
    std::vector<TypeIndex>& namesakes = by_name_[{type.role, type.name}];
    for (const TypeIndex index : namesakes) {
        const WireType& known = types_[index].wire;
        if (type.role == Role::property || (known.table->same_rows(type) && known.unknown == unknown)) {
            return index;
        }
    }
    // Data that is carried under a former name or at a later version is as private as today's.
    const TableTypePtr today = Catalog::find(schema_.catalog().of(type.role), type.name);
    const StoredType* described = today ? schema_.find(type.role, today->name) : nullptr;
    const ReplicateOptions rules = described != nullptr ? described->description->replication : ReplicateOptions{};
    const bool is_urgent = is_built_in(type.name) || (type.layout->content & has_shared) != 0;
    types_.push_back({WireType{table.type, unknown}, rules.to == Audience::owner, is_urgent ? 1 : rules.every,
                      is_urgent, is_link_type(type), namesakes});
    for (const TypeIndex index : namesakes) {
        types_[index].namesakes.push_back(size() - 1);
    }
    return namesakes.emplace_back(size() - 1);
}

std::vector<TypeIndex> SentTypes::named_like(const TableType& type) const {
    const auto found = by_name_.find({type.role, type.name});
    return found != by_name_.end() ? found->second : std::vector<TypeIndex>{};
}

std::vector<std::string> private_types(const CompiledSchema& schema) {
    std::vector<std::string> names;
    for (const StoredType& type : schema.types()) {
        if (type.description->replication.to == Audience::owner) {
            names.push_back(type.table->name);
        }
    }
    return names;
}

} // namespace keepsake::detail
