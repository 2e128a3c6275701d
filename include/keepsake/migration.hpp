#pragma once

/// @file
/// Migrations, which bring older saved data up to today's types during a load. See docs/changing-types.md.

#include <keepsake/archive_versions.hpp>
#include <keepsake/containers.hpp>
#include <keepsake/detail/ask.hpp>
#include <keepsake/detail/fatal.hpp>
#include <keepsake/fwd.hpp>
#include <keepsake/guid.hpp>
#include <keepsake/result.hpp>
#include <keepsake/value.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace keepsake {

namespace detail {
struct SchemaState;
struct TableType;
} // namespace detail

/// For a migration that reads a nested struct. Those are migrated after the type that holds them.
class SavedVersions {
public:
    /// For the library, which hands one to the migration. It lasts as long as that call.
    explicit SavedVersions(const detail::TableType& saved) noexcept : saved_{saved} {}

    /// The version at which the save has a nested type; 1 if it has none.
    [[nodiscard]] std::uint32_t of(std::string_view type) const;

private:
    const detail::TableType& saved_;
};

/// For a migration that builds a nested struct: says which version of it `fields` are. Left unsaid, it is the save's.
[[nodiscard]] Value at_version(std::uint32_t version, Value::Object fields);

/// A step that a load took.
struct MigrationRun {
    /// Empty for the scene.
    std::string type;
    /// The version of the data before the step.
    std::uint32_t from = 1;
    /// The version that the step left.
    std::uint32_t to = 1;
    /// The values that it ran on.
    std::size_t count = 0;

    friend bool operator==(const MigrationRun&, const MigrationRun&) = default;
};

namespace detail {

/// One of the functions is set; in a schema that was read from a file, neither.
struct Migration {
    std::uint32_t from = 0;
    std::uint32_t to = 0;
    std::function<Result<void>(Value&, const SavedVersions&)> on_value = {};
    std::function<Result<void>(Document&)> on_scene = {};
};

template <class Run>
Migration make_migration(std::uint32_t from, std::uint32_t to, Run run) {
    return {from, to, [run = std::move(run)](Value& data, const SavedVersions& saved) {
                if constexpr (std::is_invocable_v<const Run&, Value&>) {
                    return ask(run, data);
                } else {
                    return ask(run, data, saved);
                }
            }};
}

/// `type` is empty for the scene.
void add_migration(SchemaState& schema, std::string_view type, Migration migration);

} // namespace detail

/// One migration of a type, when Subject is Value, or of the scene, when it is Document.
template <class Subject>
class [[nodiscard]] MigrationBuilder {
public:
    /// The version that it reads, 1 or more. Give it before run().
    MigrationBuilder from(std::uint32_t version) const { return {schema_, type_, version, to_}; }
    /// The version that it leaves, later than from(). Give it before run().
    MigrationBuilder to(std::uint32_t version) const { return {schema_, type_, from_, version}; }

    /// `function(Subject&)` edits the saved data, and may fail the load with false or a Result<void>. That of a type
    /// may take `const SavedVersions&` as well. Loads on several threads call it at the same time.
    template <class Function>
    void run(Function function) const {
        if constexpr (std::is_same_v<Subject, Value>) {
            detail::add_migration(schema_, type_, detail::make_migration(from_, to_, std::move(function)));
        } else {
            auto on_scene = [function = std::move(function)](Document& scene) { return detail::ask(function, scene); };
            detail::add_migration(schema_, {}, {.from = from_, .to = to_, .on_scene = std::move(on_scene)});
        }
    }

private:
    friend class Migrations;
    MigrationBuilder(detail::SchemaState& schema, std::string_view type, std::uint32_t from_version = 0,
                     std::uint32_t to_version = 0)
        : schema_{schema}, type_{type}, from_{from_version}, to_{to_version} {}

    detail::SchemaState& schema_;
    std::string type_;
    std::uint32_t from_;
    std::uint32_t to_;
};

/// Declares migrations apart from their types: `schema.migrations().component("Player").from(2).to(3).run(fn)`.
class Migrations {
public:
    /// The same as type().
    MigrationBuilder<Value> component(std::string_view name) const { return type(name); }
    /// Any struct or dictionary, by its name or a former one. It may be described later, or be retired.
    MigrationBuilder<Value> type(std::string_view name) const {
        detail::require(!name.empty(), "a migration needs the name of its type");
        return {schema_, name};
    }
    /// By scene version. These run first, on the data as it was saved.
    MigrationBuilder<Document> scene() const { return {schema_, {}}; }

private:
    friend class Schema;
    explicit Migrations(detail::SchemaState& schema) noexcept : schema_{schema} {}

    detail::SchemaState& schema_;
};

} // namespace keepsake
