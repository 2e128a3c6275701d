#pragma once

#include <keepsake/entity.hpp>
#include <keepsake/result.hpp>
#include <keepsake/value.hpp>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace keepsake {
class Inspector;
} // namespace keepsake

namespace keepsake::detail {

/// The properties that an instance can have from its prefab.
struct InheritableProperties {
    bool active = true;
    bool enabled = true;
    std::int64_t tag = 0;
    std::int32_t update_order = 0;

    friend bool operator==(const InheritableProperties&, const InheritableProperties&) = default;
};

/// What a part of a prefab instance has of its own.
struct InstanceFacts {
    std::string prefab;
    /// Empty for the root.
    std::string part;
    /// If not, only the overrides can be shown.
    bool is_known = false;
    /// Spelled as by ks::overrides, but an added component is one override.
    std::vector<std::string> overrides = {};
    /// The same, with the members of a nested struct taken together.
    std::vector<std::string> summary = {};
};

/// How an inspector reads and changes entities. By default it does so directly. keepsake-editor has its own, because a
/// verbatim scene holds only the overrides of an instance. A call that fails has changed nothing.
class InspectorHost {
public:
    InspectorHost() = default;
    InspectorHost(const InspectorHost&) = delete;
    InspectorHost& operator=(const InspectorHost&) = delete;
    virtual ~InspectorHost() = default;

    /// Makes the inspector use this host, which must outlive it.
    void serve(Inspector& inspector);

    // As Entity's functions of these names.
    [[nodiscard]] virtual std::vector<std::string> components(Entity entity) const;
    [[nodiscard]] virtual std::uint32_t version(Entity entity, const std::string& type) const;
    [[nodiscard]] virtual Result<Value> read(Entity entity, const std::string& type) const;
    virtual Result<EditReport> write(Entity entity, const std::string& type, const Value& fields,
                                     const EditOptions& options);
    virtual bool remove(Entity entity, const std::string& type);
    virtual void destroy(Entity entity);

    [[nodiscard]] virtual InheritableProperties properties(Entity entity) const;
    virtual Result<void> set_properties(Entity entity, const InheritableProperties& wanted);

    /// Nothing for an entity that inherits nothing.
    [[nodiscard]] virtual std::optional<InstanceFacts> instance(Entity entity) const;
    /// As ks::revert and Prefabs::apply.
    virtual Result<void> revert(Entity entity, const std::string& path);
    virtual Result<void> apply(Entity entity, const std::string& path);

    /// Within the step that has created or cloned these. On failure the inspector destroys them.
    virtual Result<void> adopt(std::span<const Entity> made);
};

/// Each step in which an inspector applies an override has a label that starts so, and no other step has.
inline constexpr std::string_view apply_label = "Apply ";

} // namespace keepsake::detail
