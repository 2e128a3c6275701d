#include <keepsake/inspector.hpp>
#include <keepsake/keepsake.hpp>
#include <keepsake/postgres.hpp>
#include <keepsake/seal.hpp>
#include <keepsake/sqlite.hpp>
#include <keepsake/websocket.hpp>

#include <bit>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <type_traits>

namespace ks = keepsake;

static_assert(std::is_same_v<entt::id_type, GAME_ID_TYPE>, "The target must pass its handle type on to the game");

namespace {

struct Player {
    std::string title;
    int health = 100;
    entt::entity target = entt::null;
    float sight = 0;
};

bool survives(const ks::Schema& schema, const std::string& file, const ks::SaveOptions& options) {
    ks::Scene original{schema};
    const ks::Entity dragon = original.create("Dragon");
    original.create("Hero").add<Player>(Player{.title = "the Bold", .health = 80, .target = dragon.handle()});

    original.save_file(file, options).value();
    ks::Scene loaded{schema};
    loaded.load_file(file).value();

    const Player* player = loaded.find("Hero").try_get<Player>();
    return loaded.entity_count() == 2 && player != nullptr && player->title == "the Bold" && player->health == 80 &&
           loaded.entity(player->target).name() == "Dragon";
}

/// The game may be built with -ffast-math, under which its compiler takes every number for finite.
bool keeps_infinity(const ks::Schema& schema) {
    constexpr std::uint32_t infinity = 0x7f800000;
    ks::Scene scene{schema};
    std::memcpy(&scene.create("Scout").add<Player>().sight, &infinity, sizeof infinity);
    ks::Bytes json;
    scene.save(json, {.format = ks::Format::json}).value();
    return scene.load(json) && std::bit_cast<std::uint32_t>(scene.find("Scout").get<Player>().sight) == infinity;
}

/// One call into each optional part, which makes the linker look for all that the part needs.
bool parts_work([[maybe_unused]] const ks::Schema& schema) {
    bool work = true;
#ifdef GAME_HAS_SEAL
    const auto sealer = ks::make_sealer(ks::SealKey::random(), {.encrypt = true});
    work = work && ks::ByteView{sealer->unseal(sealer->seal("save").value()).value()}.text() == "save";
#endif
#ifdef GAME_HAS_WEBSOCKET
    ks::Scene scene{schema};
    work = work && ks::WebSocketServer::listen(scene, {.address = "127.0.0.1"}).value().port() != 0;
#endif
#ifdef GAME_HAS_INSPECTOR
    ks::Scene inspected{schema};
    ks::Inspector{inspected}.create_entity();
    work = work && inspected.entity_count() == 1;
#endif
#ifdef GAME_HAS_SQLITE
    work = work && ks::SqliteDatabase::open("none.db", {.create = false}).error().code == ks::ErrorCode::not_found;
#endif
#ifdef GAME_HAS_POSTGRES
    // Refused before it connects.
    work = work && ks::PostgresStorage::open("host=/nonexistent", {.timeout = {}}).error().code ==
                       ks::ErrorCode::invalid_argument;
#endif
    return work;
}

} // namespace

int main() {
    ks::Schema schema;
    schema.component<Player>("Player")
        .field<&Player::title>("title")
        .field<&Player::health>("health")
        .field<&Player::target>("target")
        .field<&Player::sight>("sight");

    for (const ks::Format format : {ks::Format::json, ks::Format::msgpack, ks::Format::packed}) {
        const std::string file = "world." + std::string{ks::to_string(format)};
        if (!survives(schema, file, {.format = format, .compress = format == ks::Format::packed})) {
            std::printf("The world changed on its way through %s\n", file.c_str());
            return EXIT_FAILURE;
        }
    }
    if (!keeps_infinity(schema)) {
        std::puts("Infinity did not survive JSON");
        return EXIT_FAILURE;
    }
    if (!parts_work(schema)) {
        std::puts("An optional part gave a wrong answer");
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
