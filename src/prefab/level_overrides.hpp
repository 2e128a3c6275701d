#pragma once

#include "scene/scene_state.hpp"

#include <optional>

// A save lists all in which an instance differs from its prefab, whether the play or the level made it so. To tell them
// apart, it also has a checksum of each override that its level had: of the entity's name, the path and the value. An
// override with such a sum is not the save's own, and gives way to today's level.

namespace keepsake::detail {

/// A world's entities that go by the same names in other worlds.
class NamedIds {
public:
    /// Side by side. They must outlive this.
    NamedIds(const IdColumn& ids, const IdColumn& names);

    /// These give `no_id` if there is none, and for a name that several entities share.
    [[nodiscard]] Id name_of(Id id) const;
    [[nodiscard]] Id id_of(Id name) const;

private:
    const IdColumn& ids_;
    const IdColumn& names_;
    IdIndex by_id_{ids_};
    IdIndex by_name_{names_};
    std::vector<bool> is_shared_;
};

/// The sums that a save has, as 16 hex digits each.
class OverrideSums {
public:
    explicit OverrideSums(const std::optional<std::string>& text);

    [[nodiscard]] static std::uint64_t sum(Id name, std::string_view path, ByteView value = {}) noexcept;
    static void append(std::uint64_t sum, std::string& text);

    /// False for a save that did not know its level's overrides.
    [[nodiscard]] bool are_known() const noexcept { return are_known_; }
    [[nodiscard]] bool has(Id name, std::string_view path, ByteView value = {}) const;

private:
    bool are_known_;
    std::vector<std::uint64_t> sums_;
};

/// What a level overrides in its instances. Entities go by their names, also in references. Immutable.
class LevelOverrides {
public:
    /// Of one component type or property.
    struct OfType {
        /// Whole rows, and side by side their masks of what is overridden.
        Table rows;
        std::string masks;
        /// Those that lack a row which their prefab has.
        IdColumn absent;
    };

    struct Save {
        const NamedIds& names;
        const OverrideSums& sums;
        /// The id for a reference to a name that the save lacks, or `no_id`.
        FunctionRef<Id(Id name)> stand_in_for;
        FunctionRef<bool(std::string_view type)> wants;
    };

    /// From a capture of the level, for the named entities that are `wanted`.
    LevelOverrides(const SnapshotData& level, const NamedIds& names, FunctionRef<bool(Id name)> wanted);

    [[nodiscard]] bool knows(Id name) const noexcept { return index_.contains(name); }
    [[nodiscard]] const std::string& sums() const noexcept { return sums_; }

    /// The world's instances must have met today's prefabs, and its tables must fit the schema.
    void lay_under(SceneState& state, SnapshotData& world, const Save& save) const;

    /// For references to entities without a name. They differ, so that no two such references pass for the same.
    static constexpr Id stranger_in_level{1};
    static constexpr Id stranger_in_save{2};
    /// In place of a path, for a row that the prefab lacks.
    [[nodiscard]] static std::string addition_of(const TableType& type) { return "+" + type.name; }
    /// The same for an override whatever its value, which tells that the play has dropped one.
    [[nodiscard]] static std::string any_value_of(std::string_view path) { return "*" + std::string{path}; }

private:
    IdIndex index_;
    /// For each name of the index, a checksum of its prefab's.
    std::vector<std::uint64_t> prefabs_;
    std::map<const TableType*, OfType> types_;
    std::string sums_;
};

} // namespace keepsake::detail
