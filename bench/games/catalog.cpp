#include "catalog.hpp"

#include "../check.hpp"

namespace bench {
namespace {

/// Counted through, part `i` is like entity `i` of the reference world: so Knight, Horse and Turret have a Target.
std::vector<Blueprint> draw_blueprints() {
    return {
        {{{"Knight"}, {"Body"}, {"Arm", 1}, {"Sword", 2}, {"Shield", 1}}},
        {{{"Coin"}}},
        {{{"Archer"}, {"Bow"}, {"Quiver"}}},
        {{{"Cart"}, {"Horse"}, {"FrontWheels"}, {"RearWheels"}}},
        {{{"Torch"}, {"Flame"}}},
        {{{"Rock"}}},
        {{{"Tree"}, {"Trunk"}, {"Crown", 1}}},
        {{{"Tower"}, {"Turret"}, {"Barrel", 1}, {"Flag"}, {"Storeroom"}}},
    };
}

} // namespace

const Catalog& Catalog::without_meshes() {
    static const Catalog catalog{false};
    return catalog;
}

const Catalog& Catalog::with_meshes() {
    static const Catalog catalog{true};
    return catalog;
}

Catalog::Catalog(bool has_meshes) : blueprints_{draw_blueprints()} {
    ks::Scene workshop{games_schema};
    Random random{3};
    std::uint32_t number = 0;
    for (Blueprint& blueprint : blueprints_) {
        for (Part& part : blueprint.parts) {
            part.model = create_reference_entity(models_, number, random);
            if (auto* health = models_.try_get<Health>(part.model)) {
                health->current = health->max;
            }
            if (has_meshes && number % 2 == 0) {
                models_.emplace<Mesh>(part.model, number);
            }
            ++number;
        }
        check(prefabs_.add(blueprint.name(), build_by_hand(workshop, blueprint)).has_value(), "a prefab was refused");
    }
    check(number == part_count, "the prefabs have another number of parts");
}

ks::Entity Catalog::build_by_hand(ks::Scene& scene, const Blueprint& blueprint) const {
    std::vector<ks::Entity> entities;
    entities.reserve(blueprint.parts.size());
    for (const Part& part : blueprint.parts) {
        entities.push_back(scene.create(part.name));
    }
    for (std::size_t i = 0; i < entities.size(); ++i) {
        const Part& part = blueprint.parts[i];
        if (i != 0) {
            entities[i].set_parent(entities[part.parent]);
        }
        for_each_part_component_type([&]<class T>() {
            if (models_.all_of<T>(part.model)) {
                scene.registry().storage<T>().push(entities[i].handle(), models_.storage<T>()->value(part.model));
            }
        });
        if (auto* target = entities[i].try_get<Target>()) {
            target->entity = entities[blueprint.target_of(i)].handle();
        }
    }
    return entities.front();
}

} // namespace bench
