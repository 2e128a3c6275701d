#include "schema/clone_plan.hpp"

#include "schema/same_type.hpp"

#include <algorithm>

namespace keepsake::detail {
namespace {

unsigned own_clone_content(CloneShape shape) {
    switch (shape) {
    case CloneShape::handle:
    case CloneShape::entity:
    case CloneShape::handle_value:
        return holds_references;
    case CloneShape::guid:
        return holds_guids;
    case CloneShape::value:
    case CloneShape::carried_value:
        return holds_references | holds_guids;
    case CloneShape::opaque:
        return holds_opaque;
    default:
        return 0;
    }
}

unsigned field_content(const FieldPlan& field) {
    const std::optional<Clone> policy = field.description->cloning.policy;
    if (policy == Clone::ignore) {
        return holds_policies;
    }
    const unsigned content = field.member->content |
                             (field.stored != nullptr ? field.stored->content & ~holds_move_only : 0U) |
                             (field.description->is_shared && !policy ? holds_scene_objects : 0U);
    const bool goes_beyond_assignment = policy > Clone::assign || (content & holds_move_only) != 0;
    return goes_beyond_assignment && (content & (holds_shared | holds_opaque)) != 0 ? content | holds_policies
                                                                                    : content;
}

unsigned content_of(ClonePlan& plan) {
    const CloneShape shape = plan.type != nullptr ? CloneShape::plain : plan.shape;
    unsigned content = own_clone_content(shape);
    for (const ClonePlan* part : plan.parts) {
        content |= part->content;
    }
    for (FieldPlan& field : plan.fields) {
        content |= field.content = field_content(field);
    }
    if (shape == CloneShape::shared_pointer || shape == CloneShape::weak_pointer) {
        const bool has_references = (content & (holds_references | holds_shared_references)) != 0;
        return holds_shared | (has_references ? holds_shared_references : 0U);
    }
    return plan.assign != nullptr ? content & ~holds_move_only
                                  : content | (plan.binding->is_move_only ? holds_move_only : 0U);
}

} // namespace

ClonePlans::ClonePlans(const std::deque<TypeDescription>& built_in, const SchemaState& schema) {
    carried_ = *plan_for(clone_binding_of<Value>, nullptr, schema);
    carried_.shape = CloneShape::carried_value;
    carried_.content = content_of(carried_);
    for (const TypeDescription& type : built_in) {
        types_[type.pool_id] = {&type, plan_for(type.cloning, nullptr, schema)};
    }
    for (const TypeDescription& type : schema.types) {
        if (type.pool_cloning != nullptr) {
            types_[type.pool_id] = {&type, type.cloning != nullptr ? plan_for(type.cloning, &type, schema) : nullptr};
        }
    }
    // Types may hold each other, so content spreads until it settles.
    for (bool spread = true; std::exchange(spread, false);) {
        for (auto& [binding, plan] : plans_) {
            const unsigned content = plan.content | content_of(plan);
            spread = std::exchange(plan.content, content) != content || spread;
        }
    }
}

const ClonedType* ClonePlans::find(entt::id_type name, entt::id_type type) const {
    for (const entt::id_type id : {name, type}) {
        if (const auto found = types_.find(id); found != types_.end() && found->second.description->type_id == type) {
            return &found->second;
        }
    }
    return nullptr;
}

const ClonePlan* ClonePlans::plan_for(const CloneBinding* binding, const SchemaState& schema) {
    const auto type = find_same_type(schema.types, binding, [](const TypeDescription& known) {
        return known.defines_type ? known.cloning : nullptr;
    });
    return type != schema.types.end() ? plan_for(type->cloning, &*type, schema) : plan_for(binding, nullptr, schema);
}

const ClonePlan* ClonePlans::plan_for(const CloneBinding* binding, const TypeDescription* type,
                                      const SchemaState& schema) {
    const auto [entry, is_new] = plans_.try_emplace({binding, type});
    ClonePlan& plan = entry->second;
    if (!is_new) {
        return &plan;
    }
    plan.binding = binding;
    plan.shape = binding->shape;
    plan.type = type;
    plan.factories = &schema.factories;
    plan.assign = binding->assign;
    if (type == nullptr) {
        for (const CloneBinding* part : binding->parts) {
            plan.parts.push_back(plan_for(part, schema));
        }
        return &plan;
    }
    if (type->pool_cloning != nullptr) {
        plan.assign = type->pool_cloning->assign;
    }
    for (const DerivedDescription& derived : type->derived) {
        plan.parts.push_back(plan_for(schema.definition_of(derived.binding)->cloning, schema));
    }
    if (type->role == TypeRole::base && type->is_open) {
        plan.parts.push_back(&carried_);
    }
    add_fields(plan, schema);
    return &plan;
}

void ClonePlans::add_fields(ClonePlan& plan, const SchemaState& schema) {
    for (const FieldDescription& field : plan.type->fields) {
        if (const FieldCloning& cloning = field.cloning; cloning.binding != nullptr) {
            // Inside its own converter, a type is what C++ makes of it.
            const bool is_raw = field.is_whole && plan.type->defines_type;
            plan.fields.push_back(
                {&field, is_raw ? plan_for(cloning.binding, nullptr, schema) : plan_for(cloning.binding, schema),
                 cloning.stored != nullptr ? plan_for(cloning.stored, schema) : nullptr});
        }
    }
}

} // namespace keepsake::detail
