// keepsake_model FIRST COUNT runs the model with these seeds, and shrinks each run that fails to a few steps.

#include "model/run.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <iostream>

namespace {

using namespace keepsake::test::model;

/// In a process of its own, so that a crash is a failure like any other.
bool fails(const std::vector<Step>& steps, bool says_why) {
    std::cout.flush();
    const pid_t child = ::fork();
    if (child == 0) {
        if (!says_why) {
            ::close(STDERR_FILENO);
        }
        ::alarm(60);
        const std::string wrong = run(steps);
        std::cerr << wrong << (wrong.empty() ? "" : "\n");
        std::_Exit(wrong.empty() ? 0 : 1);
    }
    int status = 1;
    return child < 0 || ::waitpid(child, &status, 0) != child || status != 0;
}

std::vector<Step> shrunk(std::vector<Step> steps) {
    for (std::ptrdiff_t chunk = std::ssize(steps) / 2, idle_rounds = 0; idle_rounds == 0; chunk = (chunk + 1) / 2) {
        const std::size_t before = steps.size();
        for (std::ptrdiff_t end = std::ssize(steps); end >= chunk; end -= chunk) {
            std::vector<Step> fewer = steps;
            fewer.erase(fewer.begin() + (end - chunk), fewer.begin() + end);
            if (fails(fewer, false)) {
                steps = std::move(fewer);
            }
        }
        idle_rounds += chunk == 1 && steps.size() == before ? 1 : 0;
    }
    return steps;
}

} // namespace

int main(int count, char** words) {
    if (count != 3) {
        std::cerr << "Usage: keepsake_model FIRST COUNT\n";
        return 2;
    }
    const auto first = static_cast<std::uint32_t>(std::strtoul(words[1], nullptr, 10));
    const auto seeds = static_cast<std::uint32_t>(std::strtoul(words[2], nullptr, 10));
    // Once for all children: the schemas and the prefabs.
    static_cast<void>(run({}));
    constexpr int most_shrunk = 5;
    int failures = 0;
    for (std::uint32_t seed = first; seed != first + seeds; ++seed) {
        if (!fails(steps_of(seed), false)) {
            continue;
        }
        std::cout << "Seed " << seed << " fails.\n";
        if (++failures <= most_shrunk) {
            const std::vector<Step> steps = shrunk(steps_of(seed));
            for (const Step& step : steps) {
                std::cout << "    " << to_string(step) << "\n";
            }
            fails(steps, true);
        }
    }
    std::cout << failures << " of " << seeds << " seeds from " << first << " fail.\n";
    return failures == 0 && seeds != 0 ? 0 : 1;
}
