#include "prefab/filling.hpp"

#include "layout/value_codec.hpp"
#include "prefab/base_record.hpp"
#include "prefab/instances.hpp"
#include "prefab/override_values.hpp"
#include "snapshot/row_value.hpp"

namespace keepsake::detail {

namespace {

class Filler {
public:
    Filler(SnapshotData& world, const Table& links, const Kinds& kinds)
        : world_{world}, links_{links}, instances_{world, links, kinds} {}

    void run() {
        for (Table& table : world_.tables) {
            if (table.type->role == Role::component && is_inheritable(*table.type)) {
                fill(table);
            }
        }
        for (std::size_t link = 0; link < instances_.size(); ++link) {
            const PartKind& kind = instances_.kind(link);
            for (const std::string& name :
                 kind.whole ? std::vector<std::string>{} : saved_components(*kind.base, kind.index)) {
                if (!present_.contains({link, name}) &&
                    !kind.overrides.contains(OverridePath{OverrideKind::removal, name}.text())) {
                    put(saved_type(*kind.base, name), base_of(link, name), link, nowhere);
                }
            }
        }
        for (auto& [key, builder] : builders_) {
            world_.tables.emplace_back(builder.finish()).edited = true;
        }
    }

private:
    [[nodiscard]] Value base_of(std::size_t link, std::string_view type) const {
        const PartKind& kind = instances_.kind(link);
        return kind.whole ? Value{} : saved_component(*kind.base, kind.index, type, [&](std::size_t part) {
            return instances_.part(link, part);
        });
    }

    void put(const TableTypePtr& type, const Value& fields, std::size_t link, std::size_t origin) {
        if (!fields.is_null()) {
            TableBuilder& builder =
                builders_.try_emplace({type->name, type->version, type->nested}, type).first->second;
            encode_value(fields, builder.out());
            builder.end_row(links_.ids[link], origin);
        }
    }

    void fill(Table& table) {
        const TableTypePtr type = dynamic_twin(table);
        std::vector<bool> is_taken(table.size());
        instances_.index().for_each_match(table.ids, [&](std::size_t row, std::size_t link) {
            present_.emplace(link, type->name);
            const Value base = base_of(link, type->name);
            if (!base.is_null() && saved_type(*instances_.kind(link).base, type->name)->version == type->version) {
                Value own = row_value(table, row);
                fill_from_base(own, base, instances_.kind(link).overrides, type->name);
                is_taken[row] = !own.is_null();
                put(type, own, link, table.origin(row));
            }
        });
        if (std::ranges::find(is_taken, true) != is_taken.end()) {
            keep_rows(table, [&](std::size_t row) { return !is_taken[row]; });
        }
    }

    SnapshotData& world_;
    const Table& links_;
    Instances instances_;
    std::set<std::pair<std::size_t, std::string>> present_;
    std::map<std::tuple<std::string, std::uint32_t, NestedVersions>, TableBuilder> builders_;
};

} // namespace

void fill_from_saved_prefabs(SnapshotData& world, const SavedPrefabs& saved) {
    // The links stay as they are, for the migration to see. What is amiss in them is reported after it.
    SnapshotData only_links;
    std::ranges::copy_if(world.tables, std::back_inserter(only_links.tables), holds_links);
    Problems unheard{{}};
    Kinds kinds = shorten_links(only_links, unheard);
    const Table* links = unheard.failed() ? nullptr : find_short_links(only_links);
    if (links == nullptr) {
        return;
    }
    const auto nothing = std::make_shared<PrefabBase>(PrefabBase::Origin::guess, std::vector<BasePart>(1));
    for (KindPtr& kind : kinds) {
        PartKind known = saved.with_base(*kind);
        known.index = known.base ? known.index : 0;
        known.base = known.base ? known.base : nothing;
        kind = std::make_shared<PartKind>(std::move(known));
    }
    Filler{world, *links, kinds}.run();
}

} // namespace keepsake::detail
