#include "prefab/arriving_parts.hpp"

#include "base/guid_tools.hpp"
#include "base/text.hpp"
#include "snapshot/renumber.hpp"

namespace keepsake::detail {

namespace {

/// New rows of a property, which take the place of any that their entities have.
class PropertyEdit {
public:
    explicit PropertyEdit(Property property) : property_{property}, rows_{property_type(property)} {}

    void set_name(Id id, std::string_view name) {
        rows_.out().put_string(name);
        rows_.end_row(id);
    }
    template <class T>
    void set(Id id, const T& value) {
        rows_.out().put(value);
        rows_.end_row(id);
    }

    void write(SnapshotData& world) {
        const Table rows = rows_.finish();
        if (rows.size() == 0) {
            return;
        }
        const IdIndex is_set{rows.ids};
        TableBuilder all{rows.type};
        const Table* before = world.find(property_);
        for (std::size_t row = 0; before != nullptr && row < before->size(); ++row) {
            if (!is_set.contains(before->ids[row])) {
                all.copy_row(*before, row);
            }
        }
        for (std::size_t row = 0; row < rows.size(); ++row) {
            if (property_ != Property::name || !ByteReader{rows.row(row)}.string().empty()) {
                all.copy_row(rows, row);
            }
        }
        std::erase_if(world.tables, [&](const Table& table) { return table.type == rows.type; });
        world.tables.push_back(all.finish());
    }

private:
    Property property_;
    TableBuilder rows_;
};

class PartFollower {
public:
    PartFollower(SnapshotData& world, ArrivingInstances& arriving, const std::function<Id()>& next_id,
                 Problems& problems)
        : world_{world}, arriving_{arriving}, next_id_{next_id}, problems_{problems} {
        fresh_.avoid(world);
    }

    bool run() {
        const std::size_t saved_links = arriving_.links.size();
        find_unsaid_roots();
        add_new_parts();
        if (const Instances instances{world_, arriving_.links, arriving_.targets}; !problems_.stopped()) {
            for (std::size_t link = 0; link < instances.size(); ++link) {
                if (arriving_.of(link).follows) {
                    follow_name(instances, link);
                    follow_parent(instances, link);
                    give_guid(instances, link);
                }
            }
        }
        new_names_.write(world_);
        new_parents_.write(world_);
        new_guids_.write(world_);
        if (arriving_.links.size() == saved_links) {
            return false;
        }
        world_.handles = {};
        return true;
    }

private:
    [[nodiscard]] Id parent_of(Id id) const {
        const auto moved = moved_.find(id);
        return moved != moved_.end() ? moved->second : parents_.has(id) ? parents_.row(id).get<Id>() : no_id;
    }

    [[nodiscard]] static bool is_destroyed(const PartKind& root, const BasePart& part) {
        return root.overrides.contains(OverridePath{OverrideKind::destroyed_part, part.path}.text());
    }

    /// A level may put a part below its instance, and not say whose it is.
    void find_unsaid_roots() {
        const Instances instances{world_, arriving_.links, arriving_.targets};
        for (std::size_t link = 0; link < instances.size(); ++link) {
            const ShortLink own = ShortLink::at(arriving_.links, link);
            if (instances.has_root(link) || own.root != no_id || !arriving_.of(link).follows) {
                continue;
            }
            const PartKind& kind = instances.kind(link);
            for (Id above = parent_of(arriving_.links.ids[link]); above != no_id; above = parent_of(above)) {
                const IdIndex::Position root = instances.index().find(above);
                if (root != IdIndex::absent && instances.is_root(root) && instances.kind(root).base == kind.base) {
                    if (instances.part(root, kind.index) == no_id &&
                        !is_destroyed(instances.kind(root), kind.base_part())) {
                        ShortLink{own.kind, above}.write(&arriving_.links.owned[link * ShortLink::row_size]);
                    }
                    break;
                }
            }
        }
    }

    std::uint32_t kind_of_new_part(const PartKind& root, std::size_t index) {
        const auto [known, is_new] =
            new_kinds_.try_emplace({root.base.get(), index}, static_cast<std::uint32_t>(arriving_.kinds.size()));
        if (is_new) {
            arriving_.kinds.push_back({.saved = nullptr, .follows = true});
            arriving_.targets.push_back(std::make_shared<PartKind>(
                PartKind{root.name, root.base->parts()[index].path, {}, true, root.base, index}));
        }
        return known->second;
    }

    void add_new_parts() {
        const Instances instances{world_, arriving_.links, arriving_.targets};
        std::vector<std::pair<Id, ShortLink>> added;
        std::vector<Id> ids;
        for (std::size_t link = 0; link < instances.size(); ++link) {
            if (!instances.is_root(link) || !arriving_.of(link).follows) {
                continue;
            }
            const PartKind& root = instances.kind(link);
            const std::vector<BasePart>& parts = root.base->parts();
            ids.assign(1, arriving_.links.ids[link]);
            for (std::size_t index = 1; index < parts.size(); ++index) {
                if (ids.emplace_back(instances.part(link, index)) != no_id || ids[parts[index].parent] == no_id ||
                    is_destroyed(root, parts[index])) {
                    continue;
                }
                if (world_.entities.size() >= slot_count) {
                    return problems_.stop(
                        {ErrorCode::limit_exceeded, concat("its prefabs make more entities than the ", slot_count,
                                                           " that EnTT's handles hold (KEEPSAKE_ENTT_ID_TYPE)")});
                }
                world_.entities.push_back(ids.back() = next_id_ ? next_id_() : fresh_.next());
                added.push_back({ids.back(), {kind_of_new_part(root, index), ids.front()}});
                new_parents_.set(ids.back(), moved_[ids.back()] = ids[parts[index].parent]);
            }
        }
        Table& links = arriving_.links;
        links.owned.resize((links.size() + added.size()) * ShortLink::row_size);
        for (const auto& [id, link] : added) {
            link.write(&links.owned[links.size() * ShortLink::row_size]);
            links.ids.push_back(id);
        }
    }

    void follow_name(const Instances& instances, std::size_t link) {
        const Id id = arriving_.links.ids[link];
        const PartKind& kind = instances.kind(link);
        const std::string& today = kind.base_part().name;
        const std::string_view own = names_.row(id).string().text();
        if (own != today && kind.base->origin() != PrefabBase::Origin::guess &&
            (own.empty() ? !kind.overrides.contains(lost_name_)
                         : !instances.is_root(link) && kind.base->origin() == PrefabBase::Origin::library &&
                               own == arriving_.of(link).former_name)) {
            new_names_.set_name(id, today);
        }
    }

    /// Only a part that is where its prefab had it moves, and never to below itself.
    void follow_parent(const Instances& instances, std::size_t link) {
        const ArrivingKind& arriving = arriving_.of(link);
        const PartKind& kind = instances.kind(link);
        const std::size_t today = kind.base_part().parent;
        if (!arriving.saved || kind.base->origin() != PrefabBase::Origin::library || today == arriving.former_parent ||
            !instances.has_root(link)) {
            return;
        }
        const Id id = arriving_.links.ids[link];
        const Id present = parent_of(id);
        const IdIndex::Position above = instances.index().find(present);
        const bool is_as_it_was = arriving.former_parent != nowhere
                                      ? present != no_id && present == instances.part(link, arriving.former_parent)
                                      : above != IdIndex::absent && arriving_.of(above).is_stale;
        const Id wanted = is_as_it_was ? instances.part(link, today) : no_id;
        Id ancestor = wanted;
        while (ancestor != no_id && ancestor != id) {
            ancestor = parent_of(ancestor);
        }
        if (wanted != no_id && ancestor == no_id) {
            new_parents_.set(id, moved_[id] = wanted);
        }
    }

    /// As a spawn would. Below a root with a guid, it is the same for everyone who loads the file.
    void give_guid(const Instances& instances, std::size_t link) {
        const ArrivingKind& arriving = arriving_.of(link);
        const PartKind& kind = instances.kind(link);
        const Id id = arriving_.links.ids[link];
        const bool had_none = !arriving.saved || !arriving.saved->base || !arriving.saved->base_part().guid;
        if (!kind.base_part().guid || !had_none || guids_.has(id)) {
            return;
        }
        const Guid root =
            instances.part(link, kind.index) == id ? guids_.row(instances.part(link, 0)).get<Guid>() : Guid{};
        Guid guid =
            root ? Guid::from_text(concat(root.to_string(), "/", kind.base_part().guid.to_string())) : random_.next();
        // An entity that once was this part may still have it.
        if (!taken_guids_) {
            taken_guids_ = ids_by_guid(world_);
        }
        while (!taken_guids_->emplace(guid, id).second) {
            guid = Guid::from_text(guid.to_string() + "/again");
        }
        new_guids_.set(id, guid);
    }

    SnapshotData& world_;
    ArrivingInstances& arriving_;
    const std::function<Id()>& next_id_;
    Problems& problems_;
    const PropertyLookup names_{world_, Property::name};
    const PropertyLookup parents_{world_, Property::parent};
    const PropertyLookup guids_{world_, Property::guid};
    const std::string lost_name_ = absence_of(*property_type(Property::name));
    PropertyEdit new_names_{Property::name};
    PropertyEdit new_parents_{Property::parent};
    PropertyEdit new_guids_{Property::guid};
    std::optional<std::map<Guid, Id>> taken_guids_;
    std::map<Id, Id> moved_;
    std::map<std::pair<const PrefabBase*, std::size_t>, std::uint32_t> new_kinds_;
    FreshIds fresh_;
    GuidSource random_;
};

} // namespace

bool follow_parts(SnapshotData& world, ArrivingInstances& arriving, const std::function<Id()>& next_id,
                  Problems& problems) {
    return PartFollower{world, arriving, next_id, problems}.run();
}

std::set<Id> stale_parts(const SnapshotData& world, const ArrivingInstances& arriving,
                         FunctionRef<bool(std::size_t)> has_own_data, Problems& problems) {
    std::set<Id> stale;
    if (std::ranges::none_of(arriving.kinds, &ArrivingKind::is_stale)) {
        return stale;
    }
    arriving.links.ids.for_each([&](std::size_t link, Id id) {
        if (arriving.of(link).is_stale && !has_own_data(link)) {
            stale.insert(id);
        }
    });
    keep_ancestors_of_others(world, stale);
    arriving.links.ids.for_each([&](std::size_t link, Id id) {
        if (const ArrivingKind& kind = arriving.of(link); kind.is_stale && !stale.contains(id)) {
            problems.warn(
                {ErrorCode::not_found, concat("the prefab ", quote(kind.saved->name), " no longer has the part ",
                                              quote(kind.saved->part), ", which is kept with only what was saved")},
                {arriving.links.origin(link), id});
        }
    });
    return stale;
}

} // namespace keepsake::detail
