#pragma once

#include "layout/layout.hpp"

#include <array>
#include <map>
#include <memory>
#include <string>

namespace keepsake::detail {

/// The numbers are the packed format's.
enum class Role : std::uint8_t { component, property, resource };

/// Whether the type is one of the library's own.
[[nodiscard]] constexpr bool is_built_in(std::string_view type) noexcept {
    return type.starts_with("ks.");
}

/// The versions of the structs inside a type, by name. Those at version 1 are left out.
using NestedVersions = std::map<std::string, std::uint32_t, std::less<>>;

/// What an entity has beside its components. Each is a table.
enum class Property : std::uint8_t {
    name,
    tag,
    update_order,
    inactive,
    disabled,
    guid,
    guid_text,
    unknown_keys,
    parent
};

/// What the rows of a table are. It keeps its layout alive, so a snapshot can outlive the schema.
struct TableType {
    Role role = Role::component;
    std::string name;
    std::uint32_t version = 1;
    NestedVersions nested;
    const Layout* layout = nullptr;
    /// encode_layout(*layout)
    Bytes signature;
    std::shared_ptr<const LayoutSet> owner;

    /// Not by address: a game and its shared libraries may each have a copy of the library.
    [[nodiscard]] bool is(Property property) const;
    [[nodiscard]] bool is_dynamic() const noexcept { return layout->kind == Kind::value; }
    [[nodiscard]] bool has_fixed_rows() const noexcept { return layout->fixed_size != 0; }
    /// Of fixed rows.
    [[nodiscard]] std::size_t row_size() const noexcept { return layout->is_tag() ? 0 : layout->fixed_size; }
    /// Of this type or a struct inside it.
    [[nodiscard]] std::uint32_t version_of(std::string_view type) const {
        const auto found = nested.find(type);
        return type == name ? version : found != nested.end() ? found->second : 1;
    }
    /// Whether rows of the one can stand for rows of the other as they are.
    [[nodiscard]] bool same_rows(const TableType& other) const {
        return this == &other || (version == other.version && nested == other.nested && signature == other.signature);
    }
};

using TableTypePtr = std::shared_ptr<const TableType>;

[[nodiscard]] TableTypePtr make_table_type(Role role, std::string name, std::uint32_t version, const Layout& layout,
                                           std::shared_ptr<const LayoutSet> owner);
/// Rows that are Values.
[[nodiscard]] TableTypePtr make_dynamic_type(Role role, std::string name, std::uint32_t version, NestedVersions nested);

inline constexpr std::size_t property_count = 9;

[[nodiscard]] const TableTypePtr& property_type(Property property);
/// Null if there is no such property.
[[nodiscard]] TableTypePtr find_property_type(std::string_view name);

} // namespace keepsake::detail
