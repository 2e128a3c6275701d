#pragma once

#include "layout/layout.hpp"

namespace keepsake::detail {

// Open enums, open base classes and shared objects lie in rows as variants with reserved keys, so whatever walks a row
// needs to know none of them. They are special only as Values, and as the game's objects.

enum class Form : std::uint8_t {
    plain,
    /// The enum, or the name of a value that it lacks.
    open_enum,
    /// The derived classes, and last a Value for one that is not among them.
    open_base,
    /// One alternative: the key of the object, and a list of objects by their keys.
    shared,
};

inline constexpr std::string_view unknown_alternative = "ks.Unknown";
inline constexpr std::string_view shared_alternative = "ks.Shared";
/// The levels of nesting between a shared pointer and its object.
inline constexpr std::size_t shared_levels = 4;

/// The members that a shared object has as a Value beside its own: its key, the other objects of the list, and its
/// content where that is no object.
inline constexpr std::string_view shared_key = "__shared";
inline constexpr std::string_view more_shared_key = "__more";
inline constexpr std::string_view shared_content_key = "__value";
/// In a carried object: the versions of the types in it.
inline constexpr std::string_view carried_versions_key = "types";

[[nodiscard]] Form form_of(const Layout& layout) noexcept;
/// The enum of an open one, and the content of a shared object. Any other layout is its own.
[[nodiscard]] const Layout& inner_layout(const Layout& layout) noexcept;
/// Whether a shared object's Value is its content's, with more members.
[[nodiscard]] bool has_members(const Layout& content) noexcept;
/// Whether the Value of a shared pointer has the key of its object, and leaves the content to another.
[[nodiscard]] bool only_names_shared(const Value& pointer) noexcept;

/// 0 unless the Value is a shared object, or names one.
[[nodiscard]] std::uint64_t key_of_shared(const Value& object);
/// False if it is plain to see that these bytes hold no such Value.
[[nodiscard]] inline bool may_name_shared(ByteView encoded) noexcept {
    return encoded.text().find(shared_key) != std::string_view::npos;
}

/// Gives a new layout that is measured later.
using AddLayout = FunctionRef<Layout&(Kind)>;

/// Makes `open`, which is new, the open form of an enum.
void make_open_enum(Layout& open, const Layout& closed, AddLayout add);

[[nodiscard]] const Layout& make_shared_form(const Layout& content, AddLayout add);

} // namespace keepsake::detail
