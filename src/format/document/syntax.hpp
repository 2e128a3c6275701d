#pragma once

#include "base/problems.hpp"

#include <cstdint>
#include <optional>

// JsonReader and MsgpackReader have one shape, and so have the two writers, so that the scene document is read and
// written once for both:
//
//   peek(), offset(), seek(offset)        what comes next, and where
//   retry(offset)                         seek, forgetting an error, to meet it again where its field is known
//   enter(), next(cursor), key()          walk an array or an object
//   take_key(plain)                       the key that is expected, if it comes in its usual spelling
//   take_again(text)                      a part of the input, if it comes again next; see precedent.hpp
//   mend_text(), warn_of_mended_text()    take text that JavaScript has cut inside a character
//   scalar()                              anything but an array or an object
//   read(bool / number / string_view)     the fast way; false, with nothing consumed, for anything out of the ordinary
//
// After a syntax error a reader is at its end and peeks `invalid`, so every loop over it ends.

namespace keepsake::detail {

enum class Token : std::uint8_t { invalid, null, scalar, array, object };

/// Where a reader is in an array or an object.
struct Cursor {
    /// The count of members that remain, or have passed, as suits the format.
    std::size_t count = 0;
    bool is_object = false;
};

struct SyntaxError {
    Error error;
    std::size_t offset = 0;
};

} // namespace keepsake::detail
