#include "bare_components.hpp"
#include "cereal_archives.hpp"
#include "contenders.hpp"

// cereal finds each `serialize` by argument-dependent look-up.

namespace cereal {

void serialize(auto& archive, ks::Name& name) {
    archive(name.value);
}

void serialize(auto& archive, ks::Placed& placed) {
    archive(placed.key);
}

} // namespace cereal

namespace bench {

void serialize(auto& archive, Vec3& vector) {
    archive(make_nvp("x", vector.x), make_nvp("y", vector.y), make_nvp("z", vector.z));
}

void serialize(auto& archive, Quat& quat) {
    archive(make_nvp("x", quat.x), make_nvp("y", quat.y), make_nvp("z", quat.z), make_nvp("w", quat.w));
}

void serialize(auto& archive, Transform& transform) {
    archive(make_nvp("position", transform.position), make_nvp("rotation", transform.rotation),
            make_nvp("scale", transform.scale));
}

void serialize(auto& archive, Velocity& velocity) {
    archive(make_nvp("x", velocity.x), make_nvp("y", velocity.y), make_nvp("z", velocity.z));
}

void serialize(auto& archive, Health& health) {
    archive(make_nvp("current", health.current), make_nvp("max", health.max));
}

void serialize(auto& archive, Target& target) {
    archive(make_nvp("entity", target.entity));
}

void serialize(auto& archive, Label& label) {
    archive(make_nvp("text", label.text));
}

void serialize(auto& archive, Item& item) {
    archive(make_nvp("id", item.id), make_nvp("count", item.count));
}

void serialize(auto& archive, Inventory& inventory) {
    archive(make_nvp("items", inventory.items));
}

void serialize(auto& archive, Links& links) {
    archive(links.parent, links.first_child, links.next);
}

void serialize(auto& archive, PrefabLink& link) {
    archive(link.prefab, link.part, link.root);
}

namespace {

struct ReferencePools {
    void operator()(auto snapshot, auto& archive) const { transfer_world(std::move(snapshot), archive); }
};

struct GamePools {
    void operator()(auto snapshot, auto& archive) const {
        snapshot.template get<entt::entity>(archive);
        for_each_component_type([&]<class T>() { snapshot.template get<T>(archive); });
        snapshot.template get<ks::Name>(archive);
        snapshot.template get<ks::Placed>(archive);
        snapshot.template get<Links>(archive);
        snapshot.template get<PrefabLink>(archive);
    }
};

template <class Archive, class Pools = ReferencePools>
void save(World& world, ks::Bytes& out) {
    save_with_cereal<Archive, Pools>(world.registry(), out);
}

template <class Archive, class Pools = ReferencePools>
void load(ks::ByteView bytes, World& world) {
    load_with_cereal<Archive, Pools>(bytes, world.registry());
}

} // namespace

const Contender contenders::cereal_binary{"cereal", save<cereal::BinaryOutputArchive>,
                                          load<cereal::BinaryInputArchive>};
const Contender contenders::cereal_json{"cereal_json", save<cereal::JSONOutputArchive>, load<cereal::JSONInputArchive>};
const Contender contenders::cereal_game{"cereal", save<cereal::BinaryOutputArchive, GamePools>,
                                        load<cereal::BinaryInputArchive, GamePools>};

} // namespace bench
