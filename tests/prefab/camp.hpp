#pragma once

#include <keepsake/keepsake.hpp>

// A game in three generations, whose types, prefabs and level change from each to the next.

namespace keepsake::test::camp {

struct Position {
    float x = 0;
    float y = 0;
};
struct Body {
    int hp = 0;
    Position home = {};
    int width = 0;
    int height = 0;
    /// From the third generation on, in place of width and height.
    int area = 0;
};
struct Mesh {
    int id = 0;
};

inline Schema make_schema(int generation) {
    Schema schema;
    schema.runtime<Mesh>();
    auto position = schema.type<Position>("Position", {.version = generation >= 2 ? 2U : 1U});
    position.field<&Position::x>("x").field<&Position::y>("y");
    if (generation >= 2) {
        position.migrate(1, 2, [](Value& tiles) {
            tiles["x"] = tiles["x"].as<float>().value_or(0) * 16;
            tiles["y"] = tiles["y"].as<float>().value_or(0) * 16;
        });
    }
    auto body = schema.component<Body>("Body", {.version = generation >= 3 ? 2U : 1U});
    body.field<&Body::hp>("hp").field<&Body::home>("home");
    if (generation < 3) {
        body.field<&Body::width>("width").field<&Body::height>("height");
    } else {
        body.field<&Body::area>("area").migrate(1, 2, [](Value& data) {
            const Value width = data.take("width");
            const Value height = data.take("height");
            if (!width.is_null() || !height.is_null()) {
                data["area"] = width.as<int>().value_or(0) * height.as<int>().value_or(0);
            }
        });
    }
    return schema;
}

inline Entity add_part(Entity parent, const char* name, int hp) {
    const Entity part = parent.scene().create(name);
    part.set_parent(parent);
    part.add<Body>().hp = hp;
    return part;
}

inline void build_orc(Entity root) {
    root.add<Body>(Body{.hp = 30, .home = {3, 4}, .width = 2, .height = 3});
    root.add<Mesh>(1);
    add_part(root, "Axe", 5).add<Mesh>(2);
    add_part(root, "Flag", 1);
    add_part(root, "Ring", 11);
    add_part(root, "Ring", 12);
}

inline Entity place(Entity entity, const char* key) {
    entity.set_name(key);
    entity.add<Placed>(key);
    return entity;
}

inline void build_level(Scene& scene, int generation) {
    place(scene.create(), "gate").add<Body>().hp = 100;
    place(scene.create(), "barrel").add<Body>().hp = 10;
    place(scene.spawn("Orc").value(), "chief").get<Body>().hp = 99;
    if (generation >= 2) {
        place(scene.create(), "well").add<Body>().hp = 70;
    }
}

inline void play_first(Scene& scene) {
    scene.find("gate").get<Body>().hp = 40;
    scene.find("barrel").destroy();
    const Entity grok = scene.spawn("Orc").value();
    grok.set_name("Grok");
    grok.get<Body>().home.x = 5;
    const std::vector<Entity> parts = grok.children();
    parts[0].get<Body>().hp = 4;
    parts[1].destroy();
    parts[3].get<Body>().hp = 7;
}

} // namespace keepsake::test::camp
