#include "fuzz/world.hpp"

#include "fuzz/expect.hpp"

#include <keepsake/archive.hpp>
#include <keepsake/document.hpp>

#include <array>
#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <variant>

namespace keepsake::test::fuzz {
namespace {

const Guid lighting = Guid::from_text("lighting");

enum class Mood : std::int8_t { calm = 0, angry = 2 };

struct Point {
    float x = 0;
    float y = 0;
};

struct Health {
    std::int32_t current = 100;
    std::uint8_t armour = 0;
    bool poisoned = false;
};

struct Hostile {};

struct Dice {
    std::uint64_t state = 0;
    entt::entity holder = entt::null;
};

struct Shape {
    virtual ~Shape() = default;
};

struct Circle : Shape {
    double radius = 1;
};

struct Bake {
    bool lit = false;
    Mood mood = Mood::calm;
    std::string sky;
    std::vector<float> samples;
    std::map<std::string, std::optional<std::int16_t>> notes;
    std::vector<Bake> parts;
};

void serialize(Archive& archive, Bake& bake) {
    if (archive.version(lighting) >= 1) {
        archive << bake.lit << bake.mood;
    }
    archive << bake.sky << bake.samples << bake.notes << bake.parts;
}

struct Settings {
    std::string title;
    Mood mood = Mood::calm;
    Point window;
    std::set<std::string> flags;
    std::vector<Settings> presets;
};

struct Order {
    entt::entity target = entt::null;
    int count = 0;
    Settings settings;
};

struct Story {
    Bytes portrait;
    Guid next_level;
    entt::entity companion = entt::null;
    std::chrono::sys_time<std::chrono::microseconds> started;
    std::chrono::duration<std::int32_t, std::ratio<1, 60>> played{};
    std::array<std::int16_t, 2> size{};
    std::pair<std::int64_t, Mood> oath;
    std::map<entt::entity, double> grudges;
    std::optional<std::optional<bool>> answer;
    std::variant<std::monostate, std::int32_t, std::string, Point> mark;
    std::shared_ptr<Shape> shape;
    Settings settings;
    Bake bake;
    Value any;
};

void describe_nested(Schema& schema) {
    schema.archive_versions().add(lighting, "Lighting", 1);
    schema.enumeration<Mood>("Mood")
        .value(Mood::calm, "calm")
        .value(Mood::angry, "angry", formerly("cross"))
        .retired("bored");
    schema.type<Circle>("Circle").field<&Circle::radius>("radius");
    schema.base<Shape>("Shape", [](const Shape&) { return "Circle"; }).derived<Circle>();
    schema.type<Settings>("Settings", {.version = 2})
        .field<&Settings::title>("title")
        .field<&Settings::mood>("mood")
        .field<&Settings::window>("window")
        .field<&Settings::flags>("flags")
        .field<&Settings::presets>("presets")
        .migrate(1, 2, [](Value& data) { data.erase("volume"); });
    schema.dictionary("Profile");
}

Schema describe() {
    Schema schema;
    describe_nested(schema);
    schema.component<Point>("Point").field<&Point::x>("x", quantised(1.0 / 1024)).field<&Point::y>("y");
    schema.component<Hostile>("Hostile", formerly("Enemy"));
    schema.component<Health>("Health", {.version = 2})
        .field<&Health::current>("current", range(0, 100), formerly("hp"))
        .field<&Health::armour>("armour", clamp(0, 9))
        .field<&Health::poisoned>("poisoned")
        .retired("max")
        .migrate(1, 2, [](Value& data) { data["armour"] = 1; })
        .validate([](const Health& health) { return health.current != 13; });
    schema.component<Story>("Story", {.version = 2})
        .field<&Story::portrait>("portrait")
        .field<&Story::next_level>("nextLevel")
        .field<&Story::companion>("companion")
        .field<&Story::started>("started")
        .field<&Story::played>("played")
        .field<&Story::size>("size")
        .field<&Story::oath>("oath")
        .field<&Story::grudges>("grudges")
        .field<&Story::answer>("answer")
        .field<&Story::mark>("mark")
        .field<&Story::shape>("shape")
        .field<&Story::settings>("settings")
        .field<&Story::bake>("bake", archived)
        .field<&Story::any>("any");
    schema.resource<Dice>("Dice", {.version = 5}).field<&Dice::state>("state").field<&Dice::holder>("holder");
    schema.message<Order>("Order", {.version = 2})
        .field<&Order::target>("target")
        .field<&Order::count>("count", range(0, 9))
        .field<&Order::settings>("settings")
        .migrate(1, 2, [](Value& order) { order["count"] = order.take("amount"); });
    schema.retired("Ghost");
    schema.set_scene_version(3);
    schema.migrations().scene().from(1).to(3).run([](Document& save) {
        for (const DocumentEntity entity : save.with("Point")) {
            entity.get("Point").erase("w");
        }
        if (const DocumentEntity lamp = save.find("Lamp")) {
            lamp.destroy();
        }
    });
    return schema;
}

Settings some_settings() {
    return {"Zoë", Mood::angry, {640, 0.1F}, {"a", "b"}, {Settings{}}};
}

Bake some_bake() {
    return {true, Mood::angry, "dusk", {1, 2}, {{"a", 7}, {"b", std::nullopt}}, {Bake{}}};
}

Story some_story(Entity companion) {
    Story story;
    story.portrait = {std::byte{0xff}};
    story.next_level = Guid::from_text("cave");
    story.companion = companion.handle();
    story.started += std::chrono::seconds{1'700'000'000};
    story.played += std::chrono::seconds{2};
    story.grudges = {{companion.handle(), 0.5}, {companion.scene().find("Fish").handle(), 1}};
    story.answer.emplace();
    story.mark = Point{1, 2};
    story.shape = std::make_shared<Circle>();
    story.settings = some_settings();
    story.bake = some_bake();
    story.any = Value::Map{{1, Value::Set{"a", "b", 2, 3.0F, companion.id()}}, {Date{1, 2}, Value::Extension{5, {}}}};
    return story;
}

/// `load` fills a value, and `save` gives its bytes.
template <class T, class Load, class Save>
Result<Bytes> reload(T value, Load load, Save save) {
    const Bytes before = save(value);
    const auto loaded = load(value);
    Bytes after = save(value);
    expect(loaded || after == before, "a failed read leaves the value as it was");
    return loaded ? Result<Bytes>{std::move(after)} : loaded.error();
}

Bytes saved_settings(const Settings& settings, const DataSaveOptions& options) {
    Bytes bytes;
    expect_ok(save_data(game_schema(), settings, bytes, options), "settings save");
    return bytes;
}

Bytes saved_bake(const Bake& bake, bool compress) {
    Bytes bytes;
    expect_ok(save_archive(game_schema().archive_versions(), bake, bytes, {.compress = compress}), "a bake saves");
    return bytes;
}

} // namespace

const Schema& game_schema() {
    static const Schema schema = describe();
    return schema;
}

const Prefabs& game_prefabs() {
    static const Prefabs library = [] {
        Prefabs prefabs{game_schema()};
        const auto build = [](Entity root) {
            root.add<Health>().current = 10;
            const Entity fin = root.scene().create("Fin");
            fin.set_parent(root);
            fin.add<Point>();
        };
        prefabs.add("Fish", build).value();
        return prefabs;
    }();
    return library;
}

void listen(ReplicationServer& server) {
    server.on<Order>([&server](ClientId from, const Order& order) {
        expect(order.count >= 0 && order.count <= 9, "a message keeps to its ranges");
        static_cast<void>(server.send(from, order));
    });
}

void listen(ReplicationClient& client) {
    client.on<Order>(
        [](const Order& order) { expect(order.count >= 0 && order.count <= 9, "a message keeps to its ranges"); });
    static_cast<void>(client.predict<Point>(client.scene().find("Hero"), [](Entity, const Point&, std::uint64_t) {}));
}

Result<std::uint64_t> send_order(ReplicationClient& client) {
    return client.send(Order{client.scene().find("Hero").handle(), 3, {}});
}

void populate(Scene& scene) {
    scene.use_prefabs(game_prefabs());
    scene.set_name("Keep");
    const Entity hero = scene.create("Hero");
    const Entity sword = scene.create("Sword");
    const Entity dead = scene.create();
    const Entity gate = scene.create("Gate");
    scene.create("Camera").add<Transient>();
    scene.create("Lamp").set_parent(hero);
    scene.spawn("Fish")->get<Health>().current = 20;
    dead.destroy();

    hero.set_guid(Guid::from_text("hero"));
    hero.set_tag(-5);
    hero.add<Point>(1.5F, -2.0F);
    hero.add<Health>();
    hero.add<Story>(some_story(sword));
    sword.set_parent(hero);
    sword.set_active(false);
    // Keys and guids are one bit apart, so that an edit can make them equal.
    Guid twin = hero.guid();
    twin.bytes.back() ^= 1U;
    sword.set_guid(twin);
    sword.add<Point>();
    gate.add<Placed>("gate");
    gate.add<Health>();
    gate.add<Hostile>();
    scene.registry().ctx().emplace<Dice>(Dice{7, hero.handle()});
    scene.data()["leader"] = hero.id();
    scene.data()["prices"] = Value::Array{nullptr, true, -7, 0.1F, "text"};
    scene.metadata()["chapter"] = 2;
}

void play(Scene& scene, int turn) {
    const Entity hero = scene.find("Hero");
    if (turn == 0) {
        const Entity rat = scene.create("Rat");
        rat.set_parent(hero, 0);
        rat.set_update_order(3);
        rat.add<Health>();
        hero.get<Point>().x = 4;
        hero.get<Story>().settings.window.y = 480;
        hero.get<Story>().companion = rat.handle();
        scene.find("Gate").remove<Hostile>();
        scene.registry().ctx().get<Dice>().state = 8;
        scene.data().erase("prices");
        scene.data()["weather"] = "rain";
    } else if (turn == 1) {
        scene.find("Sword").destroy();
        scene.find("Lamp").set_parent(scene.find("Gate"));
        scene.find("Fin").destroy();
        scene.find("Gate").set_name("Door");
        hero.set_guid(Guid::from_text("veteran"));
        scene.metadata()["chapter"] = 3;
    } else {
        scene.find("Door").destroy();
        scene.spawn("Fish")->add<Story>(some_story(hero));
        scene.registry().ctx().erase<Dice>();
        scene.set_name("Ruin");
    }
}

Result<Bytes> reload_settings(ByteView bytes, Format format) {
    return reload(
        some_settings(), [&](Settings& value) { return load_data(game_schema(), value, bytes, {.limits = limits}); },
        [&](const Settings& value) { return saved_settings(value, {.format = format}); });
}

Result<Bytes> reload_archive(ByteView bytes) {
    return reload(
        some_bake(),
        [&](Bake& value) { return load_archive(game_schema().archive_versions(), value, bytes, {.limits = limits}); },
        [](const Bake& value) { return saved_bake(value, false); });
}

Bytes sample_settings(const DataSaveOptions& options) {
    return saved_settings(some_settings(), options);
}

Bytes sample_archive(bool compress) {
    return saved_bake(some_bake(), compress);
}

} // namespace keepsake::test::fuzz
