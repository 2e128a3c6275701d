#include <keepsake/detail/inspector_host.hpp>

namespace keepsake::detail {

std::vector<std::string> InspectorHost::components(Entity entity) const {
    return entity.components();
}

std::uint32_t InspectorHost::version(Entity entity, const std::string& type) const {
    return entity.version(type);
}

Result<Value> InspectorHost::read(Entity entity, const std::string& type) const {
    return entity.read(type);
}

Result<EditReport> InspectorHost::write(Entity entity, const std::string& type, const Value& fields,
                                        const EditOptions& options) {
    return entity.write(type, fields, options);
}

bool InspectorHost::remove(Entity entity, const std::string& type) {
    return entity.remove(type);
}

void InspectorHost::destroy(Entity entity) {
    entity.destroy();
}

InheritableProperties InspectorHost::properties(Entity entity) const {
    return {entity.active(), entity.enabled(), entity.tag(), entity.update_order()};
}

Result<void> InspectorHost::set_properties(Entity entity, const InheritableProperties& wanted) {
    // Each setter fires EnTT's signals, so only those that change something are called.
    if (wanted.active != entity.active()) {
        entity.set_active(wanted.active);
    }
    if (wanted.enabled != entity.enabled()) {
        entity.set_enabled(wanted.enabled);
    }
    if (wanted.tag != entity.tag()) {
        entity.set_tag(wanted.tag);
    }
    if (wanted.update_order != entity.update_order()) {
        entity.set_update_order(wanted.update_order);
    }
    return {};
}

std::optional<InstanceFacts> InspectorHost::instance(Entity /*entity*/) const {
    return std::nullopt;
}

Result<void> InspectorHost::revert(Entity entity, const std::string& path) {
    return Error{ErrorCode::not_found, "the entity has no override " + path, entity.id()};
}

Result<void> InspectorHost::apply(Entity entity, const std::string& path) {
    return InspectorHost::revert(entity, path);
}

Result<void> InspectorHost::adopt(std::span<const Entity> /*made*/) {
    return {};
}

} // namespace keepsake::detail
