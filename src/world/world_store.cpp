#include "base/text.hpp"
#include "base/waiting_time.hpp"
#include "world/world_state.hpp"

namespace keepsake {

using namespace detail;

namespace {

Error nameless() {
    return {ErrorCode::invalid_argument,
            "the region without a name is the scene data's, which WorldStoreOptions::scene_data loads"};
}

} // namespace

WorldStore::WorldStore(std::unique_ptr<WorldState> state) noexcept : state_{std::move(state)} {}
WorldStore::WorldStore(WorldStore&& other) noexcept = default;
WorldStore& WorldStore::operator=(WorldStore&& other) noexcept = default;
WorldStore::~WorldStore() = default;

Result<WorldStore> WorldStore::open(WorldDatabase database, Scene& scene, WorldStoreOptions options) {
    if (!options.region_of) {
        return Error{ErrorCode::invalid_argument, "a world store needs WorldStoreOptions::region_of"};
    }
    if (SceneState::of(scene).schema.is_verbatim()) {
        return Error{ErrorCode::invalid_argument,
                     "a world store needs the game's schema; without it, export the regions"};
    }
    for (const auto& [name, time] :
         {std::pair{"`lease`", options.lease}, std::pair{"`poll_interval`", options.poll_interval}}) {
        if (const Result<void> valid = check_waiting_time(name, time); !valid) {
            return valid.error();
        }
    }
    if (!check_region_name(options.server)) {
        return Error{ErrorCode::invalid_argument, "the name of a server has up to 255 bytes of UTF-8"};
    }
    Result<Session> session = Session::open(std::move(database.connection_), options.server, options.lease);
    if (!session) {
        return session.error();
    }
    if (const Result<bool> is_empty = options.import_scene ? session->is_world_empty() : true;
        !is_empty.has_value() || !*is_empty) {
        static_cast<void>(session->end());
        return is_empty.has_value()
                   ? Error{ErrorCode::invalid_argument, "import_scene is for a new world, and the database has regions"}
                   : is_empty.error();
    }
    auto state = std::make_unique<WorldState>(SceneState::of(scene), std::move(*session), std::move(options));
    const Result<void> started = state->start();
    return started ? Result<WorldStore>{WorldStore{std::move(state)}} : started.error();
}

Result<RegionReport> WorldStore::load(std::string_view region) {
    return region.empty() ? nameless() : state_->load(region);
}

void WorldStore::load_async(std::string_view region) {
    region.empty() ? state_->tell_later(RegionFailure{"", nameless()}) : state_->load_async(region);
}

Result<std::uint64_t> WorldStore::unload(std::string_view region) {
    if (region.empty()) {
        return nameless();
    }
    // It has a lease by now, or soon will.
    if (const Result<RegionReport> loaded = state_->is_requested(region) ? state_->load(region) : RegionReport{};
        !loaded) {
        return loaded.error();
    }
    if (!is_loaded(region)) {
        return Error{ErrorCode::not_found, concat(region_text(region), " is not loaded")};
    }
    const std::string closing{region};
    return state_->commit({&closing, 1});
}

WorldUpdate WorldStore::update() {
    return state_->update();
}

Result<std::uint64_t> WorldStore::commit() {
    return state_->commit();
}

std::uint64_t WorldStore::durable() const {
    return state_->worker().durable();
}

Result<void> WorldStore::wait() {
    return state_->wait();
}

Result<void> WorldStore::close() {
    return state_->close();
}

bool WorldStore::is_unloading() const noexcept {
    return state_->directory().is_sending_away;
}

bool WorldStore::is_loaded(std::string_view region) const {
    return state_->is_loaded(region);
}

std::vector<std::string> WorldStore::loaded() const {
    std::vector<std::string> names;
    for (const auto& [name, number] : state_->directory().numbers()) {
        if (!name.empty() && is_loaded(name)) {
            names.push_back(name);
        }
    }
    return names;
}

Id WorldStore::id_of(Entity entity) const {
    const Resident* resident = entity && &entity.scene() == &state_->scene().scene
                                   ? state_->directory().residents().find(entity.handle())
                                   : nullptr;
    return resident != nullptr && resident->standing == Resident::Standing::member ? resident->id : no_id;
}

Entity WorldStore::find(Id id) const {
    const entt::entity handle = id != no_id ? state_->directory().handle_of(id) : entt::null;
    return state_->scene().registry().valid(handle) ? state_->scene().scene.entity(handle) : Entity{};
}

std::uint64_t WorldStore::bytes_written() const {
    return state_->worker().bytes_written();
}

} // namespace keepsake
