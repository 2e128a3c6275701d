// The half of WorldState that brings entities in.

#include "base/unwind.hpp"
#include "scene/commit/scene_writer.hpp"
#include "scene/engine_sync.hpp"
#include "world/arrival.hpp"
#include "world/redirect.hpp"
#include "world/world_state.hpp"

namespace keepsake::detail {

WorldState::WorldState(SceneState& state, Session session, WorldStoreOptions options)
    : state_{state}, options_{std::move(options)},
      types_{std::make_shared<LevelKeys>(types_for_record(state.schema.catalog()))}, lineage_{state.lineage},
      directory_{session.number()}, worker_{std::move(session), options_} {}

Result<void> WorldState::check_scene() {
    require(!state_.committing, "a listener or hook must not use a WorldStore during a load");
    if (is_closed_) {
        return Error{ErrorCode::invalid_argument, "the world store is closed"};
    }
    if (state_.writes.is_half_written || is_broken_) {
        return Error{ErrorCode::not_saved,
                     "the world is half written, by an exception or by a listener that destroyed entities which were "
                     "to stay, so the store takes no more of it; open the world again, with a new scene"};
    }
    if (state_.lineage != lineage_) {
        return Error{ErrorCode::wrong_base, "a load has replaced the scene's world, and a commit would destroy all "
                                            "that the loaded regions hold; merge files into a store's scene"};
    }
    return {};
}

Result<void> WorldState::place_new_level(Placement::Level level, std::vector<Warning>* warnings) {
    if (const auto* placed = std::as_const(state_).registry().storage<Placed>(); placed == nullptr || placed->empty()) {
        return {};
    }
    EngineSync{state_}.take_links();
    const entt::sparse_set transients = state_.transients();
    return Placement{state_, directory_, options_.region_of, transients, level}.place_new_level(warnings);
}

void WorldState::import_level() {
    auto& losses = state_.feature<LevelLosses>();
    for (const std::string& key : losses.lost()->keys()) {
        if (const Id id = Directory::id_of_placed(name_of_key(key)); directory_.handle_of(id) == entt::null) {
            never_written_.push_back(id);
        }
    }
    if (const AuthoredInstancesPtr& authored = losses.play().instances) {
        const RecordedStages recorded{authored->stages, options_.limits};
        StagesById met;
        for (const auto& [key, stage] : recorded.by_key) {
            met.emplace_back(Directory::id_of_placed(name_of_key(key)), stage);
        }
        directory_.add_stages(std::move(met));
    }
}

Result<void> WorldState::start() {
    using enum Placement::Level;
    if (Result<void> placed = place_new_level(options_.import_scene ? none : with_clones); !placed) {
        return placed;
    }
    if (options_.import_scene) {
        import_level();
    }
    Result<RegionReport> data = options_.scene_data ? load("") : RegionReport{};
    if (data && options_.scene_data) {
        news_.loaded.push_back(std::move(*data));
    }
    return data ? Result<void>{} : data.error();
}

Result<RegionReport> WorldState::bring_in(Delivery& delivery) {
    const bool is_region = delivery.parcels.empty();
    if (is_region) {
        requested_.erase(delivery.region);
    }
    if (!delivery.save) {
        return delivery.save.error();
    }
    const AtExit give_up{[&] {
        if (is_region && !is_loaded(delivery.region)) {
            worker_.give_up(delivery.region);
        }
    }};
    std::vector<Warning> warnings;
    Result<void> ready = check_scene();
    if (ready = ready ? place_new_level(Placement::Level::without_clones, &warnings) : ready; !ready) {
        return ready.error();
    }
    Job::Received received{delivery.parcels, is_region ? std::vector<Id>{} : members_of(delivery.save->world)};
    // Also if a hook throws, since the entities are there by then.
    const AtExit note{[&, before = state_.writes] {
        note_exception();
        if (state_.writes.has_ended_since(before)) {
            has_new_regions_ = true;
            is_region ? void() : received_.push_back(std::move(received));
        }
    }};
    const auto find_written = [this](std::span<const Id> ids) { return worker_.find_written(ids); };
    const auto find_dead = [this](std::span<const Id> ids) { return worker_.find_dead(ids); };
    Result<RegionReport> report =
        arrive(state_, directory_,
               {*delivery.save, delivery.dead, delivery.following, directory_.number_of(delivery.region), is_region,
                options_.limits, find_written, find_dead});
    if (report) {
        std::ranges::move(warnings, std::back_inserter(report->warnings));
    }
    return report;
}

void WorldState::bring_in_parcels(Delivery& delivery, FunctionRef<void(Result<RegionReport>)> tell) {
    const auto bring = [&] {
        Result<RegionReport> report = bring_in(delivery);
        if (report || delivery.apart.empty()) {
            return tell(std::move(report));
        }
        for (Delivery& parcel : delivery.apart) {
            tell(bring_in(parcel));
        }
    };
    on_exception(bring, [&, earlier = received_.size()] {
        for (const Job::Received& received : std::span{received_}.subspan(earlier)) {
            std::erase_if(delivery.parcels,
                          [&](Id parcel) { return std::ranges::count(received.parcels, parcel) != 0; });
        }
        worker_.deliver_again(delivery.parcels);
    });
}

Result<RegionReport> WorldState::load(std::string_view region) {
    Result<void> ready = check_region_name(region);
    if (ready = ready ? check_scene() : ready; !ready || is_loaded(region)) {
        return ready ? Result<RegionReport>{RegionReport{.region = std::string{region}}} : ready.error();
    }
    worker_.fetch(region, requested_.contains(region));
    std::optional<Delivery> delivery = worker_.take_delivery(region);
    Result<RegionReport> report = bring_in(*delivery);
    const auto add_to_report = [&](Result<RegionReport> parcel) {
        if (parcel) {
            std::ranges::copy(parcel->entities, std::back_inserter(report->entities));
            std::ranges::move(parcel->warnings, std::back_inserter(report->warnings));
            std::ranges::move(parcel->migrations, std::back_inserter(report->migrations));
        } else {
            report->warnings.push_back(parcel.error());
        }
    };
    while ((delivery = worker_.take_delivery(region)) && report) {
        bring_in_parcels(*delivery, add_to_report);
    }
    return report;
}

void WorldState::load_async(std::string_view region) {
    Result<void> ready = check_region_name(region);
    if (ready = ready ? check_scene() : ready; !ready) {
        news_.failed.push_back({std::string{region}, ready.error()});
    } else if (!is_loaded(region) && requested_.emplace(region).second) {
        worker_.request(region);
    }
}

void WorldState::bury(std::span<const Id> dead) {
    Redirections nulls;
    std::vector<entt::entity> ghosts;
    for (const Id id : dead) {
        if (const entt::entity ghost = directory_.handle_of(id); is_ghost(ghost)) {
            nulls.add(ghost, entt::null);
            ghosts.push_back(ghost);
        }
    }
    const CommitScope scope{state_};
    std::ranges::for_each(nulls.apply(state_) ? ghosts : Handles{},
                          [this](entt::entity ghost) { directory_.forget_ghost(ghost); });
}

WorldUpdate WorldState::update() {
    require(!state_.committing, "a listener or hook must not use a WorldStore during a load");
    while (std::optional<Delivery> delivery = worker_.take_delivery()) {
        const bool is_region = delivery->parcels.empty();
        const auto tell = [&](Result<RegionReport> report) {
            if (report) {
                (is_region ? news_.loaded : news_.arrived).push_back(std::move(*report));
            } else {
                news_.failed.push_back({delivery->region, report.error()});
            }
        };
        if (is_region) {
            tell(bring_in(*delivery));
        } else if (is_loaded(delivery->region)) {
            bring_in_parcels(*delivery, tell);
        }
    }
    Worker::News findings = worker_.take_findings();
    if (!findings.dead.empty() && check_scene()) {
        bury(findings.dead);
    }
    // Other servers destroy entities without a word.
    if (const auto now = std::chrono::steady_clock::now(); now >= doubt_at_) {
        doubt_at_ = now + options_.lease / 3;
        std::vector<Id> away;
        directory_.residents().ghosts.for_each([&](std::uint64_t, std::uint64_t id) { away.push_back(Id{id}); });
        worker_.ask_if_dead(std::move(away));
    }
    news_.warnings = std::move(findings.warnings);
    return std::exchange(news_, {});
}

} // namespace keepsake::detail
