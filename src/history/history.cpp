#include "base/unwind.hpp"
#include "delta/map_ids.hpp"
#include "history/remembered_ids.hpp"
#include "history/step_splices.hpp"
#include "level/level.hpp"
#include "operations/apply.hpp"
#include "prefab/prefab.hpp"
#include "scene/capture/baseline.hpp"

#include <keepsake/history.hpp>

#include <deque>
#include <unordered_map>

namespace keepsake {
namespace detail {

class HistoryState {
public:
    struct Step {
        std::string label;
        DeltaData delta;
        /// Of the world before it.
        std::shared_ptr<const Shorthand> shorthand;
        /// What the level had lost before and after it. A step may be a load, which no signal tells of.
        SharedRecordPtr lost_before;
        SharedRecordPtr lost_after;
        /// Of the world before and after it; see Eras.
        std::size_t era_before = 0;
        std::size_t era_after = 0;
        std::size_t bytes = delta.memory() + label.size();
    };

    HistoryState(SceneState& scene, HistoryOptions options)
        : max_steps_{options.max_steps}, max_bytes_{options.max_bytes}, filter_{options.entities},
          baseline_{scene,
                    {{.components = std::move(options.components),
                      .entities = options.entities ? [this](Entity entity) { return covers(entity); } : Filter{},
                      .scene_data = options.scene_data,
                      .limits = options.limits}}} {}

    Result<void> reset() {
        follow_ids();
        covered_.clear();
        Result<void> moved = rebase();
        if (moved) {
            steps.clear();
            position = bytes = 0;
            saved = 0;
        }
        return moved;
    }

    Result<void> commit(std::string_view label, bool merges) {
        if (broken_) {
            return *broken_;
        }
        if (Result<void> looked = look(); !looked) {
            return looked;
        }
        DeltaData delta = baseline_.changes({.keep_old_values = true, .sparse = true, .keeps_short_rows = true});
        secure_steps(delta);
        if (delta.empty()) {
            advance();
            // A drag may start with a frame in which nothing moves.
            is_open_ = is_open_ && merges;
            return {};
        }
        make_splices(delta, [](const Splice&) { return true; });
        // A step that ends at the mark, or that undo has come back to, is closed.
        merges = merges && is_open_ && saved != position && steps.back().label == label;
        Result<DeltaData> both = merges ? compose(steps.back().delta, delta) : Error{};
        const Step* joined = both ? &steps.back() : nullptr;
        // All that may throw comes before any step is dropped.
        steps.push_back({std::string{label}, both ? std::move(*both) : std::move(delta),
                         joined != nullptr ? joined->shorthand : baseline_.base().shorthand,
                         joined != nullptr ? joined->lost_before : baseline_.base().record, baseline_.live().record,
                         joined != nullptr ? joined->era_before : era_, eras_.present()});
        on_exception([this] { advance(); }, [this] { steps.pop_back(); });
        bytes += steps.back().bytes;

        saved = saved > position ? nowhere : saved;
        is_open_ = !steps.back().delta.empty();
        drop_steps(position - (joined != nullptr ? 1 : 0), steps.size() - (is_open_ ? 1 : 0));
        for (; steps.size() > 1 && (steps.size() > max_steps_ || bytes > max_bytes_); steps.pop_front()) {
            bytes -= steps.front().bytes;
            saved = saved == nowhere ? nowhere : saved - 1;
            ++dropped_;
        }
        position = steps.size();
        return {};
    }

    Result<ApplyReport> move(bool back) {
        if (const Result<void> committed = commit({}, false); !committed) {
            return committed.error();
        }
        if (position == (back ? 0 : steps.size())) {
            return Error{ErrorCode::not_found, back ? "there is nothing to undo" : "there is nothing to redo"};
        }
        const SceneState& state = baseline_.state();
        DeltaData taken;
        const auto take_next = [&] { return take(steps[back ? position - 1 : position], back, taken); };
        // If only a hook has thrown, the step is taken. Half a step is a change like any other.
        Result<ApplyReport> report = on_exception(take_next, [&, before = state.writes] {
            if (state.writes.has_ended_since(before)) {
                arrive(back, taken);
            }
        });
        if (report) {
            arrive(back, taken);
        }
        return report;
    }

    Result<ApplyReport> go_to(std::size_t target) {
        // Pending changes become a step, which may push out the oldest and so move all positions.
        const std::size_t dropped_before = dropped_;
        const bool was_ahead = target > position;
        if (const Result<void> committed = commit({}, false); !committed) {
            return committed.error();
        }
        const std::size_t shift = dropped_ - dropped_before;
        if (target < shift || target - shift > steps.size() || (was_ahead && position == steps.size())) {
            return Error{ErrorCode::not_found, was_ahead ? "there is no such step to redo" : "that step is forgotten"};
        }
        ApplyReport all;
        while (position != target - shift) {
            const Result<ApplyReport> step = move(position > target - shift);
            if (!step) {
                return step.error();
            }
            all.warnings.insert(all.warnings.end(), step->warnings.begin(), step->warnings.end());
            all.entities.insert(all.entities.end(), step->entities.begin(), step->entities.end());
        }
        std::erase_if(all.entities, [](Entity entity) { return !entity; });
        return all;
    }

    std::deque<Step> steps;
    std::size_t position = 0;
    std::size_t bytes = 0;
    /// The position of the mark; `nowhere` if no step leads there any more.
    std::size_t saved = 0;

private:
    using Filter = std::function<bool(Entity)>;

    void hear(const IdChange& change) {
        append_ids(new_ids_, change.new_ids);
        // Renumbering takes as long as a commit does, so it waits for the next one.
        constexpr std::size_t most_waiting = 4096;
        if (change.arriving == nullptr && new_ids_.size() < most_waiting) {
            return;
        }
        follow_ids();
        if (change.arriving == nullptr) {
            return;
        }
        const SceneState& state = baseline_.state();
        const entt::sparse_set transients = state.transients();
        const IdIndex arriving{filter_ ? *change.arriving : IdColumn{}};
        const auto* placed = state.registry().storage<Placed>();
        std::vector<Id> survivors;
        for (const entt::entity handle : filter_ ? state.alive() : handles_in(transients)) {
            if (const Id id = id_after(change.new_ids, state.ids.id_of(handle));
                transients.contains(handle) || arriving.contains(id) ||
                (placed != nullptr && placed->contains(handle))) {
                survivors.push_back(id);
            }
        }
        eras_.begin(survivors);
    }

    void follow_ids() {
        if (new_ids_.empty()) {
            return;
        }
        const IdMap new_ids = std::exchange(new_ids_, {});
        const auto follow = [&] {
            renumber_all(new_ids);
            renumber(baseline_.base(), new_ids);
            eras_.renumber(new_ids);
            for (const auto& [id, is_covered] : std::exchange(covered_, {})) {
                covered_.emplace(id_after(new_ids, id), is_covered);
            }
        };
        on_exception(follow, [this] {
            baseline_.clear();
            break_off();
        });
        is_renumbered_ = true;
    }

    [[nodiscard]] bool has_splices() const {
        return std::ranges::any_of(steps, [](const Step& step) { return !step.delta.splices.empty(); });
    }

    /// For work that may make splices whole.
    void change_steps(FunctionRef<void(const StepsAround&)> work) {
        StepsAround around;
        std::vector<std::size_t> spliced;
        for (std::size_t i = 0; i < steps.size(); ++i) {
            (i < position ? around.done : around.undone).push_back(&steps[i].delta);
            spliced.push_back(steps[i].delta.splices.size());
        }
        std::ranges::reverse(around.done);
        work(around);
        for (std::size_t i = 0; i < steps.size(); ++i) {
            if (Step& step = steps[i]; step.delta.splices.size() != spliced[i]) {
                const std::size_t now = step.delta.memory() + step.label.size();
                bytes = bytes + now - std::exchange(step.bytes, now);
            }
        }
    }

    void secure_steps(const DeltaData& taken) {
        if (has_splices()) {
            change_steps(
                [&](const StepsAround& around) { secure_splices(around, baseline_.base(), taken, baseline_.live()); });
        }
    }

    void renumber_all(const IdMap& new_ids) {
        change_steps([&](const StepsAround& around) { renumber_steps(around, baseline_.base(), new_ids); });
    }

    /// An entity whose id has gone to one outside the history comes back under another.
    void avoid_living_ids(const IdColumn& coming, const IdColumn& going) {
        SceneState& state = baseline_.state();
        const entt::sparse_set transients = coming.empty() ? entt::sparse_set{} : state.transients();
        const IdIndex goes{going};
        IdMap new_ids;
        coming.for_each([&](std::size_t, Id id) {
            if (const Entity holder = state.scene.find(id);
                holder && !transients.contains(holder.handle()) && !goes.contains(id)) {
                new_ids.emplace(id, state.feature<IdWatchers>().dead_id(state.ids));
            }
        });
        if (!new_ids.empty()) {
            on_exception([&] { renumber_all(new_ids); }, [this] { break_off(); });
        }
    }

    /// `taken` gets the step as it is meant to be written, if any step has splices.
    Result<ApplyReport> take(const Step& step, bool back, DeltaData& taken) {
        SceneState& state = baseline_.state();
        Problems problems{{.limits = baseline_.options().limits}};
        avoid_living_ids(back ? step.delta.removed : step.delta.added, back ? step.delta.added : step.delta.removed);
        DeltaData delta = back ? invert(step.delta) : step.delta;
        if (has_splices()) {
            SnapshotFields base{baseline_.base()};
            if (Result<void> resolved =
                    resolve_all_splices(delta, [&](const Splice& splice) { return base.find(splice); });
                !resolved) {
                return resolved.error();
            }
            taken = delta;
        }
        if (const std::size_t era = back ? step.era_before : step.era_after; era != eras_.present()) {
            eras_.bury_references(delta, era, baseline_.base().entities, state);
        }
        const auto apply = [&] { return apply_delta(state, delta, Base::own, problems); };
        auto& losses = state.feature<LevelLosses>();
        return back ? losses.undo(apply) : losses.redo(apply);
    }

    /// Once the step before or after the position is written.
    void arrive(bool back, const DeltaData& taken) {
        const Step& step = steps[back ? --position : position++];
        const auto settle = [&] {
            // What was lost outside a filter stays lost.
            if (!filter_) {
                baseline_.state().feature<LevelLosses>().set(LostKeys::from(back ? step.lost_before : step.lost_after));
            }
            if (back) {
                forget_overrides_since(baseline_.state(), step.shorthand.get());
            }
            (back ? step.delta.removed : step.delta.added).for_each([&](std::size_t, Id id) { covered_[id] = true; });
            // What listeners and hooks did along the way belongs to the step, and is no new one.
            static_cast<void>(rebase(&taken));
        };
        on_exception(settle, [this] { break_off(); });
    }

    void break_off() {
        // The first takes no memory.
        broken_.emplace();
        broken_ = Error{ErrorCode::wrong_base, "an exception has left the history behind its scene; call reset()"};
    }

    /// An entity keeps its first answer. One that crossed the filter would count as made or destroyed, and an undo
    /// would destroy or double it.
    bool covers(Entity entity) {
        const auto known = covered_before_.find(entity.id());
        return covered_[entity.id()] = known != covered_before_.end() ? known->second : filter_(entity);
    }

    Result<void> look() {
        follow_ids();
        covered_before_ = std::exchange(covered_, {});
        Result<void> looked = on_exception([this] { return baseline_.look(); },
                                           [this] {
                                               covered_before_.merge(covered_);
                                               std::swap(covered_, covered_before_);
                                           });
        if (!looked) {
            covered_.merge(covered_before_);
        } else if (std::exchange(is_renumbered_, false)) {
            on_exception([this] { adopt_key_order(baseline_.base(), baseline_.comparison()); },
                         [this] {
                             baseline_.clear();
                             break_off();
                         });
        }
        covered_before_.clear();
        return looked;
    }

    /// Without a step that was taken, the steps are about to be forgotten.
    Result<void> rebase(const DeltaData* taken = nullptr) {
        Result<void> looked = look();
        broken_ = looked ? std::nullopt : std::optional{looked.error()};
        if (looked && taken != nullptr) {
            secure_steps(*taken);
        }
        if (looked) {
            advance();
        }
        is_open_ = false;
        return looked;
    }

    void advance() {
        baseline_.advance();
        era_ = eras_.present();
    }

    void drop_steps(std::size_t first, std::size_t end) {
        for (std::size_t step = first; step < end; ++step) {
            bytes -= steps[step].bytes;
        }
        steps.erase(steps.begin() + static_cast<std::ptrdiff_t>(first),
                    steps.begin() + static_cast<std::ptrdiff_t>(end));
    }

    std::size_t max_steps_;
    std::size_t max_bytes_;
    /// How many steps the caps have pushed out.
    std::size_t dropped_ = 0;
    Filter filter_;
    std::unordered_map<Id, bool> covered_;
    std::unordered_map<Id, bool> covered_before_;
    Baseline baseline_;
    /// Whether the last step may still grow.
    bool is_open_ = false;
    /// Set while the baseline is not the scene after the last step, because a capture failed.
    std::optional<Error> broken_;

    /// The changes of ids that the steps and the baseline have yet to follow.
    IdMap new_ids_;
    /// Whether the baseline has followed any since it was last compared.
    bool is_renumbered_ = false;
    Eras eras_;
    /// Of the baseline.
    std::size_t era_ = 0;
    IdWatchers::Watcher watcher_ = baseline_.state().feature<IdWatchers>().add(
        [this](const IdChange& change) { on_exception([&] { hear(change); }, [this] { break_off(); }); });
};

} // namespace detail

History::History(Scene& scene, HistoryOptions options)
    : state_{std::make_unique<detail::HistoryState>(detail::SceneState::of(scene), std::move(options))} {
    static_cast<void>(reset());
}

History::History(History&& other) noexcept = default;
History& History::operator=(History&& other) noexcept = default;
History::~History() = default;

Result<void> History::commit(std::string_view label, const StepOptions& options) {
    return state_->commit(label, options.merge);
}

Result<ApplyReport> History::undo() {
    return state_->move(true);
}

Result<ApplyReport> History::redo() {
    return state_->move(false);
}

Result<ApplyReport> History::go_to(std::size_t position) {
    return state_->go_to(position);
}

std::size_t History::size() const noexcept {
    return state_->steps.size();
}

std::size_t History::position() const noexcept {
    return state_->position;
}

std::string_view History::label(std::size_t step) const noexcept {
    return step < size() ? std::string_view{state_->steps[step].label} : std::string_view{};
}

std::size_t History::bytes() const noexcept {
    return state_->bytes;
}

void History::mark_saved() noexcept {
    state_->saved = position();
}

bool History::is_saved() const noexcept {
    return state_->saved == position();
}

std::optional<std::size_t> History::saved_position() const noexcept {
    return state_->saved != detail::nowhere ? std::optional{state_->saved} : std::nullopt;
}

Result<void> History::reset() {
    return state_->reset();
}

} // namespace keepsake
