#include "schema/members.hpp"

#include <keepsake/detail/spelling.hpp>

#include <algorithm>
#include <cstring>

namespace keepsake::detail {

MemberPlace place_of(const void* (*locate)(const void*), std::size_t size, const void* object) noexcept {
    return {
        static_cast<std::size_t>(static_cast<const std::byte*>(locate(object)) - static_cast<const std::byte*>(object)),
        size};
}

std::string_view name_of(const MemberDescription& member) {
    return name_in_spelling(member.spelling, std::strlen(member.spelling));
}

std::vector<MemberPlace> engine_members(const SchemaState& schema, const TypeDescription& type, const void* object) {
    std::vector<MemberPlace> places;
    const auto add = [&](const auto& engine) {
        if (engine && type.role == TypeRole::component && engine->fallback.pool_id == type.pool_id) {
            for (const auto& member : engine->members) {
                const auto [offset, size] = member(object);
                places.push_back({offset, size});
            }
        }
    };
    add(schema.hierarchy);
    add(schema.identity);
    return places;
}

std::vector<MemberPlace> listed_members(const SchemaState& schema, const TypeDescription& type, const void* object) {
    std::vector<MemberPlace> places = engine_members(schema, type, object);
    for (const FieldDescription& field : type.fields) {
        if (field.cloning.locate != nullptr) {
            places.push_back(place_of(field.cloning.locate, field.size, object));
        }
    }
    std::ranges::sort(places);
    return places;
}

std::vector<const MemberDescription*> members_left(const TypeDescription& type,
                                                   std::span<const MemberDescription> members,
                                                   std::span<const MemberPlace> listed, const void* object) {
    std::vector<const MemberDescription*> left;
    for (const MemberDescription& member : members) {
        const MemberPlace place = place_of(member.locate, member.size, object);
        const auto covers = [&](const MemberPlace& other) {
            return other.offset <= place.offset && place.offset + place.size <= other.offset + other.size;
        };
        const auto is_its_getter = [&](const FieldDescription& field) {
            return field.cloning.locate == nullptr && field.key == name_of(member);
        };
        // An empty member has nothing to save.
        if (member.size != 0 && std::ranges::none_of(listed, covers) &&
            std::ranges::none_of(type.fields, is_its_getter)) {
            left.push_back(&member);
        }
    }
    return left;
}

} // namespace keepsake::detail
