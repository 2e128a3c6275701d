#include "clone/clone_unsaved.hpp"

#include "clone/clone_components.hpp"

#include <algorithm>

namespace keepsake::detail {

UnsavedPart unsaved_part_of(const CompiledSchema& schema, entt::id_type name, const entt::sparse_set& pool) {
    for (const StoredType& type : schema.types()) {
        if (type.description->pool != nullptr && type.description->pool_id == name) {
            const bool is_games = type.table->role == Role::component && !is_built_in(type.table->name);
            return is_games && type.has_unsaved && type.description->pool->page_size != 0 ? UnsavedPart::members
                                                                                          : UnsavedPart::nothing;
        }
    }
    return is_bookkeeping(name, pool) || std::ranges::count(schema.transient_pools(), name) != 0
               ? UnsavedPart::nothing
               : UnsavedPart::components;
}

void clone_unsaved(const ClonePairs& pairs, UnsavedPart part, FunctionRef<bool(std::size_t source)> wanted) {
    const entt::registry& registry = pairs.to.registry();
    const auto is_wanted = [&](const SourcePool& pool, std::size_t source) {
        if (!wanted(source) || unsaved_part_of(pairs.to.schema, pool.name, *pool.pool) != part) {
            return false;
        }
        const entt::sparse_set* present = registry.storage(pool.name);
        return part == UnsavedPart::components || (present != nullptr && present->contains(pairs.targets[source]));
    };
    Problems unheard{{}};
    ComponentCloner cloner{pairs, {.skip_uncopyable = true, .keep_saved = true}, unheard};
    cloner.stage(is_wanted);
    cloner.write();
    // A hook might change saved fields.
    if (part == UnsavedPart::components) {
        cloner.run_hooks();
    }
}

} // namespace keepsake::detail
