#include "live/running_game.hpp"

namespace keepsake::test {
namespace {

const Schema& running_schema() {
    static const Schema schema = [] {
        Schema types;
        types.set_scene_version(3);
        types.component<Stats>("Stats")
            .field<&Stats::hp>("hp", range(0, 100))
            .field<&Stats::age>("age")
            .field<&Stats::friend_of>("friendOf");
        types.resource<Weather>("Weather").field<&Weather::rain>("rain");
        return types;
    }();
    return schema;
}

} // namespace

RunningGame::RunningGame(WebSocketServerOptions options) : scene_{running_schema()} {
    Prefabs prefabs{running_schema()};
    prefabs.add("Wolf", [](Entity root) { root.add<Stats>(30); }).value();
    scene_.use_prefabs(prefabs);
    scene_.set_name("Forest");
    scene_.registry().ctx().emplace<Weather>();
    const Entity hero = scene_.create("Hero");
    hero.add<Placed>("hero");
    hero.add<Stats>();
    scene_.spawn("Wolf").value();

    options.replication.interval = std::chrono::milliseconds{5};
    options.replication.checksum_interval = {};
    server_ = WebSocketServer::listen(scene_, std::move(options)).value();
    thread_ = std::thread{[this] {
        for (; !is_over_; std::this_thread::sleep_for(std::chrono::milliseconds{5})) {
            between_frames([this](Scene& scene) {
                scene.each<Stats>([](Entity, Stats& stats) { ++stats.age; });
                EXPECT_OK(server_->poll());
            });
        }
    }};
}

RunningGame::~RunningGame() {
    is_over_ = true;
    thread_.join();
}

WebSocketServerOptions RunningGame::open_to_tools() {
    return {.replication = {.accept = [](ClientId, const Delta&) { return Result<void>{}; }, .describe_types = true}};
}

void RunningGame::between_frames(const std::function<void(Scene&)>& job) {
    const std::scoped_lock lock{frame_};
    job(scene_);
}

Stats RunningGame::stats_of(std::string_view name) {
    Stats stats;
    between_frames([&](Scene& scene) { stats = scene.find(name).get<Stats>(); });
    return stats;
}

} // namespace keepsake::test
