#pragma once

/// @file
/// Errors and warnings: a code for programs, and a message for people.

#include <keepsake/id.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace keepsake {

/// What went wrong, for programs to branch on. Later releases may add codes.
enum class ErrorCode : std::uint8_t {
    io,                 ///< The system refused a read or a write.
    not_found,          ///< No such file, slot, prefab, component, step, tick or client.
    invalid_argument,   ///< The caller's options cannot be met.
    wrong_kind,         ///< The input is something else: empty, a delta, a picture.
    malformed,          ///< The input breaks the rules of its format.
    damaged,            ///< A packed file is cut short or fails its checksum.
    newer_format,       ///< A later release of Keepsake wrote it.
    version_mismatch,   ///< The schema cannot load this version of a scene or type, or peers disagree.
    limit_exceeded,     ///< Past one of the Limits, or more entities than handles.
    type_mismatch,      ///< A value is of another type than its field.
    out_of_range,       ///< A number does not fit its type or its field's range.
    duplicate,          ///< An id, guid, key or component comes twice.
    cycle,              ///< Parents or shared pointers form a loop.
    rejected,           ///< The game's own converter, setter, validator or migration said no.
    wrong_base,         ///< A delta was made from another state than the one it is applied to, or is applied twice.
    conflict,           ///< A write named a revision that is no longer the newest.
    wrong_key,          ///< A sealed save was edited, is not sealed, or has another key.
    breaking_change,    ///< A schema could not load what an earlier one saved.
    not_copyable,       ///< A clone met a type that it has no way to copy.
    dangling_reference, ///< Warning: the target is dead or was not saved, so the reference is null.
    unknown_type,       ///< Warning: the schema lacks this type, or this value of an open enum.
    unknown_field,      ///< Warning: the schema lacks this field.
    clamped,            ///< Warning: a value was moved into its range.
    not_saved,          ///< Warning: something was left out; the message says what.
    ambiguous,          ///< Warning: the input could mean two things; the message says which was taken.
};

/// The code's name as spelled above.
[[nodiscard]] std::string_view to_string(ErrorCode code) noexcept;

/// Why a call failed, as a Result carries it.
struct Error {
    /// Branch on this, and not on the wording of the message.
    ErrorCode code = ErrorCode::rejected;
    /// The place and the cause, on one line. Control codes from the input are escaped.
    std::string message;
    /// The entity that the message names, by its id in the input or in the scene. For a tool to jump to.
    Id entity = no_id;

    friend bool operator==(const Error&, const Error&) = default;
};

/// Something the caller should know of that did not stop the call. `strict` options make it an Error.
using Warning = Error;

/// How the game's converters and validators say no. The library adds the place.
[[nodiscard]] inline Error reject(std::string reason) {
    return {ErrorCode::rejected, std::move(reason)};
}

} // namespace keepsake
