#pragma once

/// @file
/// Options and report of Scene::apply, which brings a delta into a live scene.

#include <keepsake/entity.hpp>
#include <keepsake/error.hpp>
#include <keepsake/limits.hpp>
#include <keepsake/migration.hpp>

#include <string>
#include <vector>

namespace keepsake {

/// How Scene::apply checks a delta.
struct ApplyOptions {
    /// What messages call the input.
    std::string source = {};
    /// Fails on any warning.
    bool strict = false;
    /// Bounds on the delta, and on the hierarchy that it leaves.
    Limits limits = {};
};

/// What a delta, an undo or a redo did to the scene.
struct ApplyReport {
    /// What the caller should know of, though it did not stop the call.
    std::vector<Warning> warnings;
    /// The new entities, in the order of the delta.
    std::vector<Entity> entities;
    /// The steps that brought older data up to the schema's versions.
    std::vector<MigrationRun> migrations;
};

} // namespace keepsake
