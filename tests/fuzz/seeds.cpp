#include "fuzz/promises.hpp"
#include "fuzz/targets.hpp"

#include <keepsake/file.hpp>
#include <keepsake/replication.hpp>
#include <keepsake/schema_file.hpp>
#include <keepsake/timeline.hpp>
#include <keepsake/tracker.hpp>

#include <filesystem>

namespace keepsake::test::fuzz {
namespace {

constexpr std::array<std::pair<Format, bool>, 4> encodings{
    {{Format::packed, false}, {Format::packed, true}, {Format::json, false}, {Format::msgpack, false}}};

/// What no save of today's schema holds: older versions, former names, unknown parts and lenient spellings.
constexpr std::string_view edited_scene = R"({"version": 1, "editor": {"zoom": 2}, "timestamp": 1e3, // by hand
"entities": [{"id": 4000000000, "name": "Lamp", "guid": "old well", "folder": "Props", "children": [{"components": [
  {"type": "Enemy"}, {"type": "Ghost"}, {"type": "Health", "version": 1, "data": {"hp": 5, "max": 9}}]}]},
{"id": 3, "components": [{"type": "Point", "note": 1, "data": {"x": NaN, "z": [{"__entityRef": {"id": 9}}]}},
  {"type": "Mod", "version": 7, "data": {"a": {"__type": "Object", "value": [["__type", "\u00e9"]]}}}]},
{"id": 9, "parentId": 3, "components": [{"type": "ks.Prefab", "data": {"name": "Fish"}},
  {"type": "Story", "version": 2, "data": {"started": "2025-10-09 08:30:00+02:00", "played": "123*1/60",
   "companion": {"__entityRef": {"guid": "old well"}}, "settings": {"mood": "cross", "volume": 3, "flags": ["a"]}}}]},
{"id": 10, "components": [{"type": "Hierarchy", "data": {"parentId": 3, "childIds": []}}]},]})";

constexpr std::string_view new_entity = R"({"type":"changes"}
{"entityChanges":[{"operation":"entity_added","entityId":$id0,"entityData":{"id":$id0,"name":"Boat","parentId":0}}],)"
                                        R"("componentChanges":[{"operation":"component_added","entityId":$id0,)"
                                        R"("componentType":"Point","componentData":{"type":"Point","data":{"x":1}}}]})";

Bytes copy_of(ByteView bytes) {
    return {bytes.begin(), bytes.end()};
}

std::vector<Bytes> stored(std::initializer_list<const char*> names) {
    std::vector<Bytes> files;
    for (const char* name : names) {
        files.push_back(read_file(std::filesystem::path{KEEPSAKE_TEST_DATA} / name).value());
    }
    return files;
}

void add_saves(const Scene& scene, std::vector<Bytes>& seeds) {
    for (const auto& [format, compress] : encodings) {
        scene.save(seeds.emplace_back(), {.format = format, .compress = compress}).value();
    }
}

void add_encodings(const Delta& delta, std::vector<Bytes>& seeds) {
    for (const auto& [format, compress] : encodings) {
        encode(delta, seeds.emplace_back(), {.format = format, .compress = compress}).value();
    }
}

void append_message(ByteView message, Bytes& talk) {
    for (const ByteView part : {talk.empty() ? ByteView{} : ByteView{message_break}, message}) {
        talk.insert(talk.end(), part.begin(), part.end());
    }
}

/// What each side says while the server plays, and the client edits if it may.
void add_session(const ReplicationClientOptions& options, std::vector<Bytes>& seeds) {
    LiveGame game;
    ReplicationServer server{
        game.scene, {.checksum_interval = {}, .accept = [](ClientId, const Delta&) { return Result<void>{}; }}};
    Scene replica{game_schema()};
    ReplicationClient client{replica, options};
    const ClientId id = server.connect();
    listen(server);
    Bytes said;
    Bytes heard;
    for (int turn = 0; turn < turns; ++turn) {
        client.flush().value();
        while (const auto message = client.next_message()) {
            append_message(message->bytes(), said);
            server.receive(id, message->bytes()).value();
        }
        server.flush().value();
        while (const auto message = server.next_message(id)) {
            append_message(message->bytes(), heard);
            client.receive(message->bytes()).value();
        }
        play(game.scene, turn);
        replica.find("Hero").write("Health", Value::Object{{"current", turn}}).value();
        send_order(client).value();
    }
    append_message(R"({"type":"resync"})", said);
    seeds.insert(seeds.end(), {said, heard});
}

} // namespace

std::vector<Bytes> scene_seeds() {
    std::vector<Bytes> seeds =
        stored({"format-1/world.keep", "format-1/game.keep", "format-1/game.json", "generations/second.keep",
                "prefab-generations/second.keep", "prefab-generations/second.json", "esengine/2.11.2/two-instances.ecs",
                "esengine/2.11.2/orc.prefab", "esengine/2.2.1/village.msgpack"});
    LiveGame game;
    add_saves(game.scene, seeds);
    encode(game.scene.capture().value(), seeds.emplace_back()).value();
    game.scene.save(seeds.emplace_back(), {.timestamp = true, .components = {"Point", "Health"}}).value();

    seeds.push_back(copy_of(edited_scene));
    Snapshot untyped;
    decode(edited_scene, untyped).value();
    encode(untyped, seeds.emplace_back()).value();
    game.scene.load(edited_scene).value();
    add_saves(game.scene, seeds);

    for (const auto& [format, compress] : encodings) {
        const DataSaveOptions options{.format = format, .compress = compress};
        seeds.push_back(sample_settings(options));
        save_data(game_schema(), "Profile", Value::Object{{"best", Value::Set{1, 2.5}}}, seeds.emplace_back(), options)
            .value();
    }
    return seeds;
}

std::vector<Bytes> delta_seeds() {
    std::vector<Bytes> seeds = stored({"format-1/delta.keep", "esengine/2.11.2/village.delta.json"});
    for (const bool keep_old_values : {false, true}) {
        LiveGame game;
        Tracker tracker{game.scene, {.keep_old_values = keep_old_values}};
        for (int turn = 0; turn < turns; ++turn) {
            play(game.scene, turn);
            add_encodings(tracker.changes().value(), seeds);
        }
    }
    LiveGame game;
    const Snapshot before = through_json(game.scene);
    play(game.scene, 0);
    add_encodings(diff(before, through_json(game.scene), {.keep_old_values = true}).value(), seeds);
    return seeds;
}

std::vector<Bytes> archive_seeds() {
    std::vector<Bytes> seeds = stored({"format-1/bake.keep"});
    seeds.insert(seeds.end(), {sample_archive(false), sample_archive(true)});
    return seeds;
}

std::vector<Bytes> replay_seeds() {
    std::vector<Bytes> seeds = stored({"format-1/replay.keep", "prefab-generations/second.replay.keep"});
    for (const bool compress : {false, true}) {
        LiveGame game;
        Timeline timeline{game.scene, {.compress = compress}};
        timeline.record(0).value();
        for (int turn = 0; turn < turns; ++turn) {
            play(game.scene, turn);
            timeline.record(timeline.size()).value();
            timeline.save(seeds.emplace_back()).value();
        }
    }
    return seeds;
}

std::vector<Bytes> schema_file_seeds() {
    std::vector<Bytes> seeds = stored({"format-1/schema.json"});
    seeds.push_back(copy_of(to_json(SchemaFile::of(game_schema())->content())));
    return seeds;
}

std::vector<Bytes> message_seeds() {
    std::vector<Bytes> seeds;
    for (const Format format : formats) {
        add_session({.format = format}, seeds);
    }
    add_session({.send_changes = true}, seeds);
    add_session({.max_protocol = 1}, seeds);
    add_session({.send_changes = true, .max_protocol = 1}, seeds);

    const auto add_changes = [&](ByteView message) {
        append_message(R"({"type":"hello","protocol":1,"format":"json","sendsChanges":true})", seeds.emplace_back());
        append_message(message, seeds.back());
    };
    add_changes(new_entity);
    LiveGame game;
    Tracker tracker{game.scene, {.scene_data = false}};
    game.scene.find("Sword").destroy();
    game.scene.find("Fish").set_parent(game.scene.find("Hero"));
    game.scene.find("Gate").write("Story", Value::Object{{"any", Value::Array{1}}}).value();
    game.scene.find("Gate").remove("Hostile");
    std::vector<Bytes> bodies;
    add_encodings(tracker.changes().value(), bodies);
    for (const Bytes& body : bodies) {
        add_changes(std::string{"{\"type\":\"changes\"}\n"}.append(ByteView{body}.text()));
    }
    return seeds;
}

} // namespace keepsake::test::fuzz
