#pragma once

#include <keepsake/keepsake.hpp>

#include <entt/entity/handle.hpp>
#include <glm/gtc/quaternion.hpp>
#include <glm/mat4x4.hpp>

#include <bitset>
#include <map>
#include <queue>
#include <random>
#include <set>
#include <stack>

// An engine that was written without Keepsake in mind.

namespace keepsake::test::engine {

struct Uuid {
    std::uint64_t number = 0;
    friend bool operator==(const Uuid&, const Uuid&) = default;
};

struct Identity {
    Uuid uuid;
};

struct Family {
    entt::entity parent = entt::null;
    std::vector<entt::entity> children;
};

struct Transform {
    glm::vec3 position{0};
    glm::quat rotation{1, 0, 0, 0};
    glm::mat4 world{1};
};

struct Texture {
    std::string file;
};

/// In the registry's context.
struct Assets {
    std::shared_ptr<Texture> load(const std::string& file);
    std::map<std::string, std::shared_ptr<Texture>> loaded;
};

struct Sprite {
    std::shared_ptr<Texture> texture;
    std::vector<std::shared_ptr<Texture>> frames;
    std::filesystem::path folder;
    entt::hashed_string animation;
};

enum class Layer : std::uint16_t { ground = 1, water = 2, air = 1024 };
enum class Mood : std::uint8_t { calm, angry };

struct Fixture {
    explicit Fixture(float size) : radius{size} {}
    float radius;
    entt::entity sensor_of = entt::null;
};

class Body {
public:
    explicit Body(float mass) : mass_{mass} {}
    [[nodiscard]] float mass() const { return mass_; }
    void set_mass(float mass) { mass_ = mass; }

    Layer layers = Layer::ground;
    std::vector<Fixture> fixtures;
    std::map<std::string, Fixture> named_fixtures;

private:
    float mass_;
};

/// The engine's own wrapper.
class Actor {
public:
    Actor() = default;
    Actor(entt::registry& registry, entt::entity entity) : registry_{&registry}, entity_{entity} {}
    [[nodiscard]] entt::registry* registry() const { return registry_; }
    [[nodiscard]] entt::entity entity() const { return entity_; }

private:
    entt::registry* registry_ = nullptr;
    entt::entity entity_ = entt::null;
};

struct Brain {
    entt::handle target;
    Entity friend_of;
    Actor leader;
    Uuid home;
    std::bitset<70> knows;
    std::queue<std::string> orders;
    std::stack<std::int32_t> states;
    std::multimap<std::int32_t, entt::entity> threats;
    std::multiset<std::string> loot;
    float weights[3] = {};
};

/// It has been saved by cereal for years.
class Quest {
public:
    std::string title;
    entt::entity giver = entt::null;
    std::vector<std::int32_t> steps;

    template <class Archive>
    void serialize(Archive& archive) {
        archive(title, giver, steps);
    }
};

struct Dice {
    std::mt19937 fast{7};
    std::mt19937_64 wide{7};
    std::ranlux24 slow{7};
    std::knuth_b shuffled{7};
    std::minstd_rand small{7};
};

/// Its pool counts what it holds.
struct Cell {
    std::int32_t index = 0;
};

class CellIndex : public entt::storage<Cell> {
public:
    using entt::storage<Cell>::basic_storage;

    Cell& emplace(entt::entity entity, Cell cell = {}) {
        ++count;
        return entt::storage<Cell>::emplace(entity, cell);
    }

    std::ptrdiff_t count = 0;

protected:
    void pop(basic_iterator first, basic_iterator last) override {
        count -= last - first;
        entt::storage<Cell>::pop(first, last);
    }
    void pop_all() override {
        count = 0;
        entt::storage<Cell>::pop_all();
    }
};

/// Its pool has no signals.
struct Spark {
    std::int32_t heat = 0;
};

inline constexpr entt::id_type previous_pool = 41;
inline constexpr entt::id_type wind_variable = 42;

} // namespace keepsake::test::engine

template <>
struct entt::storage_type<keepsake::test::engine::Cell> {
    using type = entt::sigh_mixin<keepsake::test::engine::CellIndex>;
}; // NOLINT(readability-identifier-naming)

template <>
struct entt::storage_type<keepsake::test::engine::Spark> {
    using type = entt::storage<keepsake::test::engine::Spark>;
}; // NOLINT(readability-identifier-naming)

namespace keepsake::test::engine {

/// At version 2 a Transform is in centimetres, and a Body in grams.
[[nodiscard]] const Schema& schema(std::uint32_t version = 1);

struct World {
    explicit World(std::uint32_t version = 1) : scene{schema(version)} { scene.registry().ctx().emplace<Assets>(); }

    Scene scene;
};

/// As the engine does it, with no word to Keepsake.
void attach(entt::registry& registry, entt::entity child, entt::entity parent);

/// A Knight with a Sword and a Shield, whose references stay among the three.
Entity make_knight(Scene& scene);
/// The resources.
void make_weather(Scene& scene);

/// All that the objects of an entity and those below it hold, read without Keepsake. Others are named by their way from
/// `top`, so a copy looks like its source.
[[nodiscard]] std::string picture(Entity top);
/// That of each root with its UUID, and the resources.
[[nodiscard]] std::string picture(Scene& scene);

} // namespace keepsake::test::engine
