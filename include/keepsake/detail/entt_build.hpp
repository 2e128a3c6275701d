#pragma once

#include <entt/config/version.h>
#include <entt/core/hashed_string.hpp>
#include <entt/entity/registry.hpp>

#include <cstddef>
#include <type_traits>

// What the public headers know of the game's EnTT. The compiled code has scene/entt_adapter.hpp for that.

static_assert((ENTT_VERSION_MAJOR == 3 && ENTT_VERSION_MINOR >= 13) || ENTT_VERSION_MAJOR == 4,
              "Keepsake needs EnTT 3.13 to 4.x");
static_assert(!std::is_same_v<entt::storage_for_t<entt::entity>, entt::storage<entt::entity>>,
              "Keepsake needs EnTT's signals: turn them off for single types, and not by ENTT_NO_MIXIN");

namespace keepsake::detail {

template <int Major, int Minor>
struct EnttVersion;
template <std::size_t Bits>
struct HandleBits;
template <std::size_t Size>
struct SparsePage;
template <std::size_t Size>
struct PackedPage;
/// 0 unless ENTT_NO_ETO is set.
template <std::size_t Size>
struct PageOfEmptyTypes;

/// In the signature of constructors, so that a game with another EnTT than the library's fails to link. The name is the
/// linker's message.
template <class... Settings>
struct KeepsakeWasBuiltWithAnotherEnttThanThis {};

using EnttBuild =
    KeepsakeWasBuiltWithAnotherEnttThanThis<EnttVersion<ENTT_VERSION_MAJOR, ENTT_VERSION_MINOR>,
                                            HandleBits<sizeof(entt::entity) * 8>, SparsePage<ENTT_SPARSE_PAGE>,
                                            PackedPage<ENTT_PACKED_PAGE>,
                                            PageOfEmptyTypes<entt::component_traits<std::true_type>::page_size>>;

/// One with this value and an empty text. EnTT has no constructor for that.
template <class Char>
entt::basic_hashed_string<Char> hashed_string_of(entt::id_type value) noexcept {
    static constexpr Char no_text[] = {0};
    entt::basic_hashed_string<Char> result{no_text, 0};
    ((entt::internal::basic_hashed_string<Char>&)result).hash = value; // Only this cast reaches a private base.
    return result;
}

} // namespace keepsake::detail
