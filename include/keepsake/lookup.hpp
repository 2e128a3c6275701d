#pragma once

/// @file
/// Finds and edits parts of a snapshot without the game's types, for tools. docs/command-line.md describes the paths,
/// such as `Hero/Health.current`, `#7/Inventory.items[0]` and `data/weather`.

#include <keepsake/error.hpp>
#include <keepsake/id.hpp>
#include <keepsake/result.hpp>
#include <keepsake/snapshot.hpp>
#include <keepsake/value.hpp>

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace keepsake {

/// The value at a path. Fails with `invalid_argument` if it is no path or names several entities, and with `not_found`
/// if it leads nowhere. It takes time in proportion to the number of entities.
///
/// A prefab instance has the values that it inherits too, if the save has a record of its prefab.
Result<Value> get_value(const Snapshot& snapshot, std::string_view path);

/// What set_value() did.
struct SetValueReport {
    /// Such as that a field was added, or a number rounded to its field's width.
    std::vector<Warning> warnings;
    /// False if the value was there already.
    bool changed = false;
};

/// Replaces the value at a path, or adds a last key that is missing. Rows that have a layout, as those of a packed file
/// do, keep it, and a value that does not fit is refused. So is a reference to no entity. Copies of the snapshot are
/// not affected, and on failure it is unchanged.
Result<SetValueReport> set_value(Snapshot& snapshot, std::string_view path, const Value& value);

/// A test of one value of an entity.
struct FieldTest {
    /// What follows the entity in a path, such as `Health.current`. An entity that lacks it fails the test.
    std::string path;
    /// Empty accepts any value.
    std::function<bool(const Value&)> accepts = {};
};

/// What find_entities() asks of an entity. It must meet all of it.
struct EntityFilter {
    /// The whole name.
    std::optional<std::string> name = {};
    /// Component types, by their names in the snapshot.
    std::vector<std::string> components = {};
    /// Each must accept it.
    std::vector<FieldTest> tests = {};
};

/// An entity of a snapshot.
struct FoundEntity {
    /// What references to it hold.
    Id id = no_id;
    /// Unchecked text from the file: show it through printable().
    std::string name;
};

/// The entities that pass, by id. Fails with `invalid_argument` if a test's path is none.
///
/// It sees what get_value() does. `warnings` gets one if instances whose prefab the snapshot lacks might pass too.
Result<std::vector<FoundEntity>> find_entities(const Snapshot& snapshot, const EntityFilter& filter = {},
                                               std::vector<Warning>* warnings = nullptr);

/// Gives a random guid to each entity that has none, and returns their count. Copies of the snapshot are not affected.
std::size_t assign_guids(Snapshot& snapshot);

} // namespace keepsake
