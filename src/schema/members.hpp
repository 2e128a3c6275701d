#pragma once

#include "schema/schema_state.hpp"

namespace keepsake::detail {

/// Where in an object a member lies.
struct MemberPlace {
    std::size_t offset = 0;
    std::size_t size = 0;

    friend auto operator<=>(const MemberPlace&, const MemberPlace&) = default;
};

[[nodiscard]] MemberPlace place_of(const void* (*locate)(const void*), std::size_t size, const void* object) noexcept;
[[nodiscard]] std::string_view name_of(const MemberDescription& member);

/// Those that the schema's hierarchy and identity keep, in an object of the type.
[[nodiscard]] std::vector<MemberPlace> engine_members(const SchemaState& schema, const TypeDescription& type,
                                                      const void* object);
/// Those, and the members that are fields, saved or not; sorted.
[[nodiscard]] std::vector<MemberPlace> listed_members(const SchemaState& schema, const TypeDescription& type,
                                                      const void* object);
/// The members that none of the places covers, nor a getter of the same name.
[[nodiscard]] std::vector<const MemberDescription*> members_left(const TypeDescription& type,
                                                                 std::span<const MemberDescription> members,
                                                                 std::span<const MemberPlace> listed,
                                                                 const void* object);

} // namespace keepsake::detail
