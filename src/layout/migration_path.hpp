#pragma once

#include <keepsake/migration.hpp>

#include <span>
#include <string_view>
#include <vector>

namespace keepsake::detail {

using MigrationPath = std::vector<const Migration*>;

/// The fewest steps between two versions; of equally few, those that leap furthest first. The error calls the type
/// `what`.
Result<MigrationPath> find_path(std::span<const Migration> migrations, std::string_view what, std::uint32_t saved,
                                std::uint32_t current);

/// A game that has no scene migration uses the number as a mere label, so then any older one passes.
Result<MigrationPath> find_scene_path(std::span<const Migration> migrations, std::uint32_t saved,
                                      std::uint32_t current);

} // namespace keepsake::detail
