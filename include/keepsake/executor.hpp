#pragma once

/// @file
/// How a game lends its threads to a scene.

#include <cstddef>
#include <functional>

namespace keepsake {

/// Lends threads to a scene; see Scene::set_executor. It must call `task(0)` to `task(count - 1)` once each, in any
/// order and on any threads, its own included, and return when they have all returned.
///
/// Tasks do not throw or wait for each other, and run no converter, validator, hook or listener. The earlier are the
/// longer.
using Executor = std::function<void(std::size_t count, const std::function<void(std::size_t)>& task)>;

/// An executor for a game that has no job system. The calling thread works too. Copies share the threads, which sleep
/// between calls and end with the last copy; a call that finds them busy does all its tasks itself.
[[nodiscard]] Executor thread_executor(std::size_t extra_threads = 1);

} // namespace keepsake
