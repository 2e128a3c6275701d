#pragma once

#include "prefab/revision.hpp"

namespace keepsake::detail {

/// The prefabs that a Prefabs, its copies and their scenes share.
struct PrefabLibrary : std::enable_shared_from_this<PrefabLibrary> {
    explicit PrefabLibrary(const Schema& types) : schema{types} {}

    const Schema& schema;
    /// For converters; it may be null.
    Scene* home = nullptr;
    /// Those that the file which is being read will add, so that their instances are no cause for a warning.
    std::set<std::string, std::less<>> expected;

    [[nodiscard]] const std::map<std::string, RevisionPtr, std::less<>>& prefabs() const noexcept { return prefabs_; }
    /// By any of its names. Null if there is no such prefab.
    [[nodiscard]] RevisionPtr find(std::string_view name) const;

    /// Adds or replaces them, and rebuilds those that have them nested. On failure nothing has changed.
    Result<std::vector<Warning>> put(std::span<const RevisionPtr> revisions);
    bool remove(std::string_view name) { return prefabs_.erase(std::string{name}) != 0; }
    void add_synonyms(std::string_view one, std::string_view other);

    /// A scene that uses this library, with a copy of the prefab to change and to make a new one from.
    Result<PrefabSource> open(const PrefabRevision& prefab, Scene& workshop) const;

private:
    class Update;

    /// The name and all its synonyms, the nearest first.
    [[nodiscard]] std::vector<std::string> names_of(std::string_view name) const;

    std::map<std::string, RevisionPtr, std::less<>> prefabs_;
    std::multimap<std::string, std::string, std::less<>> synonyms_;
    /// For each name, the prefabs that have, or have had, it nested.
    std::map<std::string, std::set<std::string>, std::less<>> users_;
};

} // namespace keepsake::detail
