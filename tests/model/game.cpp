#include "model/game.hpp"

#include <algorithm>
#include <array>
#include <set>

namespace keepsake::test::model {

namespace {

void called() {
    if (on_callback != nullptr) {
        on_callback();
    }
}

void describe_stats(Schema& schema, Build build) {
    auto spell = schema.enumeration<Spell>("Spell").value(Spell::none, "none").value(Spell::fire, "fire").open();
    auto stats = schema.component<Stats>("Stats", {.version = build == Build::later ? 2U : 1U});
    stats.field<&Stats::hp>(build == Build::later ? "life" : "hp")
        .field<&Stats::label>("label")
        .field<&Stats::cells>("cells")
        .field<&Stats::spell>("spell")
        .field<&Stats::tint>("tint", stored_as<std::string>(
                                         [](int tint) {
                                             called();
                                             return std::to_string(tint);
                                         },
                                         [](const std::string& text) {
                                             called();
                                             return std::stoi(text);
                                         }))
        .validate([](const Stats& value) {
            called();
            return value.hp >= 0;
        })
        .on_save([](Entity, Stats&) { called(); })
        .before_load([](Entity, Stats&) { called(); })
        .on_load([](Entity, Stats&) { called(); })
        .on_clone([](const Stats&, Stats&) { called(); });
    if (build != Build::earlier) {
        spell.value(Spell::frost, "frost");
        stats.field<&Stats::bag>("bag");
    }
    if (build == Build::later) {
        stats.migrate(1, 2, [](Value& data) {
            called();
            data["life"] = data.take("hp");
        });
    }
}

Schema describe(Build build) {
    Schema schema;
    schema.component<Serial>("Serial").field<&Serial::number>("number");
    (build == Build::later ? schema.component<Place>("Spot", formerly("Place")) : schema.component<Place>("Place"))
        .field<&Place::x>("x")
        .field<&Place::y>("y");
    schema.component<Pace>("Pace").field<&Pace::speed>("speed");
    schema.component<Shy>("Shy");
    schema.component<Pinned>("Pinned").field<&Pinned::nail>("nail");
    schema.component<Owner>("Owner").field<&Owner::owned>("owned");
    schema.type<Chest>("Chest").field<&Chest::gold>("gold");
    schema.component<Member>("Member").field<&Member::chest>("chest", shared);
    schema.resource<Clock>("Clock").field<&Clock::hour>("hour");
    schema.runtime<Mesh>();
    schema.runtime<Shadow>().not_cloned();
    describe_stats(schema, build);
    if (build != Build::earlier) {
        schema.component<Link>("Link")
            .field<&Link::target>("target")
            .field<&Link::friends>("friends")
            .field<&Link::grudges>("grudges");
        schema.component<Note>("Note").field<&Note::any>("any");
    }
    return schema;
}

Prefabs make_prefabs(Build build) {
    Prefabs prefabs{schema_of(build)};
    prefabs
        .add("Orc",
             [](Entity root) {
                 root.add<Place>(1.0F, 2.0F);
                 root.add<Stats>().bag["tooth"] = 2;
                 root.add<Mesh>(7);
                 const Entity axe = root.scene().create("Axe");
                 axe.set_parent(root);
                 axe.add<Pace>(3.0F);
                 axe.add<Shy>();
                 root.add<Link>().target = axe.handle();
             })
        .value();
    Scene studio{schema_of(build)};
    studio.use_prefabs(prefabs);
    const Entity chief = studio.spawn("Orc").value();
    chief.get<Stats>().hp = 50;
    prefabs.add("Chief", chief, {.nested = true}).value();
    const Entity camp = studio.create("Camp");
    camp.add<Mesh>(8);
    studio.spawn("Chief")->set_parent(camp);
    prefabs.add("Camp", camp, {.nested = true}).value();
    return prefabs;
}

void cast_shadow(entt::registry& registry, entt::entity entity) {
    called();
    registry.emplace_or_replace<Shadow>(entity);
}

void hear(entt::registry& /*registry*/, entt::entity /*entity*/) {
    called();
}

struct Dying {
    std::set<entt::entity> owners;
};

void destroy_owned(entt::registry& registry, entt::entity entity) {
    called();
    std::set<entt::entity>& dying = registry.ctx().get<Dying>().owners;
    const std::vector<entt::entity> owned = registry.get<Owner>(entity).owned;
    // It leaves the set however this ends.
    const auto leave = [entity](std::set<entt::entity>* set) { set->erase(entity); };
    const std::unique_ptr<std::set<entt::entity>, decltype(leave)> scope{&dying, leave};
    dying.insert(entity);
    for (const entt::entity victim : owned) {
        if (registry.valid(victim) && !dying.contains(victim)) {
            registry.destroy(victim);
        }
    }
}

} // namespace

const Schema& schema_of(Build build) {
    static const std::array<Schema, 3> all{describe(Build::earlier), describe(Build::current), describe(Build::later)};
    return all[static_cast<std::size_t>(build)];
}

Game::Game(Build build) : Scene{schema_of(build)} {
    static const std::array<Prefabs, 2> libraries{make_prefabs(Build::current), make_prefabs(Build::later)};
    if (build != Build::earlier) {
        use_prefabs(libraries[build == Build::later ? 1 : 0]);
    }
    entt::registry& world = registry();
    world.ctx().emplace<Dying>();
    world.ctx().emplace<Clock>();
    static_cast<void>(world.group<Place, Pace>());
    world.on_construct<Place>().connect<&cast_shadow>();
    world.on_update<Stats>().connect<&hear>();
    world.on_destroy<Owner>().connect<&destroy_owned>();
}

void Game::build_level() {
    int serial = 0;
    for (const char* key : {"gate", "barrel"}) {
        const Entity entity = create(key);
        entity.add<Serial>(++serial);
        entity.add<Placed>(key);
        entity.add<Place>(static_cast<float>(serial), 0.0F);
        entity.add<Stats>();
        entity.add<Mesh>(serial);
    }
    const Entity guard = spawn("Orc").value();
    guard.add<Placed>("guard");
    guard.get<Stats>().hp = 20;
    guard.add<Serial>(++serial);
    guard.children().front().add<Serial>(++serial);
    // A load leaves a placed entity a guid that the save lacks, as one that a patch gave.
    for (const Entity entity : cast()) {
        entity.set_guid(Guid::from_text("level " + std::to_string(entity.get<Serial>().number)));
    }
    keep_level().value();
}

std::vector<Entity> Game::cast() const {
    std::map<int, Entity> by_serial;
    for (const auto [handle, serial] : registry().view<Serial>().each()) {
        by_serial.emplace(serial.number, entity(handle));
    }
    std::vector<Entity> all;
    all.reserve(by_serial.size());
    for (const auto& [serial, entity] : by_serial) {
        all.push_back(entity);
    }
    return all;
}

} // namespace keepsake::test::model
