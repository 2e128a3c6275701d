#pragma once

#include "console.hpp"

#include <keepsake/result.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace cli {

/// The line in front of a merge base that could not be made, because several common ancestors conflict. What follows
/// it is the version that those began with.
inline constexpr std::string_view conflicting_ancestors = "<<<<<<< the common ancestors conflict";

/// What git prints. It fails unless git exits with 0.
ks::Result<std::string> ask_git(const std::vector<std::string>& arguments);

/// The top of the working tree that the current folder is in.
ks::Result<std::string> top_of_repository();

/// Whether this is git's name for the missing side of a file that was added or deleted.
[[nodiscard]] bool is_absent_side(const std::string& file);

/// The pieces of a text that end in `end`. The last needs none.
[[nodiscard]] std::vector<std::string_view> records_of(std::string_view text, char end);

} // namespace cli
