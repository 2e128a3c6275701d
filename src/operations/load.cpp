#include "base/source_name.hpp"
#include "base/text.hpp"
#include "base/unwind.hpp"
#include "format/decode.hpp"
#include "migrate/fit.hpp"
#include "operations/carried_shared.hpp"
#include "operations/kept_guids.hpp"
#include "operations/kept_references.hpp"
#include "operations/merge_identity.hpp"
#include "operations/placed_shared.hpp"
#include "operations/plain_data.hpp"
#include "operations/save_hooks.hpp"
#include "operations/taken_guids.hpp"
#include "operations/way_in.hpp"
#include "scene/commit/entity_swap.hpp"
#include "scene/engine_sync.hpp"
#include "scene/hierarchy.hpp"
#include "snapshot/references.hpp"

#include <keepsake/validate.hpp>

#include <set>

namespace keepsake {
namespace {

using namespace detail;

/// A load in two halves: prepare() does all that can fail and changes nothing; commit() changes the scene.
class Loader {
public:
    Loader(SceneState& state, const LoadOptions& options, Problems& problems, bool warns_of_missing_prefabs = true)
        : state_{state}, options_{options}, problems_{problems},
          way_in_{state, decoded_.world, decoded_.index, {options, !merging(), warns_of_missing_prefabs}, problems} {}

    /// With `accepts_plain_data` it is only a check, and no commit may follow.
    void prepare(ByteView bytes, bool accepts_plain_data = false) {
        only_checks_ = accepts_plain_data;
        EngineSync{state_}.begin_operation(false);
        read(bytes, accepts_plain_data);
        if (world().is_plain_data) {
            check_plain_data(world(), state_.schema, problems_);
            return;
        }
        way_in_.run();
        for (const auto step : {&Loader::place, &Loader::stage}) {
            if (!problems_.stopped()) {
                (this->*step)();
            }
        }
    }

    [[nodiscard]] Decoded& decoded() noexcept { return decoded_; }
    [[nodiscard]] const HandlePlan& plan() const noexcept { return plan_; }
    [[nodiscard]] std::vector<Guid> taken_guids() const { return taken_ ? taken_->guids() : std::vector<Guid>{}; }
    [[nodiscard]] WayIn& way_in() noexcept { return way_in_; }
    [[nodiscard]] const MigrationLog& log() const noexcept { return way_in_.log(); }

    /// Returns whether the world is exactly as it was saved.
    bool commit() {
        const CommitScope scope{state_};
        const LevelLosses::Unwatched unwatched{state_};
        if (!merging()) {
            run_before_load(state_, [this](entt::entity entity) { return !kept_entities_.contains(entity); });
        }
        state_.writes.begin();
        const SceneWriter::Mode mode = merging() ? SceneWriter::Mode::merge : SceneWriter::Mode::replace;
        bool exact = !merging() && options_.components.empty() && plan_.exact;
        if (merging()) {
            create_entities(state_.registry(), created_);
            taken_->make_way(world());
            state_.feature<LevelLosses>().add(level_.record.destroyed->keys());
        } else {
            exact = replace_entities() && exact;
        }
        if (!options_.scene_data && !merging()) {
            state_.values.data = std::move(kept_data_);
        }
        scene_writer_->write_parents(world().find(Property::parent));
        for (const auto& [kept, parent] : kept_children_) {
            if (state_.registry().valid(kept)) {
                Hierarchy{state_.registry()}.attach(kept, parent);
            }
        }
        exact = scene_writer_->write(
                    {mode, options_.scene_data, !level_.matches().empty() || (taken_ && taken_->has_stand_ins())}) &&
                exact;
        if (options_.assign_guids) {
            assign_guids(state_, plan_.handles);
        }
        state_.writes.end(!merging());
        hold_carried_objects(state_, world(), !merging());
        return finish_writing(state_, *scene_writer_, merging() ? nullptr : &level_) && exact;
    }

private:
    [[nodiscard]] bool merging() const noexcept { return options_.strategy == Strategy::merge; }
    [[nodiscard]] SnapshotData& world() noexcept { return decoded_.world; }

    [[nodiscard]] const Catalog& catalog() const noexcept { return state_.schema.catalog(); }

    void read(ByteView bytes, bool accepts_plain_data) {
        std::set<std::string, std::less<>> in_file;
        ReadRequest request{
            .catalog = &catalog(), .accepts_plain_data = accepts_plain_data, .executor = state_.executor};
        if (!options_.components.empty()) {
            request.wants = [&](std::string_view name) {
                in_file.emplace(name);
                return way_in_.is_wanted(name);
            };
        }
        const Problems none = problems_;
        decoded_ = read_save(bytes, request, problems_);
        const bool is_as_saved = decoded_.format == Format::packed && !request.wants;
        if (!problems_.stopped() && !is_as_saved && !world().is_plain_data &&
            must_be_read_as_saved(world(), catalog())) {
            decoded_ = read_save(bytes, {}, problems_ = none);
        }

        // A misspelt name would leave its data out without a word.
        for (const std::string& name : options_.components) {
            const TableTypePtr known = Catalog::find(catalog().components, name);
            if (known ? known->name != name : !in_file.contains(name)) {
                problems_.fail(
                    {ErrorCode::invalid_argument, concat("there is no component type ", quote(name), " to load",
                                                         known ? concat("; it is now ", quote(known->name))
                                                               : state_.schema.suggest(Role::component, name))});
            }
        }
    }

    void place() {
        if (merging() && options_.taken_guid == TakenGuid::replace && !options_.components.empty()) {
            problems_.stop({ErrorCode::invalid_argument,
                            "TakenGuid::replace takes whole entities, so `components` must be empty"});
        } else if (merging()) {
            const TakenGuids& taken = taken_.emplace(state_, world(), decoded_.index, options_.taken_guid, problems_);
            plan_ = taken.plan(world(), created_, problems_);
            if (!problems_.stopped()) {
                give_new_identity(world(), decoded_.index, plan_,
                                  taken.has_stand_ins() ? std::span<const Guid>{} : taken.guids(), state_, problems_);
            }
        } else {
            level_.drop_dangling_references(world(), decoded_.index, problems_);
            plan_ = plan_handles_over(state_, world(), kept_entities_, problems_, level_.matches());
            level_.replace_stand_ins(world(), plan_.ids, problems_);
            if (!problems_.failed()) {
                match_shared_objects(state_, world(), decoded_.index, level_.matches(), problems_.limits());
            }
        }
    }

    [[nodiscard]] std::vector<entt::entity> handles_of(const IdColumn& column) {
        const IdColumn& all = world().entities;
        if (column.is_stored_like(all) && same_bytes(column.bytes(), all.bytes())) {
            return plan_.handles;
        }
        if (!merging() && plan_.ids.has_few_aliases()) {
            return plan_.ids.handles_of(column);
        }
        std::vector<entt::entity> handles(column.size());
        decoded_.index.for_each_position(column, [&](std::size_t row, IdIndex::Position position) {
            // Only validate() gets here with a row of no entity, and it has said so already.
            handles[row] = position != IdIndex::absent ? plan_.handles[position] : entt::null;
        });
        return handles;
    }

    void stage() {
        scene_writer_.emplace(state_, world(), merging() ? state_.ids : plan_.ids,
                              [this](const IdColumn& column) { return handles_of(column); });

        scene_writer_->stage_all(problems_, only_checks_);
        if (!merging()) {
            KeptReferences& references =
                references_.emplace(state_, kept_entities_, world(), decoded_.index, plan_.ids, level_);
            references.stage(
                *scene_writer_, !options_.scene_data, [this](std::string_view name) { return way_in_.is_wanted(name); },
                problems_);
            kept_children_ = references.new_parents();
            guid_clashes_ = find_guid_clashes(state_, world(), kept_entities_, level_, problems_);
            kept_data_ = options_.scene_data ? Value{} : references.remapped(state_.values.data);
        }
    }

    bool replace_entities() {
        references_->commit(state_, !options_.scene_data);
        drop_guids(state_.registry(), guid_clashes_);
        level_.strip(state_, world(), plan_.ids, [this](std::string_view name) { return way_in_.is_wanted(name); });
        level_.replace_level(state_, [&] {
            destroy_all_but(state_, [&](entt::entity entity) {
                return level_.is_matched(entity) || kept_entities_.contains(entity);
            });
        });
        forget_overrides_since(state_, nullptr);
        state_.unknown.forget_entities(kept_entities_);
        state_.ids = plan_.ids;
        state_.lineage = std::make_shared<Lineage>();
        take_identity(state_, world());
        if (world().time) {
            // They describe the file, and the next save counts anew.
            state_.values.metadata.erase("entityCount");
            state_.values.metadata.erase("componentTypeCount");
        }
        return install_entities(state_.registry(), plan_, kept_entities_, world().handles);
    }

    SceneState& state_;
    const LoadOptions& options_;
    Problems& problems_;
    bool only_checks_ = false;
    Decoded decoded_;
    WayIn way_in_;
    LevelOverlay& level_ = way_in_.level();
    const entt::sparse_set& kept_entities_ = way_in_.kept_entities();
    HandlePlan plan_;
    /// These two are for a merge.
    std::optional<TakenGuids> taken_;
    std::vector<entt::entity> created_;
    std::optional<SceneWriter> scene_writer_;
    std::optional<KeptReferences> references_;
    Value kept_data_;
    std::vector<entt::entity> guid_clashes_;
    std::vector<std::pair<entt::entity, entt::entity>> kept_children_;
};

} // namespace

Result<LoadReport> Scene::load(ByteView bytes, const LoadOptions& options) {
    Problems problems{{.source = options.source, .strict = options.strict, .limits = options.limits}};
    Loader loader{*state_, options, problems};
    loader.prepare(bytes);
    Decoded& decoded = loader.decoded();
    Problems::Messages messages = decoded.messages(problems);
    if (problems.failed()) {
        return std::move(messages.errors.front());
    }

    LoadReport report;
    report.exact = on_exception([&] { return loader.commit(); },
                                [&, before = state_->writes] {
                                    if (state_->writes.has_ended_since(before)) {
                                        loader.way_in().note_authored();
                                    }
                                });
    loader.way_in().note_authored();
    report.warnings = std::move(messages.warnings);
    report.format = decoded.format;
    report.scene_version = decoded.world.scene_version;
    report.time = decoded.world.time;
    report.migrations = loader.log().runs();
    report.taken_guids = loader.taken_guids();
    report.index_ = std::make_shared<IdIndex>(std::move(decoded.index));
    report.entities.reserve(loader.plan().handles.size());
    for (const entt::entity handle : loader.plan().handles) {
        report.entities.push_back(entity(handle));
    }
    return report;
}

Result<LoadReport> Scene::load_file(const std::filesystem::path& path, const LoadOptions& options) {
    const Result<Bytes> bytes = read_file(path, options.limits);
    if (!bytes) {
        return bytes.error();
    }
    return load(*bytes, named_after(path, options));
}

Entity LoadReport::find(Id saved) const {
    const std::size_t position = index_ ? index_->find(saved) : IdIndex::absent;
    return position < entities.size() ? entities[position] : Entity{};
}

ValidationReport validate(ByteView bytes, const Schema& schema, const DecodeOptions& options) {
    const Scene nowhere_to_go{schema};
    Problems problems{{.source = options.source, .strict = options.strict, .thorough = true, .limits = options.limits}};
    const LoadOptions defaults;
    Loader loader{SceneState::of(nowhere_to_go), defaults, problems, false};
    loader.prepare(bytes, true);
    auto [errors, warnings] = loader.decoded().messages(problems);
    return {std::move(errors), std::move(warnings)};
}

} // namespace keepsake
