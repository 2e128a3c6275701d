#pragma once

#include "layout/catalog.hpp"

#include <keepsake/archive_versions.hpp>
#include <keepsake/schema_file.hpp>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace keepsake::detail {

/// The key that marks a schema file, and holds its format version.
inline constexpr std::string_view schema_file_key = "keepsakeSchema";
inline constexpr std::uint32_t schema_file_version = 1;

/// What a file calls a kind that needs no declaration, such as `int32` or `list`.
[[nodiscard]] inline std::string kind_name(Kind kind) {
    return kind == Kind::array ? "array" : type_name({.kind = kind});
}

/// The kind that has no parts or details and goes by this name, if there is one.
[[nodiscard]] inline std::optional<Kind> simple_kind(std::string_view name) {
    for (auto kind = Kind::boolean; kind <= Kind::none; kind = static_cast<Kind>(static_cast<int>(kind) + 1)) {
        if (name == kind_name(kind)) {
            return kind;
        }
    }
    return name == kind_name(Kind::archive) ? std::optional{Kind::archive} : std::nullopt;
}

/// What a SchemaFile holds. Its migrations have no functions.
struct SchemaModel {
    Value content;
    Catalog catalog;
    ArchiveVersions archives;
    /// Those of each struct's dropped keys that are unsaved fields rather than retired ones.
    std::map<const Layout*, std::vector<std::string>> unsaved;

    static Result<SchemaFile> file_of(Value content);
    [[nodiscard]] static const SchemaModel& of(const SchemaFile& file) noexcept { return *file.model_; }
};

} // namespace keepsake::detail
