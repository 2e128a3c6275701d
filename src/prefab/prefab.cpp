#include "prefab/prefab.hpp"

#include "layout/value_codec.hpp"
#include "prefab/owned_transients.hpp"
#include "prefab/scene_prefabs.hpp"
#include "prefab/unsaved.hpp"
#include "snapshot/row_value.hpp"

namespace keepsake::detail {

void describe_prefabs(Schema& schema) {
    describe_prefab_link(schema);
}

void attach_prefabs(SceneState& state) {
    static_cast<void>(state.feature<ScenePrefabs>());
}

bool give_unsaved(SceneState& state, std::span<const Staged> written, bool is_edit) {
    std::vector<entt::entity> owners;
    std::vector<entt::entity> linked;
    for (const Staged& staged : written) {
        if (staged.type().table->name == prefab_type) {
            std::ranges::copy(give_unsaved(state, staged.entities()), std::back_inserter(owners));
            std::ranges::copy(is_edit ? staged.entities() : Handles{}, std::back_inserter(linked));
        }
    }
    return settle_transients(state, owners, is_edit ? std::optional<Handles>{linked} : std::nullopt);
}

void forget_overrides_since(SceneState& state, const Shorthand* then) {
    if (!state.schema.is_verbatim()) {
        state.feature<ScenePrefabs>().go_back_to(then);
    }
}

bool has_prefab(SceneState& state, std::string_view name) {
    return state.feature<ScenePrefabs>().find(name) != nullptr;
}

entt::entity instance_root(const entt::registry& registry, entt::entity entity) {
    const auto* link = registry.try_get<PrefabLink>(entity);
    return link != nullptr ? link->root : entt::null;
}

void read_link_key(SnapshotData& world, Problems& problems) {
    if (!world.shorthand && find_short_links(world) != nullptr) {
        SavedPrefabs{}.take(world, problems);
    }
}

std::size_t drop_short_links(SnapshotData& world) {
    const Table* links = find_short_links(world);
    if (links == nullptr) {
        return 0;
    }
    const std::size_t count = links->size();
    world.tables.erase(world.tables.begin() + (links - world.tables.data()));
    return count;
}

bool has_link_key(const SnapshotData& tick) {
    return std::ranges::any_of(tick.tables,
                               [](const Table& table) { return table.type->name == prefab_record_type; }) &&
           std::ranges::none_of(tick.tables, [](const Table& table) {
               return holds_links(table) && !table.type->same_rows(*short_link_type());
           });
}

void take_link_key(SnapshotData& tick, Problems& problems) {
    SavedPrefabs{}.take(tick, problems);
}

void write_link_key(SnapshotData& world) {
    if (const std::shared_ptr<const Shorthand> key = std::move(world.shorthand)) {
        write_prefab_record(world, *static_cast<const LinkShorthand&>(*key).kinds, true, std::nullopt);
    }
}

void hide_overrides(SnapshotData& world, std::span<const std::string> types) {
    if (world.shorthand && !types.empty()) {
        const auto key = std::make_shared<LinkShorthand>(*LinkShorthand::of(world));
        key->hidden_types.assign(types.begin(), types.end());
        world.shorthand = key;
    }
}

std::optional<Table> without_overrides(const Table& table) {
    if (!holds_links(table)) {
        return std::nullopt;
    }
    TableBuilder builder{dynamic_twin(table)};
    table.ids.for_each([&](std::size_t row, Id id) {
        Value link = row_value(table, row);
        if (std::as_const(link)["whole"] == true) {
            link.erase("overrides");
        }
        encode_value(link, builder.out());
        builder.end_row(id);
    });
    return builder.finish();
}

} // namespace keepsake::detail
