#include "net/client_changes.hpp"

#include "base/text.hpp"
#include "delta/diff.hpp"
#include "operations/apply.hpp"

namespace keepsake::detail {

namespace {

Result<void> check_subjects(const SceneState& state, const ReplicationServerOptions& options, const DeltaData& delta) {
    const Catalog& catalog = state.schema.catalog();
    std::vector<const TableType*> types;
    std::ranges::for_each(delta.rows, [&](const RowChanges& changes) { types.push_back(&changes.type()); });
    std::vector<std::pair<Section, std::string>> keys;
    std::ranges::for_each(delta.values,
                          [&](const ValueChange& change) { keys.emplace_back(change.section, change.key); });
    for (const Splice& splice : delta.splices) {
        splice.field.role ? types.push_back(splice.type.get())
                          : void(keys.emplace_back(Section::data, splice.field.name));
    }
    for (const TableType* changed : types) {
        // Only by its current name, which is the one that the game's callback looks for.
        const TableType& type = *changed;
        const TableTypePtr known = Catalog::find(catalog.of(type.role), type.name);
        const bool is_shared =
            known ? known->name == type.name : type.role == Role::component && state.unknown.has_type(type.name);
        if (type.role != Role::property && (!is_shared || contains(options.server_only, type.name))) {
            return reject(concat("the server shares no type ", quote(type.name)));
        }
    }
    for (const auto& [section, key] : keys) {
        const TableTypePtr resource = Catalog::find(catalog.resources, key);
        const bool is_shared = section == Section::data
                                   ? !is_built_in(key) && !contains(options.server_only_data, key) &&
                                         (!resource || (resource->name == key && !contains(options.server_only, key)))
                                   : section == Section::scene && key == "name";
        if (!is_shared) {
            return reject(concat("the server does not share ", name_of(section), ".", excerpt(key)));
        }
    }
    return {};
}

/// An entity that is hidden is treated as one that does not exist.
Result<void> confine(const SceneState& state, const Sender& sender, DeltaData& delta) {
    const Rights& rights = sender.rights;
    const IdIndex added{delta.added};
    const IdIndex removed{delta.removed};
    Result<void> verdict;
    const auto is_known = [&](Id id) { return added.contains(id) || sender.sees(id); };
    const auto require_seen = [&](Id id, bool is_seen) {
        if (verdict && !is_seen) {
            verdict = wrong_base(concat("there is no entity ", id));
        }
    };
    delta.added.for_each([&](std::size_t, Id id) {
        if (verdict && bits_of(id) - rights.first_id >= ids_per_client && !rights.removed.contains(id)) {
            verdict = reject(concat("the id ", id, " is not among those that this client may give"));
        }
        require_seen(id, !state.scene.find(id) || sender.sees(id));
    });
    delta.removed.for_each([&](std::size_t, Id id) { require_seen(id, sender.sees(id)); });
    delta.for_each_entity([&](Id id) {
        require_seen(id, is_known(id));
        if (const Entity entity = verdict ? state.scene.find(id) : Entity{}; entity && !entity.name().empty()) {
            delta.names.try_emplace(id, entity.name());
        }
    });
    for (Link& link : delta.links) {
        require_seen(link.after.parent, link.after.parent == no_id || is_known(link.after.parent));
        if (link.after.previous != no_id && !is_known(link.after.previous)) {
            link.after.previous = no_id;
            link.ordered = false;
        }
    }
    if (verdict) {
        null_dangling(delta, [&](Id id) { return added.contains(id) || (!removed.contains(id) && is_known(id)); });
    }
    return verdict;
}

bool is_for_owner(const SceneState& state, std::string_view component) {
    const StoredType* type = state.schema.find(Role::component, component);
    return type != nullptr && type->description->replication.to == Audience::owner;
}

/// The answer is the same whether or not the entity has the component.
Result<void> check_owner(const SceneState& state, const Sender& sender, const DeltaData& delta) {
    Result<void> verdict;
    const IdIndex added{delta.added};
    const auto check = [&](std::string_view name, Id id) {
        if (verdict && is_for_owner(state, name) && !sender.owns(id) && (!added.contains(id) || state.scene.find(id))) {
            verdict = reject(concat("only the owner of entity ", id, " may change its ", name));
        }
    };
    for (const RowChanges& changes : delta.rows) {
        changes.after.ids.for_each([&](std::size_t, Id id) { check(changes.type().name, id); });
    }
    for (const Splice& splice : delta.splices) {
        splice.field.role == Role::component ? check(splice.field.name, splice.field.id) : void();
    }
    return verdict;
}

/// Nothing that the client says about its delta is believed: what is applied is what the callback can list.
DeltaData as_listed(const Delta& changes) {
    DeltaData delta = DeltaAccess::data(changes.without_old_values());
    delta.stream = 0;
    delta.names.clear();
    std::erase_if(delta.links, [](const Link& link) { return !link.moved; });
    for (RowChanges& rows : delta.rows) {
        rows.implied = false;
    }
    for (ValueChange& change : delta.values) {
        change.implied = false;
    }
    return delta;
}

} // namespace

std::vector<Id> added_with_private_rows(const SceneState& state, const DeltaData& delta) {
    const IdIndex added{delta.added};
    std::vector<Id> ids;
    for (const RowChanges& changes : delta.rows) {
        if (is_for_owner(state, changes.type().name)) {
            changes.after.ids.for_each([&](std::size_t, Id id) { added.contains(id) ? ids.push_back(id) : void(); });
        }
    }
    return ids;
}

Result<void> apply_client_changes(SceneState& state, const ReplicationServerOptions& options, const Sender& sender,
                                  const Delta& changes, SharedFields unchanged) {
    if (!options.accept) {
        return reject("the server takes no changes");
    }
    DeltaData data = as_listed(changes);
    data.unchanged_shared = std::move(unchanged);
    Result<void> verdict = check_subjects(state, options, data);
    verdict = verdict ? confine(state, sender, data) : verdict;
    verdict = verdict ? check_owner(state, sender, data) : verdict;
    const Delta delta = DeltaAccess::make(std::move(data));
    verdict = verdict ? options.accept(sender.rights.client, delta) : verdict;
    if (!verdict) {
        return verdict;
    }
    Problems problems{{.limits = options.limits}};
    const Result<ApplyReport> applied = apply_delta(state, DeltaAccess::data(delta), Base::unknown, problems);
    if (!applied && applied.error().code == ErrorCode::duplicate) {
        // The message would name the other entity.
        return Error{ErrorCode::duplicate, "a guid or a key would come twice"};
    }
    return applied ? Result<void>{} : applied.error();
}

} // namespace keepsake::detail
