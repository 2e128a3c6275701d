#include "engine/engine.hpp"

#include <keepsake/cereal.hpp>
#include <keepsake/glm.hpp>
#include <keepsake/reflect.hpp>

#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>

#include <sstream>

namespace keepsake::test::engine {
namespace {

Schema describe(std::uint32_t version) {
    Schema types;
    types.hierarchy(&Family::parent, &Family::children);
    types.identity(&Identity::uuid);
    types.convert<std::shared_ptr<Texture>, std::string>(
        [](const std::shared_ptr<Texture>& texture) { return texture ? texture->file : ""; },
        [](const std::string& file, Scene& scene) {
            return file.empty() ? nullptr : scene.registry().ctx().get<Assets>().load(file);
        });
    types.convert<Actor, entt::entity>(
        &Actor::entity, [](entt::entity entity, Scene& scene) { return Actor{scene.registry(), entity}; });
    types.enumeration<Layer>("Layer").all_values().flags();
    types.enumeration<Mood>("Moods").all_values();
    auto transform = types.component<Transform>("Transform", {.version = version}).all_fields();
    types.component<Transform>("Previous", named(previous_pool));
    types.component<Sprite>("Sprite").all_fields();
    types.type<Fixture>("Fixture", made_by([] { return Fixture{1}; }))
        .field<&Fixture::radius>("radius")
        .field<&Fixture::sensor_of>("sensor_of");
    auto body = types.component<Body>("Body", {.version = version}, made_by([] { return Body{1}; }))
                    .field<&Body::mass, &Body::set_mass>("mass")
                    .field<&Body::layers>("layers")
                    .field<&Body::fixtures>("fixtures")
                    .field<&Body::named_fixtures>("named");
    types.component<Brain>("Brain").all_fields();
    types.component<Quest>("Quest").whole(by_cereal);
    types.component<Mood>("Mood");
    types.component<std::string>("Label");
    types.component<Cell>("Cell").all_fields();
    types.component<Spark>("Spark").all_fields();
    types.resource<Dice>("Dice").all_fields();
    types.resource<glm::vec3>("Wind", named(wind_variable));
    if (version == 2) {
        transform.migrate(1, 2,
                          [](Value& data) { data["position"]["x"] = data["position"]["x"].as<float>().value() * 100; });
        body.migrate(1, 2, [](Value& data) { data["mass"] = data["mass"].as<float>().value() * 1000; });
    }
    return types;
}

class Painter {
public:
    explicit Painter(Entity top) : registry_{top.scene().registry()}, top_{top.handle()} { paint(top_); }

    std::ostringstream out;

private:
    [[nodiscard]] std::string way_to(entt::entity entity) const {
        if (!registry_.valid(entity)) {
            return entity == entt::null ? "null" : "dead";
        }
        const auto* family = registry_.try_get<Family>(entity);
        const auto* name = registry_.try_get<Name>(entity);
        return entity == top_ ? "top"
                              : (family != nullptr && family->parent != entt::null ? way_to(family->parent) : "") +
                                    "/" + (name != nullptr ? name->value : "");
    }

    [[nodiscard]] std::string way_to(const entt::registry* registry, entt::entity entity) const {
        return entity != entt::null && registry != &registry_ ? "another registry" : way_to(entity);
    }

    [[nodiscard]] std::string way_to(Uuid uuid) const {
        for (const auto [entity, identity] : registry_.view<const Identity>().each()) {
            if (identity.uuid == uuid) {
                return way_to(entity);
            }
        }
        return "nobody";
    }

    void paint(const Transform& transform) {
        out << " at " << transform.position.x << ',' << transform.position.z << ' ' << transform.rotation.w << ','
            << transform.rotation.y << ' ' << transform.world[3][1];
    }

    void paint(const Sprite& sprite) {
        out << " sprite " << (sprite.texture ? sprite.texture->file : "") << ' ' << sprite.folder.generic_string()
            << ' ' << sprite.animation.value();
        for (const auto& frame : sprite.frames) {
            out << ' ' << frame->file;
        }
    }

    void paint(const Body& body) {
        out << " body " << body.mass() << ' ' << static_cast<int>(body.layers);
        for (const Fixture& fixture : body.fixtures) {
            out << ' ' << fixture.radius << way_to(fixture.sensor_of);
        }
        for (const auto& [name, fixture] : body.named_fixtures) {
            out << ' ' << name << fixture.radius << way_to(fixture.sensor_of);
        }
    }

    void paint(Brain brain) {
        out << " brain " << way_to(brain.target.registry(), brain.target.entity()) << ' '
            << way_to(brain.friend_of ? &brain.friend_of.scene().registry() : nullptr, brain.friend_of.handle()) << ' '
            << way_to(brain.leader.registry(), brain.leader.entity()) << ' ' << way_to(brain.home) << ' ' << brain.knows
            << ' ' << brain.weights[2];
        for (; !brain.orders.empty(); brain.orders.pop()) {
            out << ' ' << brain.orders.front();
        }
        for (; !brain.states.empty(); brain.states.pop()) {
            out << ' ' << brain.states.top();
        }
        for (const auto& [level, threat] : brain.threats) {
            out << ' ' << level << way_to(threat);
        }
        for (const std::string& item : brain.loot) {
            out << ' ' << item;
        }
    }

    void paint(const Quest& quest) {
        out << " quest " << quest.title << ' ' << way_to(quest.giver) << ' ' << quest.steps.size() << ' '
            << quest.steps.back();
    }
    void paint(Mood mood) { out << " mood " << static_cast<int>(mood); }
    void paint(const std::string& label) { out << " label " << label; }
    void paint(Cell cell) { out << " cell " << cell.index; }
    void paint(Spark spark) { out << " spark " << spark.heat; }

    template <class... Components>
    void paint_all(entt::entity entity) {
        ((registry_.all_of<Components>(entity) ? paint(registry_.get<Components>(entity)) : void()), ...);
    }

    void paint(entt::entity entity) {
        out << way_to(entity) << (registry_.all_of<Identity>(entity) ? " identified" : "");
        paint_all<Transform, Sprite, Body, Brain, Quest, Mood, std::string, Cell, Spark>(entity);
        if (const auto& previous = registry_.storage<Transform>(previous_pool); previous.contains(entity)) {
            paint(previous.get(entity));
        }
        out << '\n';
        if (const auto* family = registry_.try_get<Family>(entity)) {
            for (const entt::entity child : family->children) {
                registry_.valid(child) ? paint(child) : void(out << "a dead child\n");
            }
        }
    }

    entt::registry& registry_;
    entt::entity top_;
};

} // namespace

std::shared_ptr<Texture> Assets::load(const std::string& file) {
    return loaded.try_emplace(file, std::make_shared<Texture>(Texture{file})).first->second;
}

const Schema& schema(std::uint32_t version) {
    static const Schema first = describe(1);
    static const Schema second = describe(2);
    return version == 1 ? first : second;
}

void attach(entt::registry& registry, entt::entity child, entt::entity parent) {
    if (const entt::entity former = std::exchange(registry.get_or_emplace<Family>(child).parent, parent);
        former != entt::null) {
        std::erase(registry.get<Family>(former).children, child);
    }
    if (parent != entt::null) {
        registry.get_or_emplace<Family>(parent).children.push_back(child);
    }
}

Entity make_knight(Scene& scene) {
    entt::registry& registry = scene.registry();
    const auto create = [&](std::string_view name) {
        const Entity entity = scene.create(name);
        entity.add<Identity>(Uuid{0x1234'5678'9abc'0000U + entt::to_integral(entity.handle())});
        return entity;
    };
    const Entity knight = create("Knight");
    const Entity shield = create("Shield");
    const Entity sword = create("Sword");
    attach(registry, sword.handle(), knight.handle());
    attach(registry, shield.handle(), knight.handle());

    knight.add<Transform>(glm::vec3{1.5F, 2, 3}, glm::quat{0.5F, 0.25F, 0.125F, 0}).world[3][1] = 9;
    registry.storage<Transform>(previous_pool).emplace(knight.handle(), glm::vec3{0.5F, 0, 0});
    auto& assets = registry.ctx().get<Assets>();
    knight.add<Sprite>(Sprite{assets.load("knight.png"),
                              {assets.load("walk.png"), assets.load("knight.png")},
                              "art/heroes",
                              entt::hashed_string{"walk"}});
    Body& body = knight.add<Body>(80.0F);
    body.layers = Layer{1025};
    body.fixtures.emplace_back(0.5F).sensor_of = shield.handle();
    body.named_fixtures.emplace("reach", 2.0F).first->second.sensor_of = sword.handle();

    Brain& brain = knight.add<Brain>();
    brain.target = {registry, sword.handle()};
    brain.friend_of = shield;
    brain.leader = {registry, knight.handle()};
    brain.home = shield.get<Identity>().uuid;
    brain.knows.set(69).set(2);
    brain.orders = std::queue<std::string>{{"march", "halt"}};
    brain.states = std::stack<std::int32_t>{{1, 2, 3}};
    brain.threats = {{5, sword.handle()}, {5, shield.handle()}, {1, knight.handle()}};
    brain.loot = {"coin", "coin", "gem"};
    brain.weights[2] = 0.25F;

    knight.add<Quest>(Quest{"Slay it", sword.handle(), {3, 4}});
    knight.add<Mood>(Mood::angry);
    sword.add<std::string>("Sting");
    registry.emplace<Cell>(sword.handle(), Cell{12});
    shield.add<Spark>(3);
    return knight;
}

void make_weather(Scene& scene) {
    Dice& dice = scene.registry().ctx().emplace<Dice>();
    dice.fast.discard(700);
    dice.wide.discard(5);
    dice.slow.discard(31);
    dice.shuffled.discard(3);
    dice.small.discard(2);
    scene.registry().ctx().emplace_as<glm::vec3>(wind_variable, 4.0F, 0.0F, 1.0F);
}

std::string picture(Entity top) {
    return Painter{top}.out.str();
}

std::string picture(Scene& scene) {
    entt::registry& registry = scene.registry();
    std::multiset<std::string> roots;
    for (const auto [entity, identity] : registry.view<const Identity>().each()) {
        if (const auto* family = registry.try_get<Family>(entity); family == nullptr || family->parent == entt::null) {
            roots.insert(std::to_string(identity.uuid.number) + " " + picture(scene.entity(entity)));
        }
    }
    std::ostringstream out;
    std::ranges::copy(roots, std::ostream_iterator<std::string>{out});
    const auto& cells = registry.storage<Cell>();
    out << scene.entity_count() << " entities, and the index is off by " << cells.count - std::ssize(cells);
    if (const auto* dice = registry.ctx().find<Dice>()) {
        // Past the end of each engine's block.
        const auto roll = [&](auto engine) {
            std::uint64_t sum = 0;
            for (int i = 0; i < 700; ++i) {
                sum = sum * 31 + engine();
            }
            out << ' ' << sum;
        };
        roll(dice->fast), roll(dice->wide), roll(dice->slow), roll(dice->shuffled), roll(dice->small);
        out << " wind " << registry.ctx().get<glm::vec3>(wind_variable).x;
    }
    return out.str();
}

} // namespace keepsake::test::engine
