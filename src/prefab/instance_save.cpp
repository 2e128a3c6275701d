#include "prefab/instance_save.hpp"

#include "prefab/found_overrides.hpp"
#include "prefab/override_finder.hpp"
#include "prefab/prefab_record.hpp"
#include "prefab/scene_prefabs.hpp"

namespace keepsake::detail {

std::pair<std::vector<std::uint32_t>, Kinds> find_overrides(const SnapshotData& world, const IdColumn& ids,
                                                            Instances& instances, const Kinds& scene_kinds,
                                                            const OverrideSearch& search) {
    FoundOverrides& found = search.found;
    std::unique_lock lock{found.mutex};
    found.forget_after(search.forgets_after);
    if (search.has_all_instances) {
        found.forget_others(instances.ids());
    }
    Kinds kinds = scene_kinds;
    kinds.insert(kinds.end(), found.kinds().begin(), found.kinds().end());
    OverrideEditor editor{std::move(kinds)};
    const std::vector<OverrideEditor::State> first_states = found.recall(ids, instances, scene_kinds.size());
    OverrideFinder finder{instances, editor, first_states};
    finder.find_in_rows(world, search.components);
    if (search.save != 0) {
        found.remember(search.save, ids, instances, editor, first_states, finder.states());
    }
    lock.unlock();
    // Not remembered: a filter or a hook may have left the part out of this save only.
    finder.find_destroyed_parts();

    KindTable saved;
    std::vector<std::uint32_t> numbers = editor.number_all(finder.states(), [&](PartKind kind) {
        kind.whole = false;
        kind.is_complete =
            search.save != 0 && search.components.empty() && kind.base->origin() == PrefabBase::Origin::library;
        return saved.add(std::move(kind));
    });
    return {std::move(numbers), saved.kinds()};
}

bool InstanceSave::has_instances(const SceneState& state) {
    const auto* links = state.registry().storage<PrefabLink>();
    return links != nullptr && !links->empty();
}

bool InstanceSave::take_links(SnapshotData& world) {
    Table* links = world.shorthand ? find_short_links(world) : nullptr;
    if (links == nullptr) {
        return false;
    }
    links_ = std::move(*links);
    world.tables.erase(world.tables.begin() + (links - world.tables.data()));
    return true;
}

bool InstanceSave::take_links(SceneState& state, SnapshotData& world) {
    *this = {};
    found_ = take_links(world) ? state.feature<ScenePrefabs>().found() : nullptr;
    return found_ != nullptr;
}

void InstanceSave::begin_parts(SceneState& state, const SnapshotData& world) {
    *this = {};
    if (const auto links = std::ranges::find_if(world.tables, holds_links);
        world.shorthand && links != world.tables.end()) {
        found_ = state.feature<ScenePrefabs>().found();
        std::tie(number_, forgets_after_) = state.feature<ScenePrefabs>().begin_save();
        // It can wait for a time when no worker has them.
        if (const std::unique_lock lock{found_->mutex, std::try_to_lock}; lock) {
            found_->forget_others(links->ids);
        }
    }
}

InstanceSave InstanceSave::begin_part(SnapshotData& part) const {
    InstanceSave save = *this;
    save.take_links(part);
    return save;
}

void InstanceSave::begin(SceneState& state, const SaveOptions& options, SnapshotData& world) {
    if (take_links(state, world)) {
        std::tie(number_, forgets_after_) = state.feature<ScenePrefabs>().begin_save();
        components_ = options.components;
        has_all_entities_ = !options.entities && components_.empty();
    }
}

void InstanceSave::begin_look(SceneState& state, SnapshotData& world) {
    if (take_links(state, world)) {
        forgets_after_ = state.feature<ScenePrefabs>().last_save_that_holds();
    }
}

void InstanceSave::finish(SnapshotData& world, Format format, const Limits& limits) {
    if (!links_) {
        return;
    }
    Table& links = *links_;
    // Once, for the search and the writer both.
    links.ids.resolve();
    if (world.entities.aliases() && world.entities.aliases()->is_sparse()) {
        world.entities.resolve();
    }
    for (Table& table : world.tables) {
        if (table.ids.aliases() && table.ids.aliases()->is_sparse()) {
            table.ids.resolve();
        }
    }
    const std::shared_ptr<const Kinds> scene_kinds = LinkShorthand::of(world)->kinds;
    Instances instances{world, links, *scene_kinds};

    const auto [numbers, saved] = find_overrides(world, links.ids, instances, *scene_kinds,
                                                 {*found_, number_, forgets_after_, components_, has_all_entities_});
    std::byte* row = links.owned.data();
    for (std::size_t link = 0; link < numbers.size(); ++link, row += ShortLink::row_size) {
        const bool is_below_a_root = instances.has_root(link) && !instances.is_root(link);
        ShortLink{numbers[link], is_below_a_root ? ShortLink::read(row).root : no_id}.write(row);
    }
    world.tables.push_back(*std::exchange(links_, std::nullopt));
    world.shorthand = nullptr;
    // The record's own list of kinds takes this many levels.
    constexpr std::size_t levels_of_kinds = 4;
    if (format == Format::packed && limits.max_nesting >= levels_of_kinds) {
        write_prefab_record(world, saved, true, limits);
    } else {
        spell_out_save(world, saved, limits);
    }
}

} // namespace keepsake::detail
