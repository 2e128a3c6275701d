#include "scene/game.hpp"

#include <rapidcheck.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <sstream>
#include <string>
#include <variant>

// Worlds are compared through the game's own types and operator==, so that a fault which both the writer and the
// reader have cannot hide itself.
namespace keepsake::test::random_world_test {
namespace {

enum class Rarity : std::uint8_t { common, rare };

struct Item {
    std::string name;
    Rarity rarity = Rarity::common;
    std::vector<Item> contents;

    bool operator==(const Item&) const = default;
};

struct Inventory {
    std::int64_t gold = 0;
    std::uint64_t seed = 0;
    double weight = 0;
    std::chrono::nanoseconds age{};
    Bytes portrait;
    std::optional<Item> held;
    std::map<std::string, std::vector<float>> skills;
    std::variant<std::monostate, std::int16_t, std::string, Position> mark;
    std::vector<entt::entity> followers;
    std::map<entt::entity, bool> trusts;

    bool operator==(const Inventory&) const = default;
};

Schema rich_schema() {
    Schema schema = game_schema();
    schema.enumeration<Rarity>("Rarity").value(Rarity::common, "common").value(Rarity::rare, "rare");
    schema.type<Item>("Item").field<&Item::name>("name").field<&Item::rarity>("rarity").field<&Item::contents>(
        "contents");
    schema.component<Inventory>("Inventory")
        .field<&Inventory::gold>("gold")
        .field<&Inventory::seed>("seed")
        .field<&Inventory::weight>("weight")
        .field<&Inventory::age>("age")
        .field<&Inventory::portrait>("portrait")
        .field<&Inventory::held>("held")
        .field<&Inventory::skills>("skills")
        .field<&Inventory::mark>("mark")
        .field<&Inventory::followers>("followers")
        .field<&Inventory::trusts>("trusts");
    return schema;
}

// Random values. Each choice goes through RapidCheck, which can then shrink a failing world.

std::size_t below(std::size_t bound) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, bound));
}

/// Of any width up to that of T, so that small numbers are as likely as large ones.
template <class T>
T any_integer() {
    const auto bits = *rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>());
    return static_cast<T>(static_cast<T>(bits) >> below(sizeof(T) * 8));
}

/// Any but NaN, which operator== cannot compare.
template <class Real, class Bits>
Real any_real() {
    const Real real = below(2) == 0 ? std::bit_cast<Real>(any_integer<Bits>()) : any_integer<std::int16_t>() / Real{10};
    return std::isnan(real) ? 0 : real;
}

float any_float() {
    return any_real<float, std::int32_t>();
}

double any_double() {
    return any_real<double, std::int64_t>();
}

std::string any_text() {
    const std::array<std::string, 10> pieces{"a", "Z", " ", "\"", "\\", "\n", {'\0'}, "é", "🗡", "__type"};
    std::string text;
    for (std::size_t count = below(4); count > 0; --count) {
        text += pieces.at(below(pieces.size()));
    }
    return text;
}

Bytes any_bytes() {
    Bytes bytes(below(5));
    std::generate(bytes.begin(), bytes.end(), [] { return static_cast<std::byte>(below(256)); });
    return bytes;
}

/// Null now and then, and never Transient.
Entity any_entity(const Scene& scene) {
    std::vector<entt::entity> handles = order_of<entt::entity>(scene);
    std::erase_if(handles, [&](entt::entity handle) { return scene.entity(handle).has<Transient>(); });
    const std::size_t index = below(handles.size() + 1);
    return index < handles.size() ? scene.entity(handles[index]) : Entity{};
}

Item any_item(std::size_t depth) {
    Item item{any_text(), static_cast<Rarity>(below(3)), {}};
    for (std::size_t count = below(depth + 1); count > 0; --count) {
        item.contents.push_back(any_item(depth - 1));
    }
    return item;
}

Inventory any_inventory(const Scene& scene) {
    Inventory inventory;
    inventory.gold = any_integer<std::int64_t>();
    inventory.seed = any_integer<std::uint64_t>();
    inventory.weight = any_double();
    inventory.age = std::chrono::nanoseconds{any_integer<std::int64_t>()};
    inventory.portrait = any_bytes();
    if (below(2) == 1) {
        inventory.held = any_item(2);
    }
    const std::array<decltype(Inventory::mark), 4> marks{std::monostate{}, any_integer<std::int16_t>(), any_text(),
                                                         Position{any_float(), 1}};
    inventory.mark = marks.at(below(marks.size()));
    for (std::size_t count = below(4); count > 0; --count) {
        inventory.skills[any_text()].push_back(any_float());
        inventory.followers.push_back(any_entity(scene).handle());
        if (const Entity trusted = any_entity(scene)) {
            inventory.trusts[trusted.handle()] = below(2) == 1;
        }
    }
    return inventory;
}

Value any_value(const Scene& scene, std::size_t depth) {
    switch (below(depth == 0 ? 8 : 12)) {
    case 0:
        return below(2) == 1;
    case 1:
        return any_integer<std::int64_t>();
    case 2:
        return any_integer<std::uint64_t>();
    case 3:
        return any_double();
    case 4:
        return any_text();
    case 5:
        return any_bytes();
    case 6:
        return Date{any_integer<std::int64_t>(), static_cast<std::uint32_t>(below(1'000'000'000))};
    case 7:
        return any_entity(scene).id();
    case 8:
        return Value::Array{any_value(scene, depth - 1), any_value(scene, depth - 1)};
    case 9:
        return Value::Object{{any_text(), any_value(scene, depth - 1)}};
    case 10:
        return Value::Map{{any_integer<int>(), any_value(scene, depth - 1)}};
    default:
        return Value::Set{any_text(), any_integer<int>()};
    }
}

void edit_at_random(Scene& scene) {
    const Entity entity = any_entity(scene);
    const std::vector<std::function<void()>> edits{
        [&] { scene.create(any_text()); },
        [&] { scene.create().set_parent(entity); },
        [&] { scene.create().add<Health>(static_cast<int>(below(101))); },
        [&] { scene.create().add<Anchor>(any_integer<int>()); },
        [&] { scene.data()[any_text()] = any_value(scene, 2); },
        [&] { entity.destroy(); },
        [&] { scene.registry().destroy(entity.handle()); },
        [&] { entity.set_parent(any_entity(scene), 0); },
        [&] { entity.set_tag(any_integer<std::int64_t>()); },
        [&] { entity.set_active(!entity.active()); },
        [&] { entity.set_guid(Guid::from_text(std::to_string(entt::to_integral(entity.handle())))); },
        [&] { entity.add<Position>(Position{any_float(), any_float()}); },
        [&] { entity.add<Target>(any_entity(scene).handle()); },
        [&] { entity.add<Inventory>(any_inventory(scene)); },
        [&] { entity.add<Enemy>(); },
        [&] { scene.registry().remove<Health, Anchor, Enemy>(entity.handle()); },
        [&] { scene.registry().sort<Health>([](Health a, Health b) { return a.current < b.current; }); },
    };
    edits.at(entity ? below(edits.size()) : 0)();
}

void play_at_random(Scene& scene) {
    for (auto count = *rc::gen::inRange(0, 120); count > 0; --count) {
        edit_at_random(scene);
    }
}

// What the game can see of a world.

/// A file turns references to the dead into null; a snapshot keeps them.
enum class Dead { nulled, kept };

struct EntityPicture {
    std::string name;
    std::int64_t tag = 0;
    bool active = true;
    Guid guid;
    std::vector<Id> children;
    bool enemy = false;
    std::optional<Position> position;
    std::optional<Health> health;
    std::optional<Anchor> anchor;
    std::optional<Target> target;
    std::optional<Inventory> inventory;

    bool operator==(const EntityPicture&) const = default;
};

struct Picture {
    std::map<Id, EntityPicture> entities;
    std::string data;

    bool operator==(const Picture&) const = default;
};

class Photographer {
public:
    Photographer(const Scene& scene, Dead dead) : scene_{&scene}, dead_{dead} {}

    [[nodiscard]] Picture picture() const {
        Picture picture{{}, spell(scene_->data())};
        for (const entt::entity handle : order_of<entt::entity>(*scene_)) {
            picture.entities[scene_->entity(handle).id()] = picture_of(scene_->entity(handle));
        }
        return picture;
    }

private:
    template <class T>
    static std::optional<T> copy_of(Entity entity) {
        return entity.has<T>() ? std::optional{entity.get<T>()} : std::nullopt;
    }

    /// The target's id in place of its handle, since a document keeps only ids.
    [[nodiscard]] entt::entity by_id(entt::entity handle) const {
        if (const Entity entity = scene_->entity(handle)) {
            return static_cast<entt::entity>(entity.id());
        }
        return dead_ == Dead::kept ? handle : no_entity;
    }

    [[nodiscard]] EntityPicture picture_of(Entity entity) const {
        EntityPicture picture{
            .name = std::string{entity.name()},
            .tag = entity.tag(),
            .active = entity.active(),
            .guid = entity.guid(),
            .children = {},
            .enemy = entity.has<Enemy>(),
            .position = copy_of<Position>(entity),
            .health = copy_of<Health>(entity),
            .anchor = copy_of<Anchor>(entity),
            .target = copy_of<Target>(entity),
            .inventory = copy_of<Inventory>(entity),
        };
        for (const Entity child : entity.children()) {
            picture.children.push_back(child.id());
        }
        if (picture.target) {
            picture.target->entity = by_id(picture.target->entity);
        }
        if (picture.inventory) {
            for (entt::entity& follower : picture.inventory->followers) {
                follower = by_id(follower);
            }
            for (const auto& [handle, trust] : std::exchange(picture.inventory->trusts, {})) {
                if (by_id(handle) != no_entity) {
                    picture.inventory->trusts[by_id(handle)] = trust;
                }
            }
        }
        return picture;
    }

    /// Equal for equal content, without Value's operator== or to_json.
    [[nodiscard]] std::string spell(const Value& value) const {
        std::vector<std::string> parts;
        value.visit([&]<class T>(const T& content) {
            if constexpr (std::is_arithmetic_v<T>) {
                std::ostringstream exact;
                exact << std::hexfloat << static_cast<long double>(content);
                parts = {exact.str()};
            } else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, Bytes>) {
                parts = {std::string{ByteView{content}.text()}};
            } else if constexpr (std::is_same_v<T, Date>) {
                parts = {std::to_string(content.seconds) + '.' + std::to_string(content.nanoseconds)};
            } else if constexpr (std::is_same_v<T, Id>) {
                parts = {std::to_string(static_cast<std::uint64_t>(content))};
            } else if constexpr (std::is_same_v<T, Value::Array>) {
                for (const Value& element : content) {
                    parts.push_back(std::to_string(parts.size()) + '=' + spell(element));
                }
            } else if constexpr (std::is_same_v<T, Value::Object>) {
                for (const auto& [key, member] : content) {
                    parts.push_back(key + '=' + spell(member));
                }
            } else if constexpr (std::is_same_v<T, Value::Map>) {
                for (const auto& [key, mapped] : content.entries) {
                    parts.push_back(spell(key) + '=' + spell(mapped));
                }
            } else if constexpr (std::is_same_v<T, Value::Set>) {
                for (const Value& element : content.elements) {
                    parts.push_back(spell(element));
                }
            }
        });
        if (const Id* id = value.get_if<Id>(); id != nullptr && dead_ == Dead::nulled && !scene_->find(*id)) {
            return spell(Value{});
        }
        std::sort(parts.begin(), parts.end());
        std::string text = std::to_string(static_cast<int>(value.kind())) + '(';
        for (const std::string& part : parts) {
            text += part + ',';
        }
        return text + ')';
    }

    const Scene* scene_;
    Dead dead_;
};

Picture picture_of(const Scene& scene, Dead dead) {
    return Photographer{scene, dead}.picture();
}

/// Iteration orders now, then the handles and places that new entities get. It changes the scene.
std::vector<std::vector<entt::entity>> future_of(Scene& scene) {
    std::vector future{order_of<entt::entity>(scene), order_of<Position>(scene), order_of<Health>(scene),
                       order_of<Enemy>(scene),        order_of<Name>(scene),     order_of<Inventory>(scene),
                       order_of<Target>(scene),       create_handles(scene, 30)};
    for (const entt::entity handle : future.back()) {
        scene.entity(handle).add<Anchor>();
    }
    future.push_back(order_of<Anchor>(scene));
    return future;
}

/// The same worlds on every run, unless RC_PARAMS asks for others, such as "seed=2 max_success=5000".
bool holds(const std::function<void()>& property) {
    setenv("RC_PARAMS", "seed=1 max_success=200", /*overwrite=*/0);
    return rc::check([&] { property(); });
}

template <class T>
T must(Result<T> result) {
    if (!result) {
        RC_FAIL(result.error().message);
    }
    return std::move(result).value();
}

KEEPSAKE_EVERY_FORMAT(RandomWorld);

TEST_P(RandomWorld, SurvivesASaveAndALoadOverAnother) {
    const Schema schema = rich_schema();

    EXPECT_TRUE(holds([&] {
        Scene original{schema};
        play_at_random(original);
        Scene loaded{schema};
        play_at_random(loaded);
        RC_LOG() << saved_json(original) << '\n';
        Bytes bytes;

        must(original.save(bytes, options()));
        must(loaded.load(bytes, {.strict = true}));

        RC_ASSERT(picture_of(loaded, Dead::kept) == picture_of(original, Dead::nulled));
        RC_ASSERT(save(loaded) == bytes);
        if (format() == Format::packed) {
            RC_ASSERT(future_of(loaded) == future_of(original));
        }
    }));
}

TEST_P(RandomWorld, SurvivesAChainOfConversionsWithoutItsTypes) {
    const Schema schema = rich_schema();

    EXPECT_TRUE(holds([&] {
        Scene original{schema};
        play_at_random(original);
        RC_LOG() << saved_json(original) << '\n';
        Bytes bytes;
        must(original.save(bytes, options()));

        for (int step = 0; step < 3; ++step) {
            const Encoding& next = every_encoding.at(below(every_encoding.size()));
            RC_LOG() << "to " << next.name << '\n';
            Snapshot snapshot;
            must(decode(bytes, snapshot, {.strict = true}));
            must(encode(snapshot, bytes, next.encode_options()));
            Scene loaded{schema};
            must(loaded.load(bytes, {.strict = true}));

            RC_ASSERT(picture_of(loaded, Dead::kept) == picture_of(original, Dead::nulled));
        }
    }));
}

TEST(RandomEdits, AreUndoneExactlyByARestore) {
    const Schema schema = rich_schema();

    EXPECT_TRUE(holds([&] {
        Scene scene{schema};
        if (below(2) == 1) {
            static_cast<void>(scene.registry().group<Position, Target>(entt::get<>, entt::exclude<Enemy>));
        }
        play_at_random(scene);
        for (std::size_t count = below(3); count > 0; --count) {
            const Entity cursor = scene.create("Cursor");
            cursor.add<Transient>();
            cursor.add<Position>(1.0F, 2.0F);
            cursor.add<Target>();
            cursor.add<Anchor>();
            play_at_random(scene);
        }
        RC_LOG() << saved_json(scene) << '\n';
        const Snapshot snapshot = must(scene.capture());
        const Picture picture = picture_of(scene, Dead::kept);
        const auto future = future_of(scene);

        for (int round = 0; round < 2; ++round) {
            play_at_random(scene);

            RC_ASSERT(must(scene.restore(snapshot)).exact);

            RC_ASSERT(picture_of(scene, Dead::kept) == picture);
            RC_ASSERT(future_of(scene) == future);
        }
    }));
}

} // namespace
} // namespace keepsake::test::random_world_test
