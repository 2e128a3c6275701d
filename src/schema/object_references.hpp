#pragma once

#include "schema/codec.hpp"

namespace keepsake::detail {

/// Where an object holds a reference.
enum class ReferenceSeat : std::uint8_t {
    /// In a place that is always there.
    field,
    /// In a container or optional, which can do without it.
    content,
};

/// Asks of each entt::entity in an object whether it goes: then it becomes null, or leaves its container. It runs none
/// of the game's getters or converters, and so passes over the fields that have them.
void cut_references(const Codec& codec, void* object, FunctionRef<bool(entt::entity, ReferenceSeat)> goes);

/// Gives references other targets in place, which keeps all that is unsaved around them. It passes over keys, pointers,
/// and fields with a getter or a converter of their own.
void retarget_references(const Codec& codec, void* object, const ConverterScenes& scenes,
                         FunctionRef<entt::entity(entt::entity)> new_target);

inline void for_each_reference(const Codec& codec, const void* object, FunctionRef<void(entt::entity)> visit) {
    cut_references(codec, const_cast<void*>(object), [&](entt::entity target, ReferenceSeat) {
        visit(target);
        return false;
    });
}

} // namespace keepsake::detail
