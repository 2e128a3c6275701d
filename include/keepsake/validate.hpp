#pragma once

/// @file
/// Checks a save without loading it, and lists all its problems where a load stops at the first.

#include <keepsake/bytes.hpp>
#include <keepsake/error.hpp>
#include <keepsake/format.hpp>
#include <keepsake/fwd.hpp>

#include <vector>

namespace keepsake {

/// Every problem that a check found. Those of a save are in the order of the file, and end at a syntax error.
struct [[nodiscard]] ValidationReport {
    /// Each is a reason why the check failed.
    std::vector<Error> errors;
    /// What would not stop a load, unless it is strict.
    std::vector<Warning> warnings;

    /// Whether the save, or every save of the earlier schema, would load.
    [[nodiscard]] bool ok() const noexcept { return errors.empty(); }
    /// As ok(): warnings do not count.
    explicit operator bool() const noexcept { return ok(); }
};

/// Checks what needs no types: syntax, checksums, ids, hierarchy and references.
ValidationReport validate(ByteView bytes, const DecodeOptions& options = {});

/// Checks all that a load would: types, versions and ranges too, and the game's converters and validators.
ValidationReport validate(ByteView bytes, const Schema& schema, const DecodeOptions& options = {});

} // namespace keepsake
