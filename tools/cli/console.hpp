#pragma once

#include "exit.hpp"

#include <keepsake/bytes.hpp>
#include <keepsake/error.hpp>

#include <string_view>
#include <vector>

namespace ks = keepsake;

namespace cli {

/// Writes a result to standard output as it is. The caller makes text from a file printable.
[[nodiscard]] Exit print(ks::ByteView result);
/// The same to standard error, for when standard output has another use.
void print_aside(std::string_view text);

// These write to standard error, with control codes escaped, and return the status that the failure calls for.

void warn(const std::vector<ks::Warning>& warnings);
Exit fail(const ks::Error& error);
Exit fail_usage(std::string_view mistake);

/// What fail() returns.
[[nodiscard]] Exit status_of(const ks::Error& error);

} // namespace cli
