#include "census.hpp"

#include "../bare_components.hpp"

#include <keepsake/prefabs.hpp>

#include <functional>
#include <string_view>

namespace bench {
namespace {

using ParentOf = std::function<entt::entity(entt::entity)>;

class EntityHash {
public:
    EntityHash(const entt::registry& registry, const ParentOf& parent_of, entt::entity entity) : registry_{registry} {
        for_each_part_component_type([&]<class T>() { add_component<T>(entity); });
        add_component<ks::Name>(entity);
        if (const auto* placed = registry.try_get<ks::Placed>(entity)) {
            add_text(placed->key);
        } else if (const auto* key = registry.try_get<LevelKey>(entity)) {
            add_text(key->key);
        }
        add_reference(parent_of(entity));
        // Fresh instances of a prefab are alike, and a reference must still stay in its own.
        if (const auto* target = registry.try_get<Target>(entity);
            target != nullptr && registry.valid(target->entity)) {
            add(root_of(entity, parent_of) == root_of(target->entity, parent_of));
        }
    }

    [[nodiscard]] std::uint64_t value() const noexcept { return value_; }

private:
    static entt::entity root_of(entt::entity entity, const ParentOf& parent_of) {
        const entt::entity parent = parent_of(entity);
        return parent == entt::null ? entity : root_of(parent, parent_of);
    }

    void add_text(std::string_view text) { value_ = value_ * 0x9e3779b97f4a7c15 + std::hash<std::string_view>{}(text); }
    /// An entity is known by its Transform.
    void add_reference(entt::entity entity) { add_component<Transform>(entity); }

    /// For types without padding.
    void add(const auto& plain) { add_text({reinterpret_cast<const char*>(&plain), sizeof plain}); }
    void add(const ks::Name& name) { add_text(name.value); }
    void add(const Label& label) { add_text(label.text); }
    void add(const Target& target) { add_reference(target.entity); }
    void add(const Inventory& inventory) {
        for (const Item& item : inventory.items) {
            add(item.id);
            add(item.count);
        }
    }

    template <class T>
    void add_component(entt::entity entity) {
        const bool has = registry_.all_of<T>(entity);
        add(has);
        if constexpr (!std::is_empty_v<T>) {
            if (has) {
                add(registry_.get<T>(entity));
            }
        }
    }

    const entt::registry& registry_;
    std::uint64_t value_ = 0;
};

Census count_content(const entt::registry& registry, const ParentOf& parent_of) {
    Census census;
    for (const auto [entity] : registry.storage<entt::entity>()->each()) {
        if (!registry.all_of<ks::Transient>(entity)) {
            census.content += EntityHash{registry, parent_of, entity}.value();
            census.placed += registry.all_of<ks::Placed>(entity) ? 1U : 0U;
        }
    }
    return census;
}

} // namespace

Census take_census(const ks::Scene& scene) {
    Census census =
        count_content(scene.registry(), [&](entt::entity entity) { return scene.entity(entity).parent().handle(); });
    for (const auto [handle] : scene.registry().storage<entt::entity>()->each()) {
        const ks::Entity entity = scene.entity(handle);
        census.instance_parts += ks::prefab_of(entity).empty() ? 0U : 1U;
        census.foreign_ids += (static_cast<std::uint64_t>(entity.id()) & foreign_bit) != 0 ? 1U : 0U;
    }
    return census;
}

Census take_census(const entt::registry& registry) {
    Census census = count_content(registry, [&](entt::entity entity) {
        const auto* links = registry.try_get<Links>(entity);
        return links != nullptr ? links->parent : entt::null;
    });
    const auto* parts = registry.storage<PrefabLink>();
    census.instance_parts = parts != nullptr ? parts->size() : 0;
    return census;
}

} // namespace bench
