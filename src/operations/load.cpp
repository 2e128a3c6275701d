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
        if (image().is_plain_data) {
            check_plain_data(image(), state_.schema, problems_);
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
    [[nodiscard]] const Placement& placement() const noexcept { return placement_; }
    [[nodiscard]] const MigrationLog& log() const noexcept { return log_; }

    /// Returns whether the world is exactly as it was saved.
    bool commit() {
        const CommitScope scope{state_};
        const Arrival::Mode mode = merging() ? Arrival::Mode::merge : Arrival::Mode::replace;
        bool exact = !merging() && options_.components.empty() && placement_.exact;
        if (merging()) {
            create_entities(state_.registry, placement_.handles);
        } else {
            exact = replace_entities() && exact;
        }
        if (!options_.scene_data && !merging()) {
            state_.data = std::move(surviving_data_);
        }
        arrival_->write_parents();
        for (const auto& [survivor, parent] : surviving_children_) {
            if (state_.registry.valid(survivor)) {
                Hierarchy{state_.registry}.attach(survivor, parent);
            }
        }
        exact = arrival_->write({mode, options_.scene_data, !level_.matches().empty()}) && exact;
        if (options_.assign_guids) {
            assign_guids(state_, placement_.handles);
        }
        arrival_->run_hooks();
        return exact;
    }

private:
    [[nodiscard]] bool merging() const noexcept { return options_.strategy == Strategy::merge; }
    [[nodiscard]] Image& image() noexcept { return decoded_.image; }

    [[nodiscard]] const Catalog& catalog() const noexcept { return state_.schema.catalog(); }

    [[nodiscard]] bool is_wanted(std::string_view saved_name) const {
        const TableTypePtr current = Catalog::find(catalog().components, saved_name);
        return is_built_in(saved_name) || is_listed(options_.components, current ? current->name : saved_name);
    }

    void read(ByteView bytes, bool accepts_plain_data) {
        std::set<std::string, std::less<>> in_file;
        ReadRequest request{
            .schema = &state_.schema, .accepts_plain_data = accepts_plain_data, .executor = state_.executor};
        if (!options_.components.empty()) {
            request.wants = [&](std::string_view name) {
                in_file.emplace(name);
                return is_wanted(name);
            };
        }
        const Problems none = problems_;
        decoded_ = read_save(bytes, request, problems_);
        const bool is_as_saved = decoded_.format == Format::packed && !request.wants;
        if (!problems_.stopped() && !is_as_saved && !image().is_plain_data &&
            must_be_read_as_saved(image(), catalog())) {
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
            level_.take_record(image(), catalog(), problems_);
        }
        if (migrate_scene(image(), catalog(), log_, problems_)) {
            decoded_.index = IdIndex{image().entities};
        }
    }

    void narrow() {
        std::erase_if(image().tables, [&](const Table& table) {
            return table.type->role == Role::component && !is_wanted(table.type->name);
        });
        if (!options_.scene_data) {
            image().data = {};
            std::erase_if(image().tables, [](const Table& table) { return table.type->role == Role::resource; });
        }
    }

    /// What the save leaves to the prefabs.
    void complete() {
        if (!problems_.failed() && !state_.schema.is_verbatim() &&
            complete_instances(
                state_, image(), [this](std::string_view name) { return is_wanted(name); }, log_, problems_)) {
            decoded_.index = IdIndex{image().entities};
        }
    }

    /// After complete(), so that it sees instances as they will be, and no prefab brings back a part that it refuses.
    void filter() {
        if (!options_.entities) {
            return;
        }
        const PropertyLookup parents{image(), Property::parent};
        const PropertyLookup names{image(), Property::name};
        // Those that prefabs gave are in a table of their own.
        std::map<Id, std::int64_t> tags;
        for (const Table& table : image().tables) {
            if (table.type == property_type(Property::tag)) {
                table.ids.for_each(
                    [&](std::size_t row, Id id) { tags[id] = ByteReader{table.row(row)}.get<std::int64_t>(); });
            }
        }
        const PropertyLookup guids{image(), Property::guid};
        keep_entities(image(), [&](Id id) {
            return options_.entities({id, parents.has(id) ? parents.row(id).get<Id>() : no_id,
                                      names.row(id).string().text(), tags.contains(id) ? tags.at(id) : 0,
                                      guids.row(id).get<Guid>()});
        });
        decoded_.index = IdIndex{image().entities};
    }

    /// What the save leaves to the level.
    void match() {
        if (problems_.failed() || merging()) {
            return;
        }
        survivors_ = state_.transients();
        const bool is_another_level = !state_.name.empty() && !image().name.empty() && state_.name != image().name;
        if (options_.keep_placed && !is_another_level) {
            level_.match(state_, image(), survivors_, log_, problems_);
        }
    }

    void fit() {
        fit_tables(image(), catalog(), log_, problems_);
        image().may_dangle = image().may_dangle || !log_.runs().empty();
    }

    void place() {
        if (merging()) {
            placement_ = place_beside(state_, image().entities.size(), problems_);
            if (!problems_.stopped()) {
                give_new_identity(image(), decoded_.index, placement_, state_, problems_);
            }
        } else {
            level_.drop_dangling_references(image(), decoded_.index, problems_);
            placement_ = place_over(state_, image(), survivors_, problems_, level_.matches());
            level_.replace_stand_ins(image(), placement_.ids, problems_);
        }
    }

    void stage() {
        arrival_.emplace(state_, image(), merging() ? state_.ids : placement_.ids, [this](const IdColumn& column) {
            if (!merging() && placement_.ids.empty()) {
                return handles_of(column, placement_.ids);
            }
            std::vector<entt::entity> handles(column.size());
            column.for_each([&](std::size_t row, Id id) {
                // Only validate() gets here with a row of no entity, and it has said so already.
                const IdIndex::Position position = decoded_.index.find(id);
                handles[row] = position != IdIndex::absent ? placement_.handles[position] : entt::null;
            });
            return handles;
        });
        arrival_->stage_all(problems_);
        if (!merging()) {
            const std::optional<IdColumn> common = level_.ids_in_common(image());
            const IdIndex narrowed = common ? IdIndex{*common} : IdIndex{};
            SurvivorReferences references{state_,         survivors_, image(), common ? narrowed : decoded_.index,
                                          placement_.ids, level_};
            references.stage(
                *arrival_, !options_.scene_data, [this](std::string_view name) { return is_wanted(name); }, problems_);
            surviving_children_ = references.new_parents();
            surviving_data_ = options_.scene_data ? Value{} : references.remapped(state_.data);
        }
    }

    bool replace_entities() {
        run_before_load(state_, survivors_);
        level_.strip(state_, image(), [this](std::string_view name) { return is_wanted(name); });
        destroy_all_but(state_,
                        [&](entt::entity entity) { return survivors_.contains(entity) || level_.is_matched(entity); });
        level_.remember_losses(state_);
        state_.carried.forget_entities(survivors_);
        state_.ids = placement_.ids;
        state_.lineage = std::make_shared<Lineage>();
        write_identity(state_, image());
        if (image().time) {
            // They describe the file, and the next save counts anew.
            state_.metadata.erase("entityCount");
            state_.metadata.erase("componentTypeCount");
        }
        return install_entities(state_.registry, placement_, survivors_, image().handles);
    }

    SceneState& state_;
    const LoadOptions& options_;
    Problems& problems_;
    Decoded decoded_;
    MigrationLog log_;
    LevelOverlay level_;
    entt::sparse_set survivors_;
    Placement placement_;
    std::optional<Arrival> arrival_;
    Value surviving_data_;
    std::vector<std::pair<entt::entity, entt::entity>> surviving_children_;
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
    report.scene_version = decoded.image.scene_version;
    report.time = decoded.image.time;
    report.migrations = loader.log().runs();
    report.index_ = std::make_shared<IdIndex>(std::move(decoded.index));
    report.entities.reserve(loader.placement().handles.size());
    for (const entt::entity handle : loader.placement().handles) {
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
