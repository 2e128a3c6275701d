#pragma once

#include "base/text.hpp"
#include "prefab/kind.hpp"
#include "scene/scene_state.hpp"

// A save lists all in which an instance differs from its prefab, whether the play or the level made it so. To tell them
// apart, it also holds the level's instances as they were, which migrate as the save does. An override that they have
// too is not the save's own, and gives way to today's level.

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

/// A set of overrides, each as a checksum of the entity's name, the path and the value.
class OverrideSums {
public:
    void add(Id name, std::string_view path, ByteView value = {});
    void add(const OverrideSums& others);
    /// Between adding and asking.
    void sort();

    [[nodiscard]] bool has(Id name, std::string_view path, ByteView value = {}) const;
    /// Whether both have the same overrides of this entity.
    [[nodiscard]] bool agree_on(Id name, const OverrideSums& others) const;

private:
    using Sum = std::pair<Id, std::uint64_t>;

    [[nodiscard]] static Sum sum(Id name, std::string_view path, ByteView value) noexcept;

    std::vector<Sum> sums_;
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
        /// Of the level that it was played in, if it knew that.
        const OverrideSums& sums;
        bool knows_its_level;
        /// The id for a reference to a name that the save lacks, or `no_id`.
        FunctionRef<Id(Id name)> stand_in_for;
        FunctionRef<bool(std::string_view type)> wants;
    };

    /// From a world with short links that fits the schema, for the named entities that are `wanted`.
    LevelOverrides(const SnapshotData& level, const NamedIds& names, FunctionRef<bool(Id name)> wanted);

    [[nodiscard]] bool knows(Id name) const noexcept { return index_.contains(name); }
    [[nodiscard]] const OverrideSums& sums() const noexcept { return sums_; }
    /// Null unless it knows the name.
    [[nodiscard]] const PartKind* kind_of(Id name) const noexcept {
        return knows(name) ? kinds_[index_.find(name)].get() : nullptr;
    }

    /// The world's instances must have met today's prefabs, and its tables must fit the schema.
    void lay_under(SceneState& state, SnapshotData& world, const Save& save) const;

    /// For references to entities without a name. They differ, so that no two such references pass for the same.
    static constexpr Id stranger_in_level{1};
    static constexpr Id stranger_in_save{2};
    /// In place of a path, for a row that the prefab lacks.
    [[nodiscard]] static std::string addition_of(const TableType& type) { return concat("+", type.name); }
    /// The same for an override whatever its value, which tells that the play has dropped one.
    [[nodiscard]] static std::string any_value_of(std::string_view path) { return concat("*", path); }

private:
    IdIndex index_;
    /// For each name of the index.
    Kinds kinds_;
    std::map<const TableType*, OfType> types_;
    OverrideSums sums_;
};

} // namespace keepsake::detail
