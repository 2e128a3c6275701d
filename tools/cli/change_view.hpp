#pragma once

#include "console.hpp"

#include <keepsake/delta.hpp>

#include <string>
#include <vector>

namespace cli {

/// Takes out what `ignored` names: a type, or a field with all that is below it. An entity that came or went stays.
void drop_ignored(std::vector<ks::Change>& changes, const std::vector<std::string>& ignored);

[[nodiscard]] std::string changes_as_lines(const std::vector<ks::Change>& changes);
[[nodiscard]] std::string changes_as_json(const std::vector<ks::Change>& changes);

} // namespace cli
