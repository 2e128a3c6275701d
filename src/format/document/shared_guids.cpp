#include "format/document/shared_guids.hpp"

#include "base/text.hpp"
#include "snapshot/row_editor.hpp"
#include "snapshot/row_value.hpp"

#include <algorithm>
#include <set>

namespace keepsake::detail {

namespace {

/// The id of the instance's root, for each entity that is part of one.
std::map<Id, std::uint64_t> instances_of(const SnapshotData& world) {
    std::map<Id, std::uint64_t> instances;
    for (const Table& table : world.tables) {
        if (table.type->role != Role::component || table.type->name != esengine_instance_type) {
            continue;
        }
        for (std::size_t row = 0; row < table.size(); ++row) {
            const Value instance = row_value(table, row);
            if (const auto root = instance["rootInstanceEntityId"].as<std::uint64_t>()) {
                instances.emplace(table.ids[row], *root);
            }
        }
    }
    return instances;
}

class GuidSeparator final : public RowEditor {
public:
    GuidSeparator(std::map<Id, std::uint64_t> instances, PendingReferences& references)
        : RowEditor{has_guids | has_references}, instances_{std::move(instances)}, references_{references} {}

    /// Returns the entities that need a new guid. One that repeats within an instance, or outside any, stays an error.
    std::set<Id> choose(const Table& guids, Problems& problems) {
        std::set<Guid> taken;
        std::set<Id> later;
        for (std::size_t row = 0; row < guids.size(); ++row) {
            const auto instance = instances_.find(guids.ids[row]);
            if (instance == instances_.end()) {
                continue;
            }
            const auto guid = ByteReader{guids.row(row)}.get<Guid>();
            const bool is_later = !taken.insert(guid).second;
            const Guid own = is_later ? Guid::from_text(concat(guid.to_string(), " in ", instance->second)) : guid;
            if (own_guids_.emplace(std::pair{instance->second, guid}, own).second && is_later) {
                later.insert(instance->first);
                problems.warn_once("shared guids",
                                   {ErrorCode::duplicate, concat("an earlier instance of its prefab has the guid ",
                                                                 guid.to_string(), " too; it gets a new one")},
                                   {guids.origin(row), instance->first});
            }
        }
        return later;
    }

    /// A reference whose id names an entity with its guid means that one, whichever instance holds it.
    void settle_exact_references(const PropertyLookup& guids) {
        for (PendingReference& reference : references_) {
            if (guids.has(reference.id) && guids.row(reference.id).get<Guid>() == reference.guid) {
                reference.guid = {};
            }
        }
    }

private:
    Guid edit_guid(const Guid& guid) override {
        const auto instance = instances_.find(place().entity);
        const auto own = instance != instances_.end() ? own_guids_.find({instance->second, guid}) : own_guids_.end();
        return own != own_guids_.end() ? own->second : guid;
    }

    Id edit_reference(Id number) override {
        Guid& guid = references_[static_cast<std::size_t>(number)].guid;
        guid = edit_guid(guid);
        return number;
    }

    std::map<Id, std::uint64_t> instances_;
    PendingReferences& references_;
    /// By instance and the guid in the file.
    std::map<std::pair<std::uint64_t, Guid>, Guid> own_guids_;
};

} // namespace

void separate_shared_guids(SnapshotData& world, PendingReferences& references, Problems& problems) {
    const Table* guids = world.find(Property::guid);
    if (guids == nullptr) {
        return;
    }
    GuidSeparator separator{instances_of(world), references};
    const std::set<Id> later = separator.choose(*guids, problems);
    if (later.empty()) {
        return;
    }
    separator.settle_exact_references({world, Property::guid});
    const Table* spellings = world.find(Property::guid_text);
    for (Table& table : world.tables) {
        if (&table == spellings) {
            keep_rows(table, [&](std::size_t row) { return !later.contains(table.ids[row]); });
        } else if (&table == guids || table.type->role == Role::component) {
            separator.edit(table);
        }
    }
}

} // namespace keepsake::detail
