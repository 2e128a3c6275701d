#pragma once

#include <keepsake/keepsake.hpp>

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace keepsake::test::model {

// A small game that has something of every feature, and an oracle that reads its registry.

/// Names an entity for the oracle, whatever its handle and id are. Entities without one do not count.
struct Serial {
    int number = 0;
};
/// A group owns these two. A listener gives each Place a Shadow.
struct Place {
    float x = 0;
    float y = 0;
};
struct Pace {
    float speed = 0;
};
struct Shadow {
    int depth = 0;
};
/// Never saved.
struct Mesh {
    int handle = 0;
};
struct Shy {};
struct Pinned {
    static constexpr bool in_place_delete = true;
    int nail = 0;
};

enum class Spell : std::uint8_t { none, fire, frost };

struct Stats {
    int hp = 10;
    std::string label;
    std::vector<int> cells;
    std::map<std::string, int> bag;
    Spell spell = Spell::none;
    /// Through a converter.
    int tint = 0;
};
struct Link {
    entt::entity target = entt::null;
    std::vector<entt::entity> friends;
    std::map<entt::entity, int> grudges;
};
struct Note {
    Value any;
};
/// A listener destroys what it owns along with it.
struct Owner {
    std::vector<entt::entity> owned;
};
struct Chest {
    int gold = 0;
};
struct Member {
    std::shared_ptr<Chest> chest;
};
struct Clock {
    int hour = 0;
};

enum class Build : std::uint8_t {
    /// It lacks Link, Note, Stats.bag, Spell::frost and the prefabs.
    earlier,
    current,
    /// It has migrated Stats and renamed Place.
    later,
};

/// Every converter, validator, migration, hook and listener of the game calls it, if it is set.
inline void (*on_callback)() = nullptr;

[[nodiscard]] const Schema& schema_of(Build build);

class Game : public Scene {
public:
    explicit Game(Build build = Build::current);

    /// Placed entities and a placed instance, with serials below 100.
    void build_level();
    /// Those with a Serial, by it.
    [[nodiscard]] std::vector<Entity> cast() const;
};

/// What each entity is, by its serial; 0 is the scene. References are serials, and null unless they are in the picture.
using Picture = std::map<int, std::string>;

struct PictureOptions {
    std::function<bool(Entity)> shows = {};
    bool has_guids = true;
    bool has_scene = true;
};

[[nodiscard]] Picture picture_of(const Scene& scene, const PictureOptions& options = {});
/// Empty if they are equal.
[[nodiscard]] std::string difference(const Picture& expected, const Picture& found);

} // namespace keepsake::test::model
