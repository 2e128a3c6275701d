#pragma once

#include "prefab/aquarium.hpp"

namespace keepsake::test::aquarium {

inline Entity add_part(Entity parent, const char* name, int glow = 0) {
    const Entity part = parent.scene().create(name);
    part.set_parent(parent);
    part.add<Glow>(glow);
    return part;
}

/// The first child of that name; null if there is none.
inline Entity child(Entity parent, std::string_view name) {
    const std::vector<Entity> children = parent.children();
    const auto found = std::ranges::find(children, name, &Entity::name);
    return found != children.end() ? *found : Entity{};
}

/// A scene whose library has a Carp with a Fin and a Tail.
class Pond {
protected:
    Pond() {
        prefabs
            .add("Carp",
                 [](Entity root) {
                     root.add<Fish>(Fish{.hp = 10, .size = 3, .home = {1, 2}, .texture = 77});
                     root.add<Shy>();
                     root.add<Sprite>(5);
                     add_part(root, "Fin", 1).add<Follows>(root.handle());
                     add_part(root, "Tail", 2);
                 })
            .value();
        scene.use_prefabs(prefabs);
    }

    Entity spawn(const char* name, const char* prefab = "Carp") {
        const Entity root = scene.spawn(prefab).value();
        root.set_name(name);
        return root;
    }
    void edit(const std::function<void(Entity)>& change, const char* prefab = "Carp") {
        prefabs.edit(prefab, change).value();
    }

    Schema schema = make_schema();
    Prefabs prefabs{schema};
    Scene scene{schema};
};

} // namespace keepsake::test::aquarium
