#pragma once

#include <keepsake/fwd.hpp>
#include <keepsake/value.hpp>

#include <string>

namespace keepsake::detail {

/// The content of a schema's file.
[[nodiscard]] Value export_schema(const Schema& schema);

/// JSON with one line for each field and enum value, so that a change to one is a change to one line.
[[nodiscard]] std::string schema_text(const Value& content);

} // namespace keepsake::detail
