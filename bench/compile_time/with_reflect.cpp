// As with_keepsake.cpp, with the fields found by all_fields(). scripts/bench-compile times the compiler on it.

#include "components.hpp"

#include <keepsake/keepsake.hpp>
#include <keepsake/reflect.hpp>

void describe(keepsake::Schema& schema) {
    schema.component<Position>("Position").all_fields();
    schema.component<Rotation>("Rotation").all_fields();
    schema.component<Velocity>("Velocity").all_fields();
    schema.component<Health>("Health").all_fields();
    schema.component<Mana>("Mana").all_fields();
    schema.component<Armour>("Armour").all_fields();
    schema.component<Team>("Team").all_fields();
    schema.component<Score>("Score").all_fields();
    schema.component<Timer>("Timer").all_fields();
    schema.component<Light>("Light").all_fields();
    schema.component<Collider>("Collider").all_fields();
    schema.component<Target>("Target").all_fields();
    schema.component<Owner>("Owner").all_fields();
    schema.component<Label>("Label").all_fields();
    schema.component<Sprite>("Sprite").all_fields();
    schema.component<Sound>("Sound").all_fields();
    schema.component<Inventory>("Inventory").all_fields();
    schema.component<Path>("Path").all_fields();
    schema.component<Squad>("Squad").all_fields();
    schema.component<Dialogue>("Dialogue").all_fields();
}

bool save(const keepsake::Scene& scene, keepsake::Bytes& out) {
    return scene.save(out).has_value();
}

bool load(keepsake::Scene& scene, keepsake::ByteView bytes) {
    return scene.load(bytes).has_value();
}
