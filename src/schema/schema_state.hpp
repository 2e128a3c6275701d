#pragma once

#include <keepsake/archive_versions.hpp>
#include <keepsake/detail/description.hpp>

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
    /// Aborts on one that can never run, or that comes twice.
    void check_migrations() const;
};

} // namespace keepsake::detail
