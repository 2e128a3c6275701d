#include "merge/parts.hpp"

#include "base/text.hpp"

#include <algorithm>

namespace keepsake::detail {
namespace {

using TypeVersions = std::set<std::tuple<PartKey, std::uint32_t, const NestedVersions&>>;

TypeVersions::value_type versions_key(const Table& table) {
    return {key_of(*table.type), table.type->version, table.type->nested};
}

TypeVersions type_versions(const Side& side) {
    TypeVersions all;
    for (const Table& table : side.world().tables) {
        all.insert(versions_key(table));
    }
    return all;
}

constexpr PartKey instance_link{Role::component, "ks.Prefab"};

/// Null if the link has none.
Value::Array* overrides_in(Value& link) {
    Value* listed = link.find("overrides");
    auto* set = listed != nullptr ? listed->get_if<Value::Set>() : nullptr;
    return set != nullptr ? &set->elements : listed != nullptr ? listed->get_if<Value::Array>() : nullptr;
}

bool lists_override(const Part* link, const Value& name) {
    Value fields = link != nullptr ? link->value() : Value{};
    const Value::Array* names = overrides_in(fields);
    return names != nullptr && std::ranges::find(*names, name) != names->end();
}

class PartMerger {
public:
    PartMerger(const Sides& sides, ValueMerger& values, Conflicts& conflicts)
        : sides_{sides}, values_{values}, conflicts_{conflicts} {}

    MergedParts run(const IdMap& parents) {
        merge_entity(no_id);
        for (const auto& [id, parent] : parents) {
            merge_entity(id);
        }
        keep_nested_versions_apart(parents);
        return std::move(merged_);
    }

private:
    void put(Id id, const PartKey& key, const Part* part) { merged_.put(id, key, part); }

    void merge_entity(Id id) {
        if (!sides_.theirs.has(id) || sides_.disputed.contains(id)) {
            return;
        }
        // A guid comes before its spelling.
        for (const PartKey& key : sides_.keys(id)) {
            const Three<const Part*> parts = sides_.find(id, key);
            if (key == key_of(Property::guid_text) && !has_both_guids(id)) {
                put(id, key, has_guid_of(sides_.ours, id) ? parts.ours : parts.theirs);
            } else if (same_part(parts.base, parts.theirs) || same_part(parts.ours, parts.theirs)) {
                put(id, key, parts.ours);
            } else if (key == key_of(Property::guid) && is_taken(id, parts.theirs)) {
                conflicts_.add(ConflictKind::duplicate_guid, conflicts_.spot(id, key), PartValues{key, parts}.fields());
                put(id, key, parts.ours);
            } else {
                merge_part(id, key, parts);
            }
        }
        keep_removals_apart(id);
    }

    /// A prefab instance removes an inherited component in its link, and edits it by having one. So the two do not
    /// meet as changes of one part.
    void keep_removals_apart(Id id) {
        const Three<const Part*> links = sides_.find(id, instance_link);
        if (same_part(links.base, links.ours) && same_part(links.base, links.theirs)) {
            return;
        }
        for (const PartKey& key : sides_.keys(id)) {
            const Three<const Part*> parts = sides_.find(id, key);
            if (key.first != Role::component || (parts.ours == nullptr) == (parts.theirs == nullptr)) {
                continue;
            }
            const bool we_lack_it = parts.ours == nullptr;
            const Value removal = concat("-", key.second);
            if (merged_.find(id, key) == nullptr || lists_override(links.base, removal) ||
                !lists_override(we_lack_it ? links.ours : links.theirs, removal)) {
                continue;
            }
            // If the base has the component, the conflict is known.
            if (parts.base == nullptr) {
                conflicts_.add(we_lack_it ? ConflictKind::deleted_by_us : ConflictKind::deleted_by_them,
                               conflicts_.spot(id, key), PartValues{key, parts}.fields());
            }
            if (we_lack_it) {
                put(id, key, nullptr);
            } else if (const Part* link = merged_.find(id, instance_link); lists_override(link, removal)) {
                Value fields = link->value();
                std::erase(*overrides_in(fields), removal);
                put(id, instance_link, merged_.keep(*link, std::move(fields)));
            }
        }
    }

    [[nodiscard]] bool has_guid_of(const Side& side, Id id) {
        const PartKey key = key_of(Property::guid);
        return same_part(merged_.find(id, key), side.find(id, key));
    }
    [[nodiscard]] bool has_both_guids(Id id) { return has_guid_of(sides_.ours, id) && has_guid_of(sides_.theirs, id); }

    [[nodiscard]] bool is_taken(Id id, const Part* guid) const {
        const Id* holder =
            guid != nullptr ? find_in(our_guids_, ByteReader{guid->table->row(guid->row)}.get<Guid>()) : nullptr;
        return holder != nullptr && *holder != id;
    }

    void merge_part(Id id, const PartKey& key, const Three<const Part*>& parts) {
        const Spot spot = conflicts_.spot(id, key);
        const PartValues values{key, parts};
        const Fields fields = values.fields();
        const auto fit = [](const Part* left, const Part* right) {
            return left == nullptr || right == nullptr || comparable(*left, *right);
        };
        if (fit(parts.base, parts.ours) && fit(parts.base, parts.theirs) && fit(parts.ours, parts.theirs)) {
            std::optional<Value> merged = values_.merge(spot, fields);
            const auto is = [&](const Value* field) { return field != nullptr ? merged == *field : !merged; };
            if (is(fields.ours) || is(fields.theirs)) {
                put(id, key, is(fields.ours) ? parts.ours : parts.theirs);
            } else {
                put(id, key, merged_.keep(*parts.ours, std::move(merged)));
            }
        } else if (fit(parts.base, parts.theirs) && left_alone(sides_, sides_.theirs, fields.base, fields.theirs)) {
            put(id, key, parts.ours);
        } else if (fit(parts.base, parts.ours) && left_alone(sides_, sides_.ours, fields.base, fields.ours)) {
            put(id, key, values_.accepts(spot, fields) ? parts.theirs : parts.ours);
        } else {
            conflicts_.add(parts.ours == nullptr     ? ConflictKind::deleted_by_us
                           : parts.theirs == nullptr ? ConflictKind::deleted_by_them
                                                     : ConflictKind::version_changed,
                           spot, fields);
            put(id, key, parts.ours);
        }
    }

    /// A document states the versions of a component's nested types once for all its rows. So where rows would come
    /// together that disagree on them, only ours can stay.
    void keep_nested_versions_apart(const IdMap& parents) {
        const TypeVersions ours = type_versions(sides_.ours);
        const TypeVersions theirs = type_versions(sides_.theirs);
        std::set<std::pair<std::string_view, std::uint32_t>> only_ours;
        for (const Table& table : sides_.ours.world().tables) {
            if (table.type->role != Role::component || theirs.contains(versions_key(table))) {
                continue;
            }
            table.ids.for_each([&](std::size_t, Id id) {
                if (const Part* part = merged_.find(id, key_of(*table.type));
                    parents.contains(id) && part != nullptr && part->table == &table) {
                    only_ours.emplace(table.type->name, table.type->version);
                }
            });
        }
        for (const Table& table : sides_.theirs.world().tables) {
            if (table.type->role != Role::component || ours.contains(versions_key(table)) ||
                !only_ours.contains({table.type->name, table.type->version})) {
                continue;
            }
            const PartKey key = key_of(*table.type);
            table.ids.for_each([&](std::size_t, Id id) {
                if (const Part* part = merged_.find(id, key); part != nullptr && part->table == &table) {
                    const Three<const Part*> parts = sides_.find(id, key);
                    conflicts_.add(ConflictKind::version_changed, conflicts_.spot(id, key),
                                   PartValues{key, parts}.fields());
                    put(id, key, parts.ours);
                }
            });
        }
    }

    const Sides& sides_;
    ValueMerger& values_;
    Conflicts& conflicts_;
    const std::map<Guid, Id> our_guids_ = ids_by_guid(sides_.ours.world());
    MergedParts merged_{sides_.ours};
};

} // namespace

const Part* MergedParts::find(Id id, const PartKey& key) const {
    const Part* const* changed = find_in(changed_, {id, key});
    return changed != nullptr ? *changed : ours_->find(id, key);
}

void MergedParts::put(Id id, const PartKey& key, const Part* part) {
    if (part == ours_->find(id, key)) {
        changed_.erase({id, key});
    } else {
        changed_[{id, key}] = part;
    }
}

const Part* MergedParts::keep(const Part& like, std::optional<Value> content) {
    auto& [part, value] = made_.emplace_back(like, std::move(content));
    part.content = value ? &*value : nullptr;
    return &part;
}

PartValues::PartValues(const PartKey& key, const Three<const Part*>& parts) {
    const PropertyKey* property = property_key(key);
    const auto value_of = [&](const Part* part) -> std::optional<Value> {
        if (part != nullptr) {
            return part->value();
        }
        return property != nullptr && !property->unset.is_null() ? std::optional{property->unset} : std::nullopt;
    };
    values_ = {value_of(parts.base), value_of(parts.ours), value_of(parts.theirs)};
}

Value versions_of(const Part& part) {
    if (part.table == nullptr) {
        return {};
    }
    const TableType& type = *part.table->type;
    Value versions = Value::Object{{type.name, type.version}};
    for (const auto& [name, version] : type.nested) {
        versions[name] = version;
    }
    return versions.size() == 1 ? type.version : std::move(versions);
}

MergedParts merge_parts(const Sides& sides, const IdMap& parents, ValueMerger& values, Conflicts& conflicts) {
    return PartMerger{sides, values, conflicts}.run(parents);
}

} // namespace keepsake::detail
