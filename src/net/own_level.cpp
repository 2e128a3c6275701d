#include "net/own_level.hpp"

#include "operations/apply.hpp"
#include "operations/delta_streams.hpp"
#include "operations/level_entities.hpp"
#include "prefab/placed_parts.hpp"
#include "prefab/prefab.hpp"
#include "scene/commit/id_changes.hpp"

#include <algorithm>
#include <charconv>

namespace keepsake::detail {

void OwnLevel::restart(bool hears_of_losses, bool is_another_server) {
    hears_of_losses_ = hears_of_losses;
    is_another_server_ = is_another_server_ || is_another_server;
    gone_.clear();
}

Result<std::set<LevelName>> OwnLevel::hear(const Value& header) {
    const Error malformed{ErrorCode::malformed, "the list of what the level has lost is not valid"};
    const auto* entries = header["gone"].get_if<Value::Array>();
    if (entries == nullptr || !hears_of_losses_) {
        return malformed;
    }
    std::set<LevelName> names;
    for (const Value& entry : *entries) {
        const std::string text = entry["name"].as<std::string>().value_or("");
        LevelName name = 0;
        if (const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), name, 16);
            error != std::errc{} || end != text.data() + text.size()) {
            return malformed;
        }
        std::vector<Id>& alive = gone_[*names.insert(name).first] = {};
        for (std::size_t i = 0; i < entry["alive"].size(); ++i) {
            const Result<std::uint64_t> id = entry["alive"][i].as<std::uint64_t>();
            if (!id) {
                return malformed;
            }
            alive.push_back(Id{*id});
        }
        std::ranges::sort(alive);
    }
    return names;
}

LevelName OwnLevel::name_of(entt::entity entity) const {
    return level_name(state_.registry(), entity).value_or(built_.at(entity).name);
}

std::vector<LevelEntity> OwnLevel::unseen() const {
    std::vector<LevelEntity> own = level_entities(state_);
    std::erase_if(own, [&](const LevelEntity& entity) { return is_replicated(entity.handle); });
    for (const auto& [handle, built] : built_) {
        if (is_away(handle) && !part_path(state_.registry(), handle).empty() &&
            !level_name(state_.registry(), handle)) {
            own.push_back({built.name, handle});
        }
    }
    return own;
}

void OwnLevel::destroy_gone(const std::set<LevelName>& names) {
    entt::registry& registry = state_.registry();
    if (names.empty() || registry.storage<Replicated>().size() == state_.alive().size()) {
        return;
    }
    std::map<LevelName, std::vector<Id>> own;
    for (const auto& [name, handle] : unseen()) {
        if (names.contains(name)) {
            own[name].push_back(state_.ids.id_of(handle));
        }
    }
    entt::sparse_set doomed;
    for (auto& [name, ids] : own) {
        // As many stay as the server hides, and first those whose ids agree.
        const std::vector<Id>& alive = gone_[name];
        const auto hidden =
            std::ranges::count_if(alive, [&](Id id) { return !is_replicated(state_.ids.handle_of(id)); });
        std::ranges::sort(ids, {}, [&](Id id) {
            return std::tuple{!std::ranges::binary_search(alive, id), is_away(state_.ids.handle_of(id)), id};
        });
        for (auto i = static_cast<std::size_t>(hidden); i < ids.size(); ++i) {
            doomed.push(state_.ids.handle_of(ids[i]));
        }
    }
    for (const entt::entity part : doomed.empty() ? Handles{} : instance_entities(registry)) {
        const auto built = built_.find(part);
        const entt::entity root = built != built_.end() ? built->second.root : instance_root(registry, part);
        if (!doomed.contains(root) || doomed.contains(part) || registry.all_of<Placed>(part)) {
            continue;
        }
        // One that has outlived its root on the server is no longer the level's.
        is_replicated(part) ? void(built_.erase(part)) : void(doomed.push(part));
    }
    destroy(handles_in(doomed));
}

void OwnLevel::destroy(Handles entities) {
    // As a delta, so that a listener that cascades takes none of the server's entities along.
    DeltaData delta;
    const entt::sparse_set transients = entities.empty() ? entt::sparse_set{} : state_.transients();
    for (const entt::entity entity : entities) {
        built_.erase(entity);
        if (state_.registry().valid(entity) && !transients.contains(entity)) {
            delta.removed.push_back(state_.ids.id_of(entity));
        }
    }
    if (Problems unheard{{}}; !delta.removed.empty()) {
        static_cast<void>(apply_delta(state_, delta, Base::in_step, unheard));
    }
}

bool OwnLevel::is_away(entt::entity entity) const {
    const auto found = built_.find(entity);
    return found != built_.end() && found->second.is_away && state_.registry().valid(entity);
}

void OwnLevel::adopt(std::span<const Twin> twins) {
    for (const Twin& twin : twins) {
        if (const std::optional<LevelName> name = level_name(state_.registry(), twin.own)) {
            built_[twin.own].name = *name;
            built_[twin.own].root = instance_root(state_.registry(), twin.own);
        }
    }
    take_back(twins);
}

void OwnLevel::take_back(std::span<const Twin> released) {
    std::vector<Alias> pairs;
    IdColumn ids;
    for (const auto& [id, own] : released) {
        if (state_.registry().valid(own)) {
            pairs.push_back({id, bits_of(own)});
            ids.push_back(id);
        }
    }
    change_ids(state_, pairs);
    state_.feature<DeltaStreams>().add_arrived(ids);
    for (const auto& [id, own] : released) {
        if (state_.registry().valid(own)) {
            state_.registry().emplace_or_replace<Replicated>(own);
        }
        if (const auto found = built_.find(own); found != built_.end()) {
            found->second.is_away = false;
        }
    }
}

void OwnLevel::release(std::span<const Twin> twins) {
    for (const Twin& twin : twins) {
        state_.registry().storage<Replicated>().remove(twin.own);
        if (const auto found = built_.find(twin.own); found != built_.end()) {
            found->second.is_away = true;
        }
    }
}

std::vector<Twin> OwnLevel::spare_hidden(DeltaData& delta) const {
    std::vector<Twin> spared;
    if (!hears_of_losses_ || built_.empty() || delta.removed.empty()) {
        return spared;
    }
    const IdIndex added{delta.added};
    std::exchange(delta.removed, {}).for_each([&](std::size_t, Id id) {
        const auto built = built_.find(state_.ids.handle_of(id));
        const auto gone = built != built_.end() ? gone_.find(name_of(built->first)) : gone_.end();
        if (built != built_.end() && !added.contains(id) &&
            (gone == gone_.end() || std::ranges::binary_search(gone->second, id))) {
            spared.push_back({id, built->first});
        } else {
            delta.removed.push_back(id);
        }
    });
    return spared;
}

std::vector<Twin> OwnLevel::release_changed(const SnapshotData& world) {
    std::set<LevelName> waiting;
    std::ranges::for_each(unseen(), [&](const LevelEntity& entity) { waiting.insert(entity.name); });
    std::vector<Twin> released;
    if (built_.empty() && waiting.empty()) {
        return released;
    }
    const LevelNames level{world};
    const IdIndex named{level.ids};
    IdColumn parts;
    for_each_part(world, [&](Id part, Id root, std::string_view) { parts.push_back(root == no_id ? part : no_id); });
    const IdIndex parts_of_hidden{parts};
    for (const auto& [handle, built] : built_) {
        const Id id = state_.ids.id_of(handle);
        const bool is_same = named.contains(id)
                                 ? level.names[named.find(id)] == Id{name_of(handle)}
                                 : parts_of_hidden.contains(id) && !part_path(state_.registry(), handle).empty();
        if (!is_same && is_replicated(handle)) {
            released.push_back({id, handle});
            waiting.insert(name_of(handle));
        }
    }
    level.ids.for_each([&](std::size_t row, Id id) {
        const entt::entity holder = state_.ids.handle_of(id);
        const LevelName name = bits_of(level.names[row]);
        if (is_replicated(holder) && !built_.contains(holder) && waiting.contains(name) &&
            level_name(state_.registry(), holder) != name) {
            released.push_back({id, holder});
        }
    });
    release(released);
    return released;
}

void OwnLevel::settle(std::span<const Twin> released) {
    entt::registry& registry = state_.registry();
    const bool keeps_hidden = !std::exchange(is_another_server_, false) && hears_of_losses_;
    std::vector<entt::entity> doomed;
    for (const Twin& twin : released) {
        if (!is_replicated(twin.own) && !(keeps_hidden && built_.contains(twin.own))) {
            doomed.push_back(twin.own);
        }
    }
    destroy(doomed);
    std::set<LevelName> names;
    std::ranges::for_each(gone_, [&](const auto& entry) { names.insert(names.end(), entry.first); });
    destroy_gone(names);
    std::erase_if(built_, [&](const auto& entry) { return !registry.valid(entry.first); });
}

} // namespace keepsake::detail
