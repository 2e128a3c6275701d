#pragma once

#include "console.hpp"

#include <keepsake/lookup.hpp>

#include <string_view>

namespace cli {

/// Such as `Health.current < 10`. A field alone asks that the entity has it.
ks::Result<ks::FieldTest> parse_condition(std::string_view text);

} // namespace cli
