#include "world/arrival.hpp"

#include "base/text.hpp"
#include "level/absences.hpp"
#include "operations/carried_shared.hpp"
#include "operations/save_hooks.hpp"
#include "operations/way_in.hpp"
#include "scene/engine_sync.hpp"
#include "snapshot/references.hpp"
#include "world/redirect.hpp"
#include "world/tables.hpp"
#include "world/waiting_level.hpp"

namespace keepsake::detail {
namespace {

using Standing = Resident::Standing;

/// In two halves, as a load: prepare() does all that can fail, and commit() changes the scene.
class Arriver {
public:
    Arriver(SceneState& state, Directory& directory, const Arrival& arrival, Problems& problems)
        : state_{state}, directory_{directory}, arrival_{arrival}, problems_{problems},
          has_scene_data_{arrival.is_whole_region && arrival.save.bytes &&
                          directory.residents().regions[arrival.region].name.empty()} {}

    void prepare() {
        EngineSync{state_}.begin_operation(true);
        unmark_away(world_);
        if (!arrival_.save.bytes) {
            world_.scene_version = state_.schema.catalog().scene_version;
        }
        const bool is_older = world_.scene_version != state_.schema.catalog().scene_version;
        stored_.assign(world_.entities.bytes(), world_.entities.width());
        WayIn& way_in = way_in_.emplace(state_, world_, index_,
                                        WayIn::Options{options_, level_.meets_save(), true, &level_.part()}, problems_);
        way_in.run();
        if (is_older && !away_.empty()) {
            drop_rows_of_away();
        }
        if (!problems_.failed()) {
            level_.judge(way_in, problems_);
        }
        for (const auto step : {&Arriver::warn_of_taken_guids, &Arriver::plan, &Arriver::plan_adoptions,
                                &Arriver::translate, &Arriver::stage}) {
            if (!problems_.failed()) {
                (this->*step)();
            }
        }
    }

    /// By the store's id, for messages.
    [[nodiscard]] std::string_view name_of(Id id) {
        if (!names_) {
            names_.emplace(world_, Property::name);
        }
        std::size_t position = index_.find(id);
        // One that has got a new id.
        for (std::size_t i = 0; position == IdIndex::absent && i < world_.entities.size(); ++i) {
            position = world_.entities[i] == id ? i : position;
        }
        return names_->row(is_translated_ && position != IdIndex::absent ? state_.ids.id_of(handles_[position]) : id)
            .string()
            .text();
    }

    RegionReport commit() {
        const CommitScope scope{state_};
        LevelOverlay& overlay = way_in_->level();
        if (!level_.empty()) {
            run_before_load(state_, [this](entt::entity entity) { return level_.is_touched(entity); });
        }
        state_.writes.begin();
        create_entities(state_.registry(), created_);
        enter_all();
        overlay.strip(state_, world_, state_.ids, [](std::string_view) { return true; });
        writer_->write_parents(world_.find(Property::parent));
        writer_->write({has_scene_data_ ? SceneWriter::Mode::replace : SceneWriter::Mode::merge, has_scene_data_,
                        !level_.empty()});
        if (has_scene_data_) {
            take_identity(state_, world_);
        }
        const bool is_sound = level_.surplus().empty() || send_away(state_, directory_, level_.surplus());
        for (const LevelName name : level_.destroyed()) {
            state_.feature<LevelAbsences>().destroyed.insert(name);
        }
        for (const entt::entity ghost : awaited_.apply(state_) ? spent_ghosts_ : Handles{}) {
            directory_.forget_ghost(ghost);
        }
        directory_.tidy_waiting();
        state_.writes.end(false);
        state_.writes.is_half_written = !is_sound;
        hold_carried_objects(state_, world_, false);
        finish_writing(state_, *writer_, level_.empty() ? nullptr : &overlay);

        RegionReport report{.migrations = way_in_->log().runs()};
        report.entities.reserve(handles_.size());
        for_each_run_of_members([&](std::size_t, Handles handles, std::span<const Id>) {
            for (const entt::entity handle : handles) {
                report.entities.push_back(state_.scene.entity(handle));
            }
        });
        return report;
    }

private:
    static constexpr std::size_t run_size = 64;

    [[nodiscard]] bool is_away(Id id) const { return !away_.empty() && std::ranges::binary_search(away_, id); }

    [[nodiscard]] bool arrives(Id id) const { return index_.contains(id) && !is_away(id); }

    /// Visits the entities that are not away, a few at a time, so that the work on them stays in the cache.
    template <class Visit>
    void for_each_run_of_members(Visit visit) {
        std::array<Id, run_size> ids{};
        std::size_t first = 0;
        for (std::size_t gap = 0; gap <= away_at_.size(); ++gap, ++first) {
            for (const std::size_t end = gap < away_at_.size() ? away_at_[gap] : handles_.size(); first < end;) {
                const std::span run{ids.data(), std::min(run_size, end - first)};
                world_.entities.read(first, run);
                visit(first, std::span{handles_}.subspan(first, run.size()), run);
                first += run.size();
            }
        }
    }

    /// A scene migration has seen them as entities like any other.
    void drop_rows_of_away() {
        for (Table& table : world_.tables) {
            if (table.type->role != Role::resource) {
                keep_rows(table, [&](std::size_t row) {
                    return !is_away(table.ids[row]) &&
                           !(table.type->is(Property::parent) && is_away(ByteReader{table.row(row)}.get<Id>()));
                });
            }
        }
    }

    [[nodiscard]] entt::entity handle_of_away(Id id) {
        if (const entt::entity known = directory_.handle_of(id); known != entt::null && !is_ghost(known)) {
            return known;
        }
        if (std::ranges::binary_search(arrival_.dead, id)) {
            return entt::null;
        }
        const entt::entity ghost = directory_.ghost_of(id);
        if (ghost == entt::null) {
            problems_.fail({ErrorCode::limit_exceeded,
                            concat("the scene refers to more than ", ghost_count,
                                   " entities that are away; build with a wider KEEPSAKE_ENTT_ID_TYPE")});
        }
        return ghost;
    }

    void report_twice(Id id, entt::entity holder) {
        const Residents& residents = directory_.residents();
        if (residents.regions[residents.find(holder)->region].is_loaded) {
            problems_.warn({ErrorCode::duplicate,
                            "its Placed key was built in a loaded region while it was away, so there are now two"},
                           {.entity = id});
        } else {
            problems_.fail({ErrorCode::duplicate, "the scene has its Placed key below an entity that is not Placed, "
                                                  "and so is not of the level; give that root a key too"},
                           {.entity = id});
        }
    }

    /// A merge cannot see the guids that are away, so this is the first time that both are known.
    void warn_of_taken_guids() {
        const Table* guids = world_.find(Property::guid);
        if (guids == nullptr) {
            return;
        }
        const auto digest_of = [](const Guid& guid) {
            return Id{load_unaligned<std::uint64_t>(guid.bytes.data()) ^ load_unaligned<std::uint64_t>(&guid.bytes[8])};
        };
        const auto saved = [&](std::size_t row) { return ByteReader{guids->row(row)}.get<Guid>(); };
        IdColumn digests;
        guids->ids.for_each([&](std::size_t row, Id) { digests.push_back(digest_of(saved(row))); });
        const IdIndex rows{digests};
        for (const auto [entity, guid] : std::as_const(state_).registry().view<const Guid>().each()) {
            const IdIndex::Position row = rows.find(digest_of(guid));
            if (row != IdIndex::absent && guid && saved(row) == guid && !level_.is_touched(entity)) {
                problems_.warn({ErrorCode::duplicate,
                                concat("the scene has its guid ", guid.to_string(), " already, so there are now two")},
                               {.entity = guids->ids[row]});
            }
        }
    }

    /// `holder` is what the directory has under the id of an entity that arrives. Returns the id that it is to have.
    Id take_id_from(entt::entity holder, Id id, entt::entity handle) {
        if (state_.registry().valid(holder)) {
            report_twice(id, holder);
            return directory_.new_id();
        }
        if (is_ghost(holder)) {
            awaited_.add(holder, handle);
            spent_ghosts_.push_back(holder);
        }
        return id;
    }

    /// Gives each of the world's entities its handle and, in `world_.entities`, its id in the store.
    void plan() {
        const Handles matches = way_in_->level().matches();
        handles_.assign(matches.begin(), matches.end());
        handles_.resize(world_.entities.size(), entt::null);
        for (const Id id : away_) {
            if (index_.contains(id)) {
                handles_[away_at_.emplace_back(index_.find(id))] = entt::null;
            }
        }
        std::ranges::sort(away_at_);
        const auto is_unmatched = [](entt::entity handle) { return handle == entt::null; };
        const auto count = static_cast<std::size_t>(std::ranges::count_if(handles_, is_unmatched)) - away_at_.size();
        created_ = plan_handles_beside(state_, count, problems_).handles;
        if (problems_.failed()) {
            return;
        }
        // Migrations and prefabs may have added some, under ids that mean nothing in the store.
        const std::optional<IdIndex> stored =
            stored_.starts_with(world_.entities) ? std::nullopt : std::optional{IdIndex{stored_}};
        for (const std::size_t position : away_at_) {
            handles_[position] = handle_of_away(world_.entities[position]);
        }
        const entt::entity* next_new = created_.data();
        for_each_run_of_members([&](std::size_t first, std::span<entt::entity> handles, std::span<const Id> ids) {
            for (std::size_t i = 0; i < ids.size(); ++i) {
                handles[i] = handles[i] == entt::null ? *next_new++ : handles[i];
                if (stored && !stored->contains(ids[i])) [[unlikely]] {
                    world_.entities.set(first + i, directory_.new_id());
                } else if (const entt::entity holder = directory_.handle_of(ids[i]); holder != entt::null)
                    [[unlikely]] {
                    world_.entities.set(first + i, take_id_from(holder, ids[i], handles[i]));
                }
            }
        });
    }

    /// From here on the world has the scene's ids.
    void translate() {
        is_translated_ = true;
        const auto& stand_ins = way_in_->level().stand_ins();
        const auto scene_id = [&](Id id) {
            const IdIndex::Position position = index_.find(id);
            const entt::entity handle = position != IdIndex::absent ? handles_[position]
                                        : stand_ins.contains(id)    ? stand_ins.at(id)
                                                                    : entt::null;
            return handle != entt::null ? state_.ids.id_of(handle) : no_id;
        };
        // That its target was destroyed while it was away is no fault of the save's.
        Problems unheard{{}};
        ReferenceMapper{scene_id, unheard}.edit_all(world_);
        std::vector<entt::entity> handles;
        for (Table& table : world_.tables) {
            if (table.type->role == Role::resource) {
                continue;
            }
            map_parents(table, scene_id);
            const bool has_all = world_.entities.starts_with(table.ids);
            if (!has_all) {
                handles.resize(table.size());
                index_.for_each_position(
                    table.ids, [&](std::size_t row, IdIndex::Position position) { handles[row] = handles_[position]; });
            }
            const Handles column = has_all ? Handles{handles_}.first(table.size()) : handles;
            table.ids.assign({column.data(), column.size_bytes()}, sizeof(entt::entity));
            table.ids.set_aliases(state_.ids.map());
        }
    }

    void stage() {
        writer_.emplace(state_, world_, state_.ids, [this](const IdColumn& ids) { return state_.ids.handles_of(ids); });
        // The save's copy of an object may be older than the one that other regions have kept alive.
        writer_->spare_all_shared();
        writer_->stage_all(problems_);
        // Messages have the ids that an export shows.
        problems_.rename_entities([this](Id id) {
            const entt::entity handle = state_.ids.handle_of(id);
            const auto found =
                index_.contains(id) || handle == entt::null ? handles_.end() : std::ranges::find(handles_, handle);
            return found != handles_.end() ? world_.entities[static_cast<std::size_t>(found - handles_.begin())] : id;
        });
    }

    void plan_adoptions() {
        std::set<Id> taken;
        for (const entt::entity entity : level_.adopted()) {
            const Id id = directory_.residents().find(entity)->id;
            const entt::entity holder = id != no_id ? directory_.handle_of(id) : entt::null;
            // One level may repeat a key.
            const bool is_taken =
                id == no_id || state_.registry().valid(holder) || !taken.insert(id).second || arrives(id);
            if (!is_taken && is_ghost(holder)) {
                awaited_.add(holder, entity);
                spent_ghosts_.push_back(holder);
            }
            adopted_.push_back({entity, arrival_.region, Standing::member, is_taken ? directory_.new_id() : id});
        }
    }

    void enter_all() {
        std::array<Resident, run_size> members;
        for_each_run_of_members([&](std::size_t, Handles handles, std::span<const Id> ids) {
            for (std::size_t i = 0; i < ids.size(); ++i) {
                members[i] = {handles[i], arrival_.region, Standing::member, ids[i]};
            }
            directory_.enter(std::span{members}.first(ids.size()));
        });
        directory_.enter(adopted_);
        level_.remember(world_, way_in_->level().record);
        if (arrival_.is_whole_region) {
            directory_.change(arrival_.region).is_loaded = true;
        }
    }

    SceneState& state_;
    Directory& directory_;
    const Arrival& arrival_;
    Problems& problems_;
    bool has_scene_data_;
    SnapshotData& world_ = arrival_.save.world;
    IdIndex& index_ = arrival_.save.index;
    const std::vector<Id> away_ = away_in(world_);
    const LoadOptions options_;
    IdColumn stored_;
    bool is_translated_ = false;
    std::optional<PropertyLookup> names_;

    WaitingLevel level_{state_, directory_, arrival_, [this](Id id) { return arrives(id); }};
    std::optional<WayIn> way_in_;
    /// For each of the world's entities.
    std::vector<entt::entity> handles_;
    std::vector<entt::entity> created_;
    /// The positions of those that are away, in order.
    std::vector<std::size_t> away_at_;
    /// The level's, of which the save knows nothing.
    std::vector<Resident> adopted_;

    Redirections awaited_;
    std::vector<entt::entity> spent_ghosts_;
    std::optional<SceneWriter> writer_;
};

} // namespace

Result<RegionReport> arrive(SceneState& state, Directory& directory, const Arrival& arrival) {
    const std::string region = directory.residents().regions[arrival.region].name;
    const std::string source = arrival.is_whole_region ? region_text(region) : parcel_text(region);
    Problems problems{{.source = source, .limits = arrival.limits}};
    Arriver arriver{state, directory, arrival, problems};
    arriver.prepare();
    Problems::Messages messages = problems.finish([&](Id id) { return arriver.name_of(id); }, nullptr);
    if (problems.failed()) {
        EngineSync{state}.drop_operation();
        return std::move(messages.errors.front());
    }
    RegionReport report = arriver.commit();
    report.region = region;
    report.warnings = std::move(messages.warnings);
    return report;
}

} // namespace keepsake::detail
