#pragma once

#include <keepsake/value.hpp>

#include <functional>
#include <string>

namespace ks = keepsake;

namespace editor {

/// These three are empty for a value of another kind.
const std::string& text_of(const ks::Value& value);
const ks::Value::Object& members_of(const ks::Value& value);
/// Of an array or a set.
const std::vector<ks::Value>& elements_of(const ks::Value& value);

/// Calls `visit` with the value and, unless that returns true, with all that is in it.
void visit_values(ks::Value& value, const std::function<bool(ks::Value&)>& visit);

} // namespace editor
