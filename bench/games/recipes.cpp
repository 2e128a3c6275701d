#include "recipes.hpp"

#include "../check.hpp"
#include "census.hpp"

#include <charconv>
#include <string>
#include <string_view>

namespace bench {
namespace {

void fill_instances(ks::Scene& scene, std::size_t size, Side side) {
    Spawner spawner{scene, Catalog::without_meshes(), side};
    spawner.renew(spawner.spawn(size), size / 10);
}

void fill_placed(ks::Scene& scene, std::size_t size, Side side) {
    entt::registry& registry = scene.registry();
    fill_reference_world(registry, size);
    for (const auto [entity] : registry.storage<entt::entity>().each()) {
        std::string key = "prop_" + std::to_string(entt::to_entity(entity));
        if (side == Side::keepsake) {
            registry.emplace<ks::Placed>(entity, std::move(key));
        } else {
            registry.emplace<LevelKey>(entity, std::move(key));
        }
    }
}

void fill_one_instance(ks::Scene& scene, std::size_t size, Side side) {
    const std::size_t parts = Catalog::without_meshes().blueprints().front().parts.size();
    fill_reference_world(scene.registry(), size - parts);
    Spawner{scene, Catalog::without_meshes(), side}.spawn(parts);
}

ks::Bytes save_reference_world(std::size_t size, ks::Format format) {
    ks::Bytes bytes;
    check_clean(reference_world(size).scene().save(bytes, {.format = format}));
    return bytes;
}

/// Gives each entity whose id is below `end` a random 64-bit one, in references too.
std::string with_foreign_ids(std::string_view json, std::uint64_t end) {
    constexpr std::string_view key = R"("id":)";
    std::string out;
    for (std::size_t at = json.find(key); at != std::string_view::npos; at = json.find(key)) {
        out += json.substr(0, at + key.size());
        json.remove_prefix(at + key.size());
        std::uint64_t id = 0;
        const char* after = std::from_chars(json.data(), json.data() + json.size(), id).ptr;
        json.remove_prefix(static_cast<std::size_t>(after - json.data()));
        const bool is_item = json.starts_with(R"(,"count")");
        out += std::to_string(id < end && !is_item ? Random{id}.integer(foreign_bit, ~std::uint64_t{1}) : id);
    }
    return out += json;
}

void load_with_foreign_ids(ks::Scene& scene, std::size_t size, std::uint64_t end) {
    const ks::Bytes json = save_reference_world(size, ks::Format::json);
    const std::string edited = with_foreign_ids(ks::ByteView{json}.text(), end);
    check_clean(scene.load(edited));
}

void fill_one_foreign_id(ks::Scene& scene, std::size_t size, Side side) {
    const auto lowest = static_cast<std::uint64_t>(reference_world(size).scene().roots().front().id());
    load_with_foreign_ids(scene, size, side == Side::keepsake ? lowest + 1 : 0);
}

void fill_foreign_ids(ks::Scene& scene, std::size_t size, Side side) {
    load_with_foreign_ids(scene, size, side == Side::keepsake ? foreign_bit : 0);
}

void add_camera(ks::Scene& scene) {
    scene.create().add<ks::Transient>();
}

/// The camera has a handle that the save wants.
void fill_camera(ks::Scene& scene, std::size_t size, Side side) {
    if (side == Side::keepsake) {
        add_camera(scene);
    }
    check_clean(scene.load(save_reference_world(size, ks::Format::packed)));
}

std::vector<ks::Entity> load_level(ks::Scene& scene, std::size_t size) {
    ks::Scene editor{games_schema};
    fill_placed(editor, size, Side::keepsake);
    ks::Bytes json;
    check_clean(editor.save(json, {.format = ks::Format::json}));
    const ks::Result<ks::LoadReport> report = scene.load(json);
    check_clean(report);
    return report->entities;
}

void fill_game(ks::Scene& scene, std::size_t size, Side side) {
    add_camera(scene);
    const std::vector<ks::Entity> level = load_level(scene, size / 5);

    // Play makes instances and plain entities by turns: three parts for each plain one.
    Spawner spawner{scene, Catalog::with_meshes(), side};
    Random random{5};
    std::vector<ks::Entity> roots;
    for (std::size_t i = 0; i < size / 5; ++i) {
        if (i % (Catalog::part_count / 3) == 0) {
            const std::vector<ks::Entity> made = spawner.spawn(Catalog::part_count);
            roots.insert(roots.end(), made.begin(), made.end());
        }
        if (auto* target = scene.entity(create_reference_entity(scene.registry(), i, random)).try_get<Target>()) {
            target->entity = level[random.integer<std::size_t>(0, level.size() - 1)].handle();
        }
    }
    spawner.renew(roots, size * 3 / 5 / 10);
}

} // namespace

const std::array<Recipe, 6> feature_recipes{{
    {.name = "instances", .fill = fill_instances, .churns_instances = true},
    {.name = "placed", .fill = fill_placed},
    {.name = "one_instance", .fill = fill_one_instance},
    {.name = "one_foreign_id", .fill = fill_one_foreign_id},
    {.name = "camera", .fill = fill_camera},
    {.name = "foreign_ids", .fill = fill_foreign_ids},
}};

const Recipe game_recipe{.name = "game", .fill = fill_game, .catalog = Catalog::with_meshes};

} // namespace bench
