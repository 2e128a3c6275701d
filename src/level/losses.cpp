#include "level/losses.hpp"

#include "base/unwind.hpp"

#include <algorithm>

namespace keepsake::detail {

/// In a registry's context, and shared with its scene, which so outlasts the registry.
struct RegistryLevel {
    LostKeysPtr lost = LostKeys::make();
    /// How many Placed entities there should be. Below 0 if more went than were seen to come.
    std::ptrdiff_t expected = 0;
    /// That of the scene, while there is one, and what it was when the last of them came.
    const std::string* scene_name = nullptr;
    std::string built_as;
    bool is_emptied = false;
    bool is_undoing = false;
    bool is_redoing = false;
    /// Each module of a game connects listeners of its own, which no other can disconnect. So these silence them, and
    /// the entity keeps a loss from counting twice.
    bool ignores_arrivals = false;
    bool ignores_losses = false;
    entt::entity last_lost = entt::null;
    LevelPlay play;
};

namespace {

const std::shared_ptr<RegistryLevel>& level_in(entt::registry& registry) {
    using Held = std::shared_ptr<RegistryLevel>;
    const Held* held = registry.ctx().find<Held>();
    return held != nullptr ? *held : registry.ctx().emplace<Held>(std::make_shared<RegistryLevel>());
}

void count_placed(RegistryLevel& level, const entt::sparse_set& placed) {
    if (std::ssize(placed) > level.expected) {
        level.built_as = level.scene_name != nullptr ? *level.scene_name : level.built_as;
        level.expected = std::ssize(placed);
    }
}

void note_arrival(entt::registry& registry, entt::entity entity) {
    RegistryLevel& level = *level_in(registry);
    level.last_lost = entt::null;
    if (level.ignores_arrivals) {
        return;
    }
    const auto& placed = registry.storage<Placed>();
    count_placed(level, placed);
    if (std::exchange(level.is_emptied, false) && !level.is_undoing && !level.is_redoing) {
        level.play = {};
        level.play.is_rebuilt = true;
    } else if (level.play.numbers) {
        level.play.numbers->note(placed.get(entity).key);
    }
    // Also one that a client or a tracker's sender has made.
    if (const std::string& key = placed.get(entity).key;
        level.play.has_begun && !level.is_undoing && !level.is_redoing && is_copy_key(key)) {
        level.play.copies.insert(key);
    }
}

} // namespace

LevelLosses::LevelLosses(SceneState& state)
    : registry_{state.registry()}, scene_name_{state.values.name}, level_{level_in(registry_)} {
    catch_up();
}

LevelLosses::~LevelLosses() {
    level_->scene_name = level_->scene_name == &scene_name_ ? nullptr : level_->scene_name;
}

RegistryLevel& LevelLosses::catch_up() {
    if (const std::shared_ptr<RegistryLevel>& present = level_in(registry_); present != level_) {
        LostKeys::add_missing(present->lost, level_->lost->keys());
        present->expected = level_->expected + std::min<std::ptrdiff_t>(present->expected, 0);
        present->built_as = level_->built_as;
        present->play.is_rebuilt = true;
        level_->scene_name = level_->scene_name == &scene_name_ ? nullptr : level_->scene_name;
        level_ = present;
    }
    level_->scene_name = &scene_name_;
    auto& placed = pool_with_listener<Placed>(registry_);
    level_->ignores_arrivals = !watches_;
    level_->last_lost = entt::null;
    if (watches_) {
        // Each time, for the pool may be a new one too.
        placed.on_construct().connect<&note_arrival>();
    }
    count_placed(*level_, placed);
    return *level_;
}

const LostKeysPtr& LevelLosses::lost() {
    return catch_up().lost;
}

SharedRecordPtr LevelLosses::record() {
    const RegistryLevel& level = catch_up();
    return level.expected > 0 || !level.lost->is_blank() ? level.lost : nullptr;
}

std::size_t LevelLosses::unheard() {
    const RegistryLevel& level = catch_up();
    // A save of another name is not laid over the level that went.
    const bool is_another_level = !scene_name_.empty() && !level.built_as.empty() && scene_name_ != level.built_as;
    return is_another_level ? 0 : static_cast<std::size_t>(level.expected) - registry_.storage<Placed>().size();
}

LevelPlay& LevelLosses::play() {
    return catch_up().play;
}

void LevelLosses::add(const LevelKeys& keys) {
    RegistryLevel& level = catch_up();
    LostKeys::add_missing(level.lost, keys);
    level.play.numbers.reset();
}

void LevelLosses::set(LostKeysPtr keys) {
    RegistryLevel& level = catch_up();
    level.lost = std::move(keys);
    level.play.numbers.reset();
}

void LevelLosses::replace(LostKeysPtr keys, FunctionRef<void()> destroy) {
    {
        // A pool without listeners is emptied much faster.
        registry_.on_destroy<Placed>().disconnect<&Placed::on_destroy>();
        level_->ignores_losses = true;
        const AtExit listen{[this, level = level_] {
            level->ignores_losses = false;
            registry_.on_destroy<Placed>().connect<&Placed::on_destroy>();
        }};
        destroy();
    }
    set(std::move(keys));
    level_->expected = 0;
    level_->is_emptied = level_->play.is_rebuilt = false;
}

Result<ApplyReport> LevelLosses::undo(FunctionRef<Result<ApplyReport>()> apply) {
    catch_up().is_undoing = true;
    const AtExit done{[level = level_] { level->is_undoing = false; }};
    const auto take_back_the_living = [&] {
        for (const Placed& placed : registry_.storage<Placed>()) {
            LostKeys::take_back(level_->lost, placed.key);
        }
    };
    Result<ApplyReport> report = on_exception(apply, take_back_the_living);
    if (report) {
        for (const Entity entity : report->entities) {
            if (const auto* placed = entity.try_get<Placed>()) {
                LostKeys::take_back(level_->lost, placed->key);
            }
        }
        level_->play.numbers.reset();
    }
    return report;
}

Result<ApplyReport> LevelLosses::redo(FunctionRef<Result<ApplyReport>()> apply) {
    catch_up().is_redoing = true;
    const AtExit done{[level = level_] { level->is_redoing = false; }};
    return apply();
}

LevelLosses::Unwatched::Unwatched(SceneState& state) : losses_{state.feature<LevelLosses>()} {
    losses_.catch_up();
    losses_.watches_ = false;
    losses_.level_->ignores_arrivals = true;
    losses_.registry_.on_construct<Placed>().disconnect<&note_arrival>();
}

LevelLosses::Unwatched::~Unwatched() {
    losses_.watches_ = true;
    losses_.level_->ignores_arrivals = false;
    // What there is no memory for now, the next call makes up for.
    static_cast<void>(attempt([&] { losses_.catch_up(); }));
    losses_.level_->play.numbers.reset();
}

} // namespace keepsake::detail

void keepsake::Placed::on_destroy(entt::registry& registry, entt::entity entity) {
    detail::RegistryLevel& level = *detail::level_in(registry);
    if (level.ignores_losses || std::exchange(level.last_lost, entity) == entity) {
        return;
    }
    if (!level.is_undoing) {
        detail::LostKeys::add(level.lost, registry.get<Placed>(entity).key);
    }
    level.is_emptied = --level.expected == 0;
}
