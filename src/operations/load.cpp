#include "base/source_name.hpp"
#include "base/text.hpp"
#include "format/decode.hpp"
#include "migrate/fit.hpp"
#include "operations/kept_references.hpp"
#include "operations/merge_identity.hpp"
#include "operations/plain_data.hpp"
#include "operations/save_hooks.hpp"
#include "prefab/loading.hpp"
#include "scene/capture/capture.hpp"
#include "scene/commit/entity_swap.hpp"
#include "scene/hierarchy.hpp"
#include "schema/built_in.hpp"
#include "snapshot/references.hpp"

#include <keepsake/validate.hpp>

#include <set>

namespace keepsake {
namespace {

using namespace detail;

/// A load in two halves: prepare() does all that can fail and changes nothing; commit() changes the scene.
class Loader {
public:
    Loader(SceneState& state, const LoadOptions& options, Problems& problems)
        : state_{state}, options_{options}, problems_{problems} {}

    /// With `accepts_plain_data`, that is only checked.
    void prepare(ByteView bytes, bool accepts_plain_data = false) {
        read(bytes, accepts_plain_data);
        if (world().is_plain_data) {
            check_plain_data(world(), state_.schema, problems_);
            return;
        }
        for (const auto step : {&Loader::migrate, &Loader::narrow, &Loader::complete, &Loader::filter, &Loader::match,
                                &Loader::fit, &Loader::place, &Loader::stage}) {
            if (!problems_.stopped()) {
                (this->*step)();
            }
        }
    }

    [[nodiscard]] Decoded& decoded() noexcept { return decoded_; }
    [[nodiscard]] const HandlePlan& plan() const noexcept { return plan_; }
    [[nodiscard]] const MigrationLog& log() const noexcept { return log_; }

    /// Returns whether the world is exactly as it was saved.
    bool commit() {
        const CommitScope scope{state_};
        const SceneWriter::Mode mode = merging() ? SceneWriter::Mode::merge : SceneWriter::Mode::replace;
        bool exact = !merging() && options_.components.empty() && plan_.exact;
        if (merging()) {
            create_entities(state_.registry, plan_.handles);
        } else {
            exact = replace_entities() && exact;
        }
        if (!options_.scene_data && !merging()) {
            state_.data = std::move(kept_data_);
        }
        scene_writer_->write_parents();
        for (const auto& [kept, parent] : kept_children_) {
            if (state_.registry.valid(kept)) {
                Hierarchy{state_.registry}.attach(kept, parent);
            }
        }
        exact = scene_writer_->write({mode, options_.scene_data, !level_.matches().empty()}) && exact;
        if (options_.assign_guids) {
            assign_guids(state_, plan_.handles);
        }
        scene_writer_->run_hooks();
        return exact;
    }

private:
    [[nodiscard]] bool merging() const noexcept { return options_.strategy == Strategy::merge; }
    [[nodiscard]] SnapshotData& world() noexcept { return decoded_.world; }

    [[nodiscard]] const Catalog& catalog() const noexcept { return state_.schema.catalog(); }

    [[nodiscard]] bool is_wanted(std::string_view saved_name) const {
        const TableTypePtr current = Catalog::find(catalog().components, saved_name);
        return is_built_in(saved_name) || is_listed(options_.components, current ? current->name : saved_name);
    }

    void read(ByteView bytes, bool accepts_plain_data) {
        std::set<std::string, std::less<>> in_file;
        ReadRequest request{
            .catalog = &catalog(), .accepts_plain_data = accepts_plain_data, .executor = state_.executor};
        if (!options_.components.empty()) {
            request.wants = [&](std::string_view name) {
                in_file.emplace(name);
                return is_wanted(name);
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

    void migrate() {
        if (!state_.schema.is_verbatim()) {
            level_.take_record(world(), catalog(), problems_);
        }
        if (migrate_scene(world(), catalog(), log_, problems_)) {
            decoded_.index = IdIndex{world().entities};
        }
    }

    void narrow() {
        std::erase_if(world().tables, [&](const Table& table) {
            return table.type->role == Role::component && !is_wanted(table.type->name);
        });
        if (!options_.scene_data) {
            world().data = {};
            std::erase_if(world().tables, [](const Table& table) { return table.type->role == Role::resource; });
        }
    }

    /// What the save leaves to the prefabs.
    void complete() {
        if (!problems_.failed() && !state_.schema.is_verbatim() &&
            complete_instances(
                state_, world(), [this](std::string_view name) { return is_wanted(name); }, log_, problems_)) {
            decoded_.index = IdIndex{world().entities};
        }
    }

    /// After complete(), so that it sees instances as they will be, and no prefab brings back a part that it refuses.
    void filter() {
        if (!options_.entities) {
            return;
        }
        const PropertyLookup parents{world(), Property::parent};
        const PropertyLookup names{world(), Property::name};
        // Those that prefabs gave are in a table of their own.
        std::map<Id, std::int64_t> tags;
        for (const Table& table : world().tables) {
            if (table.type == property_type(Property::tag)) {
                table.ids.for_each(
                    [&](std::size_t row, Id id) { tags[id] = ByteReader{table.row(row)}.get<std::int64_t>(); });
            }
        }
        const PropertyLookup guids{world(), Property::guid};
        keep_entities(world(), [&](Id id) {
            return options_.entities({id, parents.has(id) ? parents.row(id).get<Id>() : no_id,
                                      names.row(id).string().text(), tags.contains(id) ? tags.at(id) : 0,
                                      guids.row(id).get<Guid>()});
        });
        decoded_.index = IdIndex{world().entities};
    }

    /// What the save leaves to the level.
    void match() {
        if (problems_.failed() || merging()) {
            return;
        }
        kept_entities_ = state_.transients();
        const bool is_another_level = !state_.name.empty() && !world().name.empty() && state_.name != world().name;
        if (options_.keep_placed && !is_another_level) {
            level_.match(state_, world(), kept_entities_, log_, problems_);
        }
    }

    void fit() {
        fit_tables(world(), catalog(), log_, problems_);
        world().may_dangle = world().may_dangle || !log_.runs().empty();
    }

    void place() {
        if (merging()) {
            plan_ = plan_handles_beside(state_, world().entities.size(), problems_);
            if (!problems_.stopped()) {
                give_new_identity(world(), decoded_.index, plan_, state_, problems_);
            }
        } else {
            level_.drop_dangling_references(world(), decoded_.index, problems_);
            plan_ = plan_handles_over(state_, world(), kept_entities_, problems_, level_.matches());
            level_.replace_stand_ins(world(), plan_.ids, problems_);
        }
    }

    void stage() {
        scene_writer_.emplace(state_, world(), merging() ? state_.ids : plan_.ids, [this](const IdColumn& column) {
            if (!merging() && plan_.ids.empty()) {
                return handles_of(column, plan_.ids);
            }
            std::vector<entt::entity> handles(column.size());
            column.for_each([&](std::size_t row, Id id) {
                // Only validate() gets here with a row of no entity, and it has said so already.
                const IdIndex::Position position = decoded_.index.find(id);
                handles[row] = position != IdIndex::absent ? plan_.handles[position] : entt::null;
            });
            return handles;
        });
        scene_writer_->stage_all(problems_);
        if (!merging()) {
            const std::optional<IdColumn> common = level_.ids_in_common(world());
            const IdIndex narrowed = common ? IdIndex{*common} : IdIndex{};
            KeptReferences references{state_,    kept_entities_, world(), common ? narrowed : decoded_.index,
                                      plan_.ids, level_};
            references.stage(
                *scene_writer_, !options_.scene_data, [this](std::string_view name) { return is_wanted(name); },
                problems_);
            kept_children_ = references.new_parents();
            kept_data_ = options_.scene_data ? Value{} : references.remapped(state_.data);
        }
    }

    bool replace_entities() {
        run_before_load(state_, kept_entities_);
        level_.strip(state_, world(), [this](std::string_view name) { return is_wanted(name); });
        destroy_all_but(
            state_, [&](entt::entity entity) { return kept_entities_.contains(entity) || level_.is_matched(entity); });
        level_.remember_losses(state_);
        state_.unknown.forget_entities(kept_entities_);
        state_.ids = plan_.ids;
        state_.lineage = std::make_shared<Lineage>();
        write_identity(state_, world());
        if (world().time) {
            // They describe the file, and the next save counts anew.
            state_.metadata.erase("entityCount");
            state_.metadata.erase("componentTypeCount");
        }
        return install_entities(state_.registry, plan_, kept_entities_, world().handles);
    }

    SceneState& state_;
    const LoadOptions& options_;
    Problems& problems_;
    Decoded decoded_;
    MigrationLog log_;
    LevelOverlay level_;
    entt::sparse_set kept_entities_;
    HandlePlan plan_;
    std::optional<SceneWriter> scene_writer_;
    Value kept_data_;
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
    report.exact = loader.commit();
    report.warnings = std::move(messages.warnings);
    report.format = decoded.format;
    report.scene_version = decoded.world.scene_version;
    report.time = decoded.world.time;
    report.migrations = loader.log().runs();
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
    SceneState state{nowhere_to_go, schema, nullptr};
    state.reports_missing_prefabs = false;
    Problems problems{{.source = options.source, .strict = options.strict, .thorough = true, .limits = options.limits}};
    const LoadOptions defaults;
    Loader loader{state, defaults, problems};
    loader.prepare(bytes, true);
    auto [errors, warnings] = loader.decoded().messages(problems);
    return {std::move(errors), std::move(warnings)};
}

} // namespace keepsake
