#include "process.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#ifndef _GNU_SOURCE
extern char** environ; // Only with that macro does a header declare it.
#endif

namespace cli {

ks::Result<ProgramOutcome> run_program(const std::string& name, const std::vector<std::string>& arguments) {
    const auto failure = [&](int code) {
        return ks::Error{ks::ErrorCode::io, "cannot run " + name + ": " + std::generic_category().message(code)};
    };
    std::vector<std::string> words{name};
    words.insert(words.end(), arguments.begin(), arguments.end());
    std::vector<char*> pointers(words.size() + 1);
    for (std::size_t i = 0; i < words.size(); ++i) {
        pointers[i] = words[i].data();
    }
    std::array<int, 2> ends{};
    if (::pipe(ends.data()) != 0) {
        return failure(errno);
    }
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_addclose(&actions, ends[0]);
    ::posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    pid_t child = 0;
    const int refusal = ::posix_spawnp(&child, name.c_str(), &actions, nullptr, pointers.data(), environ);
    ::posix_spawn_file_actions_destroy(&actions);
    ::close(ends[1]);

    ProgramOutcome outcome;
    int problem = refusal;
    std::array<char, 1 << 16> block{};
    for (ssize_t size = 1; size != 0 && problem == 0;) {
        size = ::read(ends[0], block.data(), block.size());
        if (size >= 0) {
            outcome.output.append(block.data(), static_cast<std::size_t>(size));
        } else if (errno != EINTR) {
            problem = errno;
        }
    }
    ::close(ends[0]);
    int status = 0;
    while (refusal == 0 && ::waitpid(child, &status, 0) < 0) {
        if (errno != EINTR) {
            return failure(errno);
        }
    }
    if (problem != 0) {
        return failure(problem);
    }
    outcome.succeeded = WIFEXITED(status) && WEXITSTATUS(status) == 0;
    return outcome;
}

} // namespace cli
