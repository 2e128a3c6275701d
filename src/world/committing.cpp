// The half of WorldState that hands the world to the worker.

#include "base/only_owner.hpp"
#include "base/unwind.hpp"
#include "operations/save.hpp"
#include "operations/save_hooks.hpp"
#include "scene/commit/scene_writer.hpp"
#include "world/redirect.hpp"
#include "world/world_state.hpp"

namespace keepsake::detail {
namespace {

bool is_unchanged(const SnapshotData& before, const SnapshotData& after, const Comparison& comparison) {
    return comparison.entities.empty() &&
           std::ranges::all_of(comparison.pairs,
                               [](const TablePair& pair) { return pair.aligned && pair.positions.empty(); }) &&
           before.name == after.name && before.data == after.data && before.metadata == after.metadata &&
           before.unknown_keys == after.unknown_keys;
}

} // namespace

Result<void> WorldState::look(std::vector<Warning>& warnings) {
    Problems problems{{.limits = options_.limits}};
    left_out_ = state_.transients();
    const auto request = [this] {
        return CaptureRequest{.left_out = left_out_,
                              .scene_data = options_.scene_data,
                              .exact = false,
                              .may_borrow = state_.shared.empty() && trial_.empty(),
                              .to_compare = true};
    };
    capture_for_saving(state_, {}, left_out_, request, live_, problems);
    Problems::Messages messages = word_problems(problems, live_);
    warnings = std::move(messages.warnings);
    return problems.failed() ? messages.errors.front() : Result<void>{};
}

Result<void> WorldState::try_changes(const Comparison& comparison) const {
    Problems problems{{.strict = true, .limits = options_.limits}};
    for (const TablePair& pair : trial_.empty() ? std::span<const TablePair>{} : comparison.pairs) {
        for (const Table* table : pair.after) {
            if (trial_.covers(*table) && !problems.failed() && (!pair.aligned || !pair.positions.empty())) {
                static_cast<void>(trial_.passes(
                    *table, [this](Id id) { return state_.ids.handle_of(id); }, state_.shared.scenes, problems));
            }
        }
    }
    return problems.failed() ? word_problems(problems, live_).errors.front() : Result<void>{};
}

Result<std::uint64_t> WorldState::commit(std::span<const std::string> closing) {
    std::vector<Warning> warnings;
    Result<void> status = check_scene();
    if (status = status ? look(warnings) : status; !status) {
        return status.error();
    }
    Comparison comparison = compare_snapshots(*base_, live_, true, state_.executor);
    if (closing.empty() && !has_new_regions_ && never_written_.empty() && is_unchanged(*base_, live_, comparison) &&
        worker_.skip_to(commits_ + 1)) {
        return ++commits_;
    }

    const std::optional<Error> fatal = worker_.failure();
    if (status = fatal && fatal->code == ErrorCode::conflict ? *fatal : try_changes(comparison); !status) {
        return status.error();
    }

    const AtExit note{[this] { note_exception(); }};
    Job job = worker_.take_job();
    std::ranges::copy(std::exchange(never_written_, {}), std::back_inserter(job.never_written));
    job.commit = commits_ + 1;
    job.warnings = std::move(warnings);
    std::ranges::move(std::exchange(received_, {}), std::back_inserter(job.received));
    status = on_exception([&] { return fill(job, comparison, closing); },
                          [&] {
                              job.frame.reset();
                              worker_.hand_back(
                                  std::move(job),
                                  Error{ErrorCode::not_saved, "an exception has interrupted a commit; commit again"});
                          });
    const std::optional<Error> earlier = worker_.failure();
    worker_.hand_back(std::move(job), status ? std::nullopt : std::optional{status.error()});
    if (!status) {
        return status.error();
    }
    has_new_regions_ = false;
    ++commits_;
    return earlier && closing.empty() ? Result<std::uint64_t>{*earlier} : commits_;
}

Result<void> WorldState::fill(Job& job, const Comparison& comparison, std::span<const std::string> closing) {
    if (Result<void> placed =
            Placement{state_, directory_, options_.region_of, left_out_, Placement::Level::without_clones}
                .place_changed(live_, comparison);
        !placed) {
        return placed;
    }
    if (is_only_owner(base_)) {
        catch_up(*base_, live_, comparison);
    } else {
        live_.entities.own();
        std::ranges::for_each(live_.tables, &Table::own);
        base_ = std::make_shared<SnapshotData>(std::exchange(live_, {}));
    }
    WorldFrame frame{.world = base_, .ids = state_.ids, .types = types_, .limits = options_.limits};
    frame.instances.begin_parts(state_, *base_);
    if (Result<void> gone = see_off(job, frame, closing); !gone) {
        return gone;
    }
    frame.residents = directory_.share();
    job.frame = std::move(frame);
    return {};
}

Result<void> WorldState::see_off(Job& job, WorldFrame frame, std::span<const std::string> closing) {
    const auto is_closing = [&](std::string_view name) { return std::ranges::find(closing, name) != closing.end(); };
    std::vector<RegionNumber> regions;
    for (const auto& [name, number] : directory_.numbers()) {
        if (directory_.residents().regions[number].is_loaded ? is_closing(name) : directory_.is_entered(number)) {
            regions.push_back(number);
        }
    }
    if (regions.empty()) {
        return {};
    }
    frame.residents = directory_.share();
    Result<std::vector<RegionCut>> cuts = frame.cut(regions, job.warnings);
    if (!cuts) {
        return cuts.error();
    }
    std::vector<Job::Leaving> leaving;
    for (RegionCut& cut : *cuts) {
        Result<Bytes> save = frame.encode(cut);
        if (!save) {
            return save.error();
        }
        leaving.push_back({std::move(cut), std::move(*save)});
    }
    frame.residents = nullptr;
    const std::vector<entt::entity> entities = leavers(regions, closing);
    if (directory_.residents().ghosts.size() + entities.size() > ghost_count) {
        sweep_ghosts(state_, directory_);
    }

    const CommitScope scope{state_};
    HandleSet going;
    std::ranges::for_each(entities, [&](entt::entity entity) { going.add(entity); });
    run_before_load(state_, [&](entt::entity entity) { return going.contains(entity); });
    state_.writes.begin();
    for (Job::Leaving& one : leaving) {
        if (directory_.residents().regions[one.cut.number].is_loaded) {
            job.closed.push_back(std::move(one));
        } else if (!one.cut.world.entities.empty()) {
            job.parcels.emplace_back(directory_.new_id(), std::move(one));
        }
    }
    const bool is_sound = send_away(state_, directory_, entities);
    std::ranges::for_each(regions, [this](RegionNumber region) { directory_.vacate(region); });
    state_.writes.end(false);
    // This commit is of the world before that, and is the last.
    is_broken_ = !is_sound;
    return {};
}

std::vector<entt::entity> WorldState::leavers(std::span<const RegionNumber> regions,
                                              std::span<const std::string> closing) {
    const Residents& residents = directory_.residents();
    std::vector<bool> leaves(residents.regions.size());
    std::ranges::for_each(regions, [&](RegionNumber region) { leaves[region] = true; });
    std::vector<entt::entity> entities;
    for (const entt::entity entity : state_.alive()) {
        if (const Resident* resident = residents.find(entity);
            resident != nullptr && resident->standing == Resident::Standing::member && leaves[resident->region] &&
            !left_out_.contains(entity)) {
            entities.push_back(entity);
        }
    }
    // What is not saved goes with its parent, and a root that a hook has refused goes with its region.
    const Hierarchy hierarchy{state_.registry()};
    const entt::sparse_set transients = closing.empty() ? entt::sparse_set{} : state_.transients();
    for (const entt::entity entity : closing.empty() ? Handles{} : handles_in(left_out_)) {
        if (state_.registry().valid(entity) && !transients.contains(entity) && hierarchy.parent(entity) == entt::null &&
            std::ranges::find(closing, options_.region_of(state_.scene.entity(entity))) != closing.end()) {
            entities.push_back(entity);
        }
    }
    std::vector<entt::entity> children;
    for (std::size_t next = 0; next < entities.size() && !left_out_.empty(); ++next) {
        children.clear();
        hierarchy.children(entities[next], children);
        std::ranges::copy_if(children, std::back_inserter(entities),
                             [this](entt::entity child) { return left_out_.contains(child); });
    }
    return entities;
}

Result<void> WorldState::wait() {
    return is_closed_ ? check_scene() : worker_.flush();
}

Result<void> WorldState::close() {
    std::vector<std::string> all;
    for (const auto& [name, number] : directory_.numbers()) {
        if (is_loaded(name)) {
            all.push_back(name);
        }
    }
    const Result<std::uint64_t> committed = commit(all);
    if (Result<void> written = committed ? worker_.flush() : committed.error(); !written) {
        return written;
    }
    is_closed_ = true;
    // All is durable, and the leases are given up. What is left to fail is only tidying.
    static_cast<void>(worker_.end());
    return {};
}

} // namespace keepsake::detail
