#pragma once

namespace keepsake::test::model {

// This program's `operator new` counts, and fails on request.

struct Allocations {
    /// How many more succeed before one fails. Negative for all.
    long until_failure = -1;
    /// Whether those after it fail too.
    bool keeps_failing = false;
    bool has_failed = false;
    long alive = 0;
};

/// Only this thread's calls fail.
[[nodiscard]] Allocations& allocations() noexcept;

} // namespace keepsake::test::model
