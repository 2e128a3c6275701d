// Loads Keepsake's JSON with simdjson's On Demand, as a game that knows its own files would: keys are expected in
// their order, whatever the world does not use is skipped, the input is already padded and the parser is reused.

#include "check.hpp"
#include "contenders.hpp"

#include <simdjson.h>

namespace bench {
namespace {

using JsonArray = simdjson::ondemand::array;
using JsonObject = simdjson::ondemand::object;

float real_at(JsonObject& object, std::string_view key) {
    return static_cast<float>(object.find_field(key).get_double().value());
}

template <class T>
T integer_at(JsonObject& object, std::string_view key) {
    return static_cast<T>(object.find_field(key).get_int64().value());
}

template <class T>
T read_xyz(JsonObject object) {
    return {real_at(object, "x"), real_at(object, "y"), real_at(object, "z")};
}

Quat read_quat(JsonObject object) {
    return {real_at(object, "x"), real_at(object, "y"), real_at(object, "z"), real_at(object, "w")};
}

entt::entity read_reference(simdjson::ondemand::value value) {
    if (value.type() == simdjson::ondemand::json_type::null) {
        return entt::null;
    }
    JsonObject reference = value.find_field("__entityRef");
    return integer_at<entt::entity>(reference, "id");
}

class SimdjsonLoader {
public:
    explicit SimdjsonLoader(entt::registry& registry) : registry_{registry} {}

    void read_entities(JsonArray entities) {
        for (JsonObject object : entities) {
            const entt::entity entity = registry_.create(integer_at<entt::entity>(object, "id"));
            for (JsonObject component : object.find_field("components")) {
                read_component(entity, component);
            }
        }
    }

private:
    void read_component(entt::entity entity, JsonObject& component) {
        const simdjson::ondemand::raw_json_string type = component.find_field("type");
        JsonObject data = component.find_field("data");
        if (type == "Transform") {
            transforms_.emplace(entity, Transform{read_xyz<Vec3>(data.find_field("position")),
                                                  read_quat(data.find_field("rotation")),
                                                  read_xyz<Vec3>(data.find_field("scale"))});
        } else if (type == "Velocity") {
            velocities_.emplace(entity, read_xyz<Velocity>(data));
        } else if (type == "Health") {
            healths_.emplace(entity,
                             Health{integer_at<std::int32_t>(data, "current"), integer_at<std::int32_t>(data, "max")});
        } else if (type == "Enemy") {
            enemies_.emplace(entity);
        } else if (type == "Target") {
            targets_.emplace(entity, read_reference(data.find_field("entity")));
        } else if (type == "Label") {
            labels_.emplace(entity, std::string{data.find_field("text").get_string().value()});
        } else {
            check(type == "Inventory", "simdjson met an unknown component");
            items_.clear();
            for (JsonObject item : data.find_field("items")) {
                items_.push_back({integer_at<std::uint32_t>(item, "id"), integer_at<std::uint16_t>(item, "count")});
            }
            inventories_.emplace(entity, items_);
        }
    }

    entt::registry& registry_;
    entt::storage_for_t<Transform>& transforms_ = registry_.storage<Transform>();
    entt::storage_for_t<Velocity>& velocities_ = registry_.storage<Velocity>();
    entt::storage_for_t<Health>& healths_ = registry_.storage<Health>();
    entt::storage_for_t<Enemy>& enemies_ = registry_.storage<Enemy>();
    entt::storage_for_t<Target>& targets_ = registry_.storage<Target>();
    entt::storage_for_t<Label>& labels_ = registry_.storage<Label>();
    entt::storage_for_t<Inventory>& inventories_ = registry_.storage<Inventory>();
    /// Gathered here, so that an inventory allocates once.
    std::vector<Item> items_;
};

void save_padded(World& world, ks::Bytes& out) {
    contenders::json.save(world, out);
    out.resize(out.size() + simdjson::SIMDJSON_PADDING);
}

void load_on_demand(ks::ByteView bytes, World& world) {
    static simdjson::ondemand::parser parser;
    const std::string_view json = bytes.text().substr(0, bytes.size() - simdjson::SIMDJSON_PADDING);
    simdjson::ondemand::document document = parser.iterate(json, bytes.size());
    SimdjsonLoader{world.registry()}.read_entities(document.find_field("entities"));
}

} // namespace

const Contender contenders::simdjson_on_demand{"simdjson", save_padded, load_on_demand};

} // namespace bench
