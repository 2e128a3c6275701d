#pragma once

#include "layout/catalog.hpp"
#include "layout/table_type.hpp"
#include "schema/clone_plan.hpp"
#include "schema/codec.hpp"
#include "schema/schema_state.hpp"

#include <keepsake/schema.hpp>

#include <deque>
#include <map>
#include <mutex>
#include <span>

// A Schema gathers the game's descriptions of its C++ types. At its first use each type gets a Layout, which is what
// files see, and a Codec, which reaches the object in memory. ObjectWriter and ObjectReader go between objects and rows
// by the codecs, and ObjectCloner from object to object.

namespace keepsake::detail {

/// How a document spelled a guid, where that is not as a lower-case UUID.
struct GuidText {
    std::string text;
};

/// The keys of an entity in a document that Keepsake does not know.
struct UnknownKeys {
    Value keys;
};

/// A component, property or resource: something that has a table.
struct StoredType {
    TableTypePtr table;
    const Codec* codec = nullptr;
    const TypeDescription* description = nullptr;
    /// Whether building an object from a row that was captured from one could fail.
    bool can_refuse = false;
    /// Whether it may have members that are not saved.
    bool has_unsaved = false;
    /// Whether it has a validator, or a type within it has.
    bool has_validators = false;
    /// Whether a converter within it takes a scene at all, and the game's.
    bool takes_scene = false;
    bool takes_home_scene = false;
};

/// A Schema once it is fixed. Immutable, so any threads may share it.
class CompiledSchema {
public:
    /// Fixes the schema, if this is its first use, and aborts on its mistakes.
    [[nodiscard]] static const CompiledSchema& of(const Schema& schema);

    /// The same without aborting.
    static const SchemaState& fix(const Schema& schema);

    /// It is of no use if the schema has mistakes then.
    explicit CompiledSchema(SchemaState& schema);

    [[nodiscard]] const SchemaState& descriptions() const noexcept { return descriptions_; }

    [[nodiscard]] std::uint32_t scene_version() const noexcept { return catalog_.scene_version; }
    [[nodiscard]] const Catalog& catalog() const noexcept { return catalog_; }
    /// Of any described struct; null for other types.
    [[nodiscard]] const Codec* codec_of(const Binding* binding) const;
    [[nodiscard]] const Codec* codec_of(const Layout& layout) const;
    /// Properties, and then the game's types as it described them.
    [[nodiscard]] std::span<const StoredType> types() const noexcept { return types_; }
    [[nodiscard]] const StoredType* find(Role role, std::string_view name) const;
    /// Whether it came from Schema::verbatim, so that the library's own types mean nothing.
    [[nodiscard]] bool is_verbatim() const noexcept { return is_verbatim_; }
    /// `; did you mean "Health"?` or nothing.
    [[nodiscard]] std::string suggest(Role role, std::string_view name) const;
    /// The pools whose entities are Transient.
    [[nodiscard]] std::span<const entt::id_type> transient_pools() const noexcept { return transient_pools_; }
    [[nodiscard]] const ClonePlans& clone_plans() const noexcept { return *clone_plans_; }

private:
    void build_codecs(SchemaState& schema);
    void fill_catalog(const SchemaState& schema);

    const SchemaState& descriptions_;

    std::shared_ptr<LayoutSet> layouts_ = std::make_shared<LayoutSet>();
    bool is_verbatim_ = false;
    Catalog catalog_;
    std::deque<Codec> codecs_;
    std::map<const TypeDescription*, const Codec*> struct_codecs_;
    std::deque<TypeDescription> properties_;
    std::vector<StoredType> types_;
    std::map<std::pair<Role, std::string_view>, const StoredType*> by_name_;
    std::vector<entt::id_type> transient_pools_;
    std::optional<ClonePlans> clone_plans_;
};

} // namespace keepsake::detail
