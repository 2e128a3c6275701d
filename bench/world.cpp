#include "world.hpp"

#include "components.hpp"
#include "random.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <type_traits>
#include <utility>
#include <vector>

namespace bench {
namespace {

const ks::Schema reference_schema = describe_components();

Transform random_transform(Random& random) {
    const float half_yaw = random.within(std::numbers::pi_v<float>) / 2;
    return {.position = {random.within(1000), random.within(1000), random.within(1000)},
            .rotation = {0, std::sin(half_yaw), 0, std::cos(half_yaw)},
            .scale = {1, 1, 1}};
}

Inventory random_inventory(Random& random) {
    Inventory inventory{std::vector<Item>(random.integer<std::size_t>(0, 8))};
    for (Item& item : inventory.items) {
        item = {.id = random.integer<std::uint32_t>(0, 999), .count = random.integer<std::uint16_t>(1, 99)};
    }
    return inventory;
}

/// `count` distinct numbers below `size`, in random order.
std::vector<std::size_t> pick(std::size_t count, std::size_t size, Random& random) {
    std::vector<std::size_t> numbers(size);
    std::iota(numbers.begin(), numbers.end(), std::size_t{0});
    for (std::size_t i = 0; i < count; ++i) {
        std::swap(numbers[i], numbers[random.integer(i, size - 1)]);
    }
    numbers.resize(count);
    return numbers;
}

template <class T>
bool same_pool(const entt::registry& left, const entt::registry& right) {
    const auto ours = left.view<T>();
    const auto theirs = right.view<T>();
    return ours.size() == theirs.size() && std::all_of(ours.begin(), ours.end(), [&](entt::entity entity) {
               if constexpr (std::is_class_v<T> && !std::is_empty_v<T>) {
                   return theirs.contains(entity) && ours[entity] == theirs[entity];
               } else {
                   return theirs.contains(entity);
               }
           });
}

} // namespace

ks::Schema describe_all_but_health() {
    ks::Schema schema;
    schema.type<Vec3>("Vec3").field<&Vec3::x>("x").field<&Vec3::y>("y").field<&Vec3::z>("z");
    schema.type<Quat>("Quat").field<&Quat::x>("x").field<&Quat::y>("y").field<&Quat::z>("z").field<&Quat::w>("w");
    schema.type<Item>("Item").field<&Item::id>("id").field<&Item::count>("count");
    schema.component<Transform>("Transform")
        .field<&Transform::position>("position")
        .field<&Transform::rotation>("rotation")
        .field<&Transform::scale>("scale");
    schema.component<Velocity>("Velocity").field<&Velocity::x>("x").field<&Velocity::y>("y").field<&Velocity::z>("z");
    schema.component<Enemy>("Enemy");
    schema.component<Target>("Target").field<&Target::entity>("entity");
    schema.component<Label>("Label").field<&Label::text>("text");
    schema.component<Inventory>("Inventory").field<&Inventory::items>("items");
    return schema;
}

ks::Schema describe_components() {
    ks::Schema schema = describe_all_but_health();
    schema.component<Health>("Health").field<&Health::current>("current").field<&Health::max>("max");
    return schema;
}

entt::entity create_reference_entity(entt::registry& registry, std::size_t i, Random& random) {
    const entt::entity entity = registry.create();
    registry.emplace<Transform>(entity, random_transform(random));
    if (i % 2 == 0) {
        registry.emplace<Velocity>(entity, Velocity{random.within(10), random.within(10), random.within(10)});
    }
    if (i % 4 < 2) {
        registry.emplace<Health>(entity, Health{.current = random.integer(1, 100), .max = 100});
    }
    if (i % 4 == 1) {
        registry.emplace<Enemy>(entity);
    }
    if (i % 10 == 0) {
        registry.emplace<Target>(entity);
    }
    if (i % 10 == 1) {
        registry.emplace<Label>(entity, random.text(8, 24));
    }
    if (i % 20 == 3) {
        registry.emplace<Inventory>(entity, random_inventory(random));
    }
    return entity;
}

void fill_reference_world(entt::registry& registry, std::size_t size) {
    Random random{1};
    std::vector<entt::entity> entities(size);
    for (std::size_t i = 0; i < size; ++i) {
        entities[i] = create_reference_entity(registry, i, random);
    }

    // As in a game that has run for a while, this leaves the pools out of entity order.
    const std::vector<std::size_t> reborn = pick(size / 10, size, random);
    for (const std::size_t i : reborn) {
        registry.destroy(entities[i]);
    }
    for (const std::size_t i : reborn) {
        entities[i] = create_reference_entity(registry, i, random);
    }

    for (std::size_t i = 0; i < size; ++i) {
        if (auto* target = registry.try_get<Target>(entities[i])) {
            target->entity = entities[(i + random.integer<std::size_t>(1, size - 1)) % size];
        }
    }
}

ks::Scene& World::scene() {
    return scene_ ? *scene_ : scene_.emplace(reference_schema, registry_);
}

SecondThread::SecondThread(World& world) : scene_{world.scene()} {
    static const ks::Executor executor = ks::thread_executor();
    scene_.set_executor(executor);
}

World& Worlds::of_size(std::size_t size) {
    const auto [entry, is_new] = worlds_.try_emplace(size);
    if (is_new) {
        fill_reference_world(entry->second.registry(), size);
    }
    return entry->second;
}

World& reference_world(std::size_t size) {
    static Worlds worlds;
    return worlds.of_size(size);
}

std::vector<entt::entity> Activity::pick_alive(std::size_t count) {
    const entt::sparse_set& entities = registry_.storage<entt::entity>();
    std::vector<bool> seen(entities.free_list());
    std::vector<entt::entity> picked;
    while (picked.size() < count) {
        const auto position = random_.integer<std::size_t>(0, entities.free_list() - 1);
        if (!seen[position] && registry_.all_of<Transform>(entities[position])) {
            seen[position] = true;
            picked.push_back(entities[position]);
        }
    }
    return picked;
}

std::size_t Activity::move() {
    const std::vector<entt::entity> moved = pick_alive(registry_.storage<entt::entity>().free_list() / 100);
    for (const entt::entity entity : moved) {
        registry_.get<Transform>(entity).position = random_transform(random_).position;
    }
    return moved.size();
}

void Activity::churn() {
    const std::vector<entt::entity> doomed = pick_alive(registry_.storage<entt::entity>().free_list() / 1000);
    registry_.destroy(doomed.begin(), doomed.end());
    for (std::size_t i = 0; i < doomed.size(); ++i) {
        if (auto* target = registry_.try_get<Target>(create_reference_entity(registry_, spawned_++, random_))) {
            target->entity = pick_alive(1).front();
        }
    }
}

bool same_content(const entt::registry& left, const entt::registry& right) {
    bool same = same_pool<entt::entity>(left, right);
    for_each_component_type([&]<class T>() { same = same && same_pool<T>(left, right); });
    return same;
}

} // namespace bench
