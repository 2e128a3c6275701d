#pragma once

#include <mutex>
#include <string>

// One line on standard error that says what the command is busy with, and for how long. It shows only on a terminal,
// and only once the work has taken a second.

namespace cli {

/// Replaces what the line says. Empty ends it.
void show_progress(const std::string& activity);

/// Wipes the line, and keeps it away for as long as the lock is held.
[[nodiscard]] std::unique_lock<std::mutex> hide_progress();

} // namespace cli
