#pragma once

#include <keepsake/archive_versions.hpp>
#include <keepsake/detail/engine.hpp>

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace keepsake::detail {

/// What the game has described.
struct SchemaState {
    std::uint32_t scene_version = 1;
    std::deque<TypeDescription> types;
    std::vector<std::string> retired;
    /// By the name that they were declared under; the scene's have none.
    std::multimap<std::string, Migration, std::less<>> migrations;
    ArchiveVersions archive_versions;
    Factories factories;
    std::optional<EngineHierarchy> hierarchy;
    std::optional<EngineIdentity> identity;
    /// Each once, in the order that they were found.
    std::vector<std::string> mistakes;
    bool has_built_in = false;
    /// It has no types at all, not even the library's.
    bool is_verbatim = false;

    /// Not a once_flag, which some systems leave locked after an exception.
    std::mutex compiling;
    std::atomic<bool> is_compiled = false;
    std::shared_ptr<const CompiledSchema> compiled;

    /// By its name or a former one; null if there is none.
    [[nodiscard]] const TypeDescription* find(std::string_view name) const;
    /// Those of a type, under whichever of its names they were declared.
    [[nodiscard]] std::vector<Migration> migrations_of(std::string_view name) const;
    /// The description that fields of the type go by, once the schema is settled; null if there is none.
    [[nodiscard]] const TypeDescription* definition_of(const Binding* binding) const;
    /// Notes a mistake unless the condition holds, and returns that.
    bool expect(bool condition, std::string_view what, std::string_view subject = {});
    bool expect_name(std::string_view name);
    void expect_unused_type_name(std::string_view name);
    /// Aborts once the schema is fixed.
    void require_open() const;
    TypeDescription& add(TypeDescription type);
    /// Notes those that can never run, or that come twice.
    void check_migrations();
};

} // namespace keepsake::detail
