#pragma once

#include <keepsake/bytes.hpp>
#include <keepsake/result.hpp>

namespace keepsake::detail {

/// Fails if an object, map or set anywhere in an encoded value has a key twice. The bytes must have passed skip_value.
Result<void> check_distinct_keys(ByteView value);

} // namespace keepsake::detail
