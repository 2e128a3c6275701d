#pragma once

#include <cstdint>

namespace keepsake::detail {

/// The first byte of an encoded Value. The numbers are the packed format's.
enum class Mark : std::uint8_t {
    null,
    no,
    yes,
    integer,
    large_integer,
    float32,
    float64,
    string,
    bytes,
    date,
    reference,
    array,
    object,
    map,
    set,
    extension,
};

} // namespace keepsake::detail
