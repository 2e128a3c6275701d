#include "console.hpp"

#include "progress.hpp"
#include "system.hpp"

#include <keepsake/text.hpp>

#include <cerrno>
#include <cstdio>
#include <string>
#include <system_error>

namespace cli {
namespace {

void say(const char* severity, std::string_view message) {
    print_aside(std::string{severity} + ": " + ks::printable(message) + "\n");
}

} // namespace

Exit print(ks::ByteView result) {
    show_progress({}); // A pager may own the terminal from here on.
    if (write_stream(stdout, result)) {
        return Exit::success;
    }
    if (errno == EPIPE) {
        return Exit::trouble; // A reader such as `head` leaves on purpose, and needs no message.
    }
    return fail({ks::ErrorCode::io, "<stdout>: cannot write: " + std::generic_category().message(errno)});
}

void print_aside(std::string_view text) {
    const std::unique_lock lock = hide_progress();
    write_stream(stderr, text);
}

void warn(const std::vector<ks::Warning>& warnings) {
    for (const ks::Warning& warning : warnings) {
        say("warning", warning.message);
    }
}

Exit fail(const ks::Error& error) {
    say("error", error.message);
    return status_of(error);
}

Exit status_of(const ks::Error& error) {
    switch (error.code) {
    case ks::ErrorCode::io:
    case ks::ErrorCode::not_found:
    case ks::ErrorCode::invalid_argument:
        return Exit::trouble;
    default:
        return Exit::invalid;
    }
}

Exit fail_usage(std::string_view mistake) {
    say("error", mistake);
    print_aside("Run with --help for the usage.\n");
    return Exit::trouble;
}

} // namespace cli
