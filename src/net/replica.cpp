#include "net/replica.hpp"

#include "base/text.hpp"
#include "base/unwind.hpp"
#include "delta/diff.hpp"
#include "operations/apply.hpp"
#include "operations/delta_streams.hpp"
#include "operations/level_entities.hpp"
#include "scene/commit/id_changes.hpp"
#include "snapshot/references.hpp"

namespace keepsake::detail {

DeltaData changes_between(const SnapshotData& before, const SnapshotData& after) {
    DeltaData delta = make_delta(before, after, compare_snapshots(before, after), {});
    std::erase_if(delta.values, [](const ValueChange& change) {
        return change.section != Section::data && (change.section != Section::scene || change.key != "name");
    });
    return delta;
}

bool Replica::is_replicated(Id id) const {
    const entt::entity handle = state_.ids.handle_of(id);
    return state_.registry().valid(handle) && state_.registry().all_of<Replicated>(handle);
}

Result<SnapshotData> Replica::capture(bool keeps_stale) const {
    const auto& replicated = state_.registry().storage<Replicated>();
    Baseline baseline{state_,
                      {.tracking = {.entities = [&](Entity entity) { return replicated.contains(entity.handle()); },
                                    .limits = options_.limits},
                       .conceal = [&](SnapshotData& world) { keep_shared(world, local_types_, {}); }}};
    if (const Result<void> looked = baseline.look(); !looked) {
        return looked.error();
    }
    baseline.advance();
    SnapshotData world = std::move(baseline.base());
    spell_out(world);
    Problems unheard{{}};
    if (!keeps_stale) {
        drop_dangling(world, IdIndex{world.entities}, unheard);
        return world;
    }
    const auto is_own = [&](Entity entity) {
        return entity && !entity.has<Replicated>() && !level_.is_away(entity.handle()) &&
               !level_name(state_.registry(), entity.handle());
    };
    ReferenceMapper{[&](Id id) { return is_own(state_.scene.find(id)) ? no_id : id; }, unheard}.edit_all(world);
    return world;
}

void Replica::add_restored(const DeltaData& delta, std::vector<Twin>& twins) const {
    std::vector<Twin> restored;
    delta.added.for_each([&](std::size_t, Id id) {
        if (const entt::entity own = state_.ids.handle_of(id);
            past_.contains(own, id) && state_.registry().valid(own) && !is_replicated(id) && !level_.is_away(own) &&
            !level_name(state_.registry(), own)) {
            restored.push_back({id, own});
        }
    });
    std::set<Id> paired;
    for (const auto& [id, own] : restored.empty() ? std::span<Twin>{} : twins) {
        paired.insert({id, state_.ids.id_of(own)});
    }
    std::ranges::copy_if(restored, std::back_inserter(twins),
                         [&](const Twin& twin) { return !paired.contains(twin.id); });
}

Result<void> Replica::apply(DeltaData delta) {
    if (predictions_.spare(delta); delta.empty()) {
        return {};
    }
    // The id of an entity that the game has destroyed may since have come to mean one of its own.
    const IdIndex added{delta.added};
    Id missing = no_id;
    delta.for_each_entity([&](Id id) { missing = added.contains(id) || is_replicated(id) ? missing : id; });
    if (missing != no_id) {
        return wrong_base(concat("there is no entity ", missing));
    }
    const std::vector<Twin> hidden = level_.spare_hidden(delta);
    std::vector<Twin> twins = find_twins(state_, delta, [&](entt::entity own) { return level_.is_away(own); });
    add_restored(delta, twins);
    delta.removed.for_each([&](std::size_t, Id id) { past_.add(state_.ids.handle_of(id), id); });
    if (!twins.empty()) {
        IdColumn renamed;
        for (const auto& [id, own] : twins) {
            if (level_.is_away(own) && state_.ids.id_of(own) != id) {
                renamed.push_back(id);
            }
        }
        level_.adopt(twins);
        if (const Result<void> cut = cut_references_to(renamed); !cut) {
            level_.release(twins);
            return cut;
        }
        turn_additions_into_changes(state_, twins, local_types_, delta);
    }
    // The client has checked the sequence, so an own entity that has an added id is no sign of another base.
    delta.stream = stream_;
    auto& streams = state_.feature<DeltaStreams>();
    if (streams.find(stream_) == nullptr) {
        // What the client has loaded is its own.
        IdColumn replicated;
        for (const entt::entity handle : state_.registry().view<Replicated>()) {
            replicated.push_back(state_.ids.id_of(handle));
        }
        streams.set_arrived(replicated);
    }
    streams.set(stream_, delta.from);
    Problems problems{{.source = "the server", .limits = options_.limits}};
    const auto apply = [&] {
        Result<ApplyReport> report = apply_delta(state_, delta, Base::unknown, problems);
        level_.release(report ? hidden : twins);
        for (const Entity entity : report ? std::span{report->entities} : std::span<Entity>{}) {
            if (entity) {
                past_.add(entity.handle(), entity.id());
                entity.add<Replicated>();
            }
        }
        return report;
    };
    const Result<ApplyReport> report = on_exception(apply, [&, before = state_.writes] {
        if (state_.writes.has_begun_since(before)) {
            mark_arrived(delta.added);
        }
    });
    if (!report) {
        return report.error();
    }
    if (options_.on_applied) {
        options_.on_applied(*report);
    }
    return {};
}

Result<void> Replica::cut_references_to(const IdColumn& ids) {
    if (ids.empty()) {
        return {};
    }
    const Result<SnapshotData> live = capture();
    if (!live) {
        return live.error();
    }
    SnapshotData cut = *live;
    Problems unheard{{}};
    const IdIndex index{ids};
    ReferenceMapper{[&](Id id) { return index.contains(id) ? no_id : id; }, unheard}.edit_all(cut);
    DeltaData delta = changes_between(*live, cut);
    return delta.empty() ? Result<void>{} : apply(std::move(delta));
}

/// After an exception, so that the next snapshot does not bring them a second time.
void Replica::mark_arrived(const IdColumn& added) {
    added.for_each([&](std::size_t, Id id) {
        if (const Entity entity = state_.scene.find(id);
            entity && !entity.has<Replicated>() && state_.feature<DeltaStreams>().has_brought(id)) {
            entity.add<Replicated>();
        }
    });
}

Result<void> Replica::apply_difference(const SnapshotData& live, const SnapshotData& target) {
    DeltaData delta = changes_between(live, target);
    const bool may_be_stale =
        (expects_snapshot_ || !delta.added.empty()) && !(live.tables.empty() && live.data.empty());
    if (Result<void> applied = delta.empty() ? Result<void>{} : apply(std::move(delta)); !applied || !may_be_stale) {
        return applied;
    }
    // A reference to an entity that was dead or hidden has counted as null, and would come to life with it.
    const Result<SnapshotData> now = capture(true);
    if (!now) {
        return now.error();
    }
    DeltaData rest = changes_between(*now, target);
    std::erase_if(rest.rows, [](const RowChanges& changes) {
        return changes.operation != RowOperation::updated ||
               (changes.type().layout->content & (has_references | has_values)) == 0;
    });
    DeltaData references{.rows = std::move(rest.rows), .values = std::move(rest.values)};
    return references.empty() || !rest.added.empty() ? Result<void>{} : apply(std::move(references));
}

Result<void> Replica::turn_into(const SnapshotData& live, const SnapshotData& target) {
    if (!expects_snapshot_) {
        return apply_difference(live, target);
    }
    const std::vector<Twin> released = level_.release_changed(target);
    const Result<SnapshotData> rest = released.empty() ? SnapshotData{} : capture();
    Result<void> turned = rest ? apply_difference(released.empty() ? live : *rest, target) : rest.error();
    turned ? level_.settle(released) : level_.take_back(released);
    expects_snapshot_ = !turned;
    state_.writes.is_half_written = state_.writes.is_half_written && !turned;
    return turned;
}

void Replica::recognise(const SnapshotData& world) {
    level_.adopt(find_twins(state_, world, [&](entt::entity own) { return level_.is_away(own); }));
}

void Replica::share(const SnapshotData& agreed) {
    if (!options_.share) {
        return;
    }
    const entt::sparse_set transients = state_.transients();
    const auto& replicated = state_.registry().storage<Replicated>();
    std::vector<entt::entity> shared;
    for (const entt::entity handle : state_.alive()) {
        if (!replicated.contains(handle) && !transients.contains(handle) && !level_.is_away(handle) &&
            options_.share(state_.scene.entity(handle))) {
            shared.push_back(handle);
        }
    }
    const IdIndex known{shared.empty() ? IdColumn{} : agreed.entities};
    std::vector<Alias> pairs;
    IdColumn ids;
    for (const entt::entity handle : shared) {
        Id id = state_.ids.id_of(handle);
        id = known.contains(id) || removed_.contains(id) ? id : no_id;
        // After a whole round, the oldest ids are given again, but for those that are still in use.
        while (id == no_id || is_replicated(id)) {
            id = Id{first_id_ + ids_given_++ % ids_per_client};
        }
        pairs.push_back({id, bits_of(handle)});
        ids.push_back(id);
    }
    change_ids(state_, pairs);
    state_.feature<DeltaStreams>().add_arrived(ids);
    for (const entt::entity handle : shared) {
        // A listener may have destroyed it.
        if (state_.registry().valid(handle)) {
            state_.registry().emplace<Replicated>(handle);
        }
    }
}

} // namespace keepsake::detail
