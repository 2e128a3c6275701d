#pragma once

#include "schema/schema_state.hpp"

#include <map>
#include <vector>

namespace keepsake::detail {

/// What may occur anywhere inside a type, so that a clone can pass over the parts that a plain copy gets right.
enum CloneContent : unsigned {
    holds_references = 1U << 0,
    holds_guids = 1U << 1,
    /// A field whose policy asks for more than assignment.
    holds_policies = 1U << 2,
    holds_shared = 1U << 3,
    /// References behind a shared pointer, which count only if its object is copied.
    holds_shared_references = 1U << 4,
    holds_opaque = 1U << 5,
    holds_move_only = 1U << 6,
    /// A field with keepsake::shared and no policy. Undo writes its objects in place, so no other scene may have them.
    holds_scene_objects = 1U << 7,
};

struct ClonePlan;

struct FieldPlan {
    const FieldDescription* description = nullptr;
    const ClonePlan* member = nullptr;
    /// For a field with a converter.
    const ClonePlan* stored = nullptr;
    /// Of the member and the stored form, as far as the policy lets them matter.
    unsigned content = 0;
};

/// Ties a CloneBinding to what one schema says of the type.
struct ClonePlan {
    const CloneBinding* binding = nullptr;
    /// The binding's, but for what a stand-in carries.
    CloneShape shape = CloneShape::opaque;
    /// Of a described struct, a converted type or a base class.
    const TypeDescription* type = nullptr;
    Assign assign = nullptr;
    const Factories* factories = nullptr;
    /// As CloneBinding::parts; for a base class, the derived classes.
    std::vector<const ClonePlan*> parts;
    std::vector<FieldPlan> fields;
    unsigned content = 0;
};

/// A component, property or runtime component.
struct ClonedType {
    const TypeDescription* description = nullptr;
    /// Null for a runtime one.
    const ClonePlan* plan = nullptr;
};

/// The plans of one schema.
class ClonePlans {
public:
    /// The descriptions must outlive the plans.
    ClonePlans(const std::deque<TypeDescription>& built_in, const SchemaState& schema);

    /// Of that pool or, if the schema does not list it, of another of its type. Null if there is none.
    [[nodiscard]] const ClonedType* find(entt::id_type name, entt::id_type type) const;

private:
    const ClonePlan* plan_for(const CloneBinding* binding, const SchemaState& schema);

    const ClonePlan* plan_for(const CloneBinding* binding, const TypeDescription* type, const SchemaState& schema);
    void add_fields(ClonePlan& plan, const SchemaState& schema);

    std::map<std::pair<const CloneBinding*, const TypeDescription*>, ClonePlan> plans_;
    ClonePlan carried_;
    std::map<entt::id_type, ClonedType> types_;
};

} // namespace keepsake::detail
