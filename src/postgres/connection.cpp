#include "postgres/connection.hpp"

#include "base/text.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <future>
#include <system_error>
#include <vector>

namespace keepsake::detail {
namespace {

using std::chrono::milliseconds;
using Clock = std::chrono::steady_clock;

/// libpq's messages run over several lines.
std::string one_line(std::string_view text) {
    std::string line;
    for (const char c : text.substr(0, text.find_last_not_of('\n') + 1)) {
        if (c != '\t') {
            line += c == '\n' ? ' ' : c;
        }
    }
    return printable(line);
}

/// The server's first line alone, because its details may quote a row.
Error statement_failure(const PGconn* session, const PGresult* result) {
    const char* state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char* message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    if (state == nullptr || message == nullptr) {
        return {ErrorCode::io, concat("the connection to PostgreSQL was lost: ", one_line(PQerrorMessage(session)))};
    }
    constexpr std::string_view untranslatable_character = "22P05"; // A name, in a database that is not UTF-8.
    return {state == untranslatable_character ? ErrorCode::invalid_argument : ErrorCode::io,
            concat("PostgreSQL says: ", one_line(message), " (SQLSTATE ", state, ")")};
}

/// False once the deadline has passed.
bool wait_for_socket(int socket, short event, Clock::time_point deadline) {
    for (Clock::time_point now = Clock::now(); now < deadline; now = Clock::now()) {
        pollfd watched{socket, event, 0};
        if (::poll(&watched, 1, static_cast<int>(std::chrono::ceil<milliseconds>(deadline - now).count())) > 0) {
            return true;
        }
    }
    return false;
}

/// PGRES_POLLING_OK, PGRES_POLLING_FAILED, or once the deadline has passed the step that it was waiting for. It goes in
/// steps, because libpq would print a warning that comes with the login before it could be told not to.
PostgresPollingStatusType log_in(PGconn* session, Clock::time_point deadline) {
    PQsetNoticeProcessor(session, [](void*, const char*) {}, nullptr);
    PostgresPollingStatusType step = PQstatus(session) == CONNECTION_BAD ? PGRES_POLLING_FAILED : PGRES_POLLING_WRITING;
    while (step != PGRES_POLLING_OK && step != PGRES_POLLING_FAILED &&
           wait_for_socket(PQsocket(session), step == PGRES_POLLING_READING ? POLLIN : POLLOUT, deadline)) {
        step = PQconnectPoll(session);
    }
    return step;
}

/// Shuts a socket down when the time is up, which ends libpq's wait for it. Non-blocking mode would need no thread, but
/// there libpq moves all that is unsent after each partial write, so a save would take time by the square of its size.
class Watchdog {
public:
    /// It takes a descriptor of its own, since libpq may close the first at any time and another file get its number.
    Watchdog(int socket, milliseconds timeout) : socket_{::fcntl(socket, F_DUPFD_CLOEXEC, 0)} {
        if (socket_ >= 0) {
            fired_ = std::async(std::launch::async, [this, timeout, stopped = stop_.get_future()] {
                return stopped.wait_for(timeout) == std::future_status::timeout && ::shutdown(socket_, SHUT_RDWR) == 0;
            });
        }
    }
    Watchdog(const Watchdog&) = delete;
    Watchdog& operator=(const Watchdog&) = delete;
    ~Watchdog() { stop(); }

    /// If it is false, errno says why.
    explicit operator bool() const noexcept { return fired_.valid(); }

    /// Whether the time was up.
    bool stop() {
        if (!fired_.valid()) {
            return false;
        }
        stop_.set_value();
        const bool fired = fired_.get();
        ::close(socket_);
        return fired;
    }

private:
    int socket_;
    std::promise<void> stop_;
    std::future<bool> fired_;
};

PGresult* execute(PGconn* session, const std::string& sql, std::span<const Parameter> parameters) {
    constexpr int binary = 1;
    std::vector<Oid> types;
    std::vector<const char*> values;
    std::vector<int> sizes;
    for (const Parameter& parameter : parameters) {
        const std::string_view value = parameter.bytes().text();
        types.push_back(static_cast<Oid>(parameter.type()));
        values.push_back(value.empty() ? "" : value.data()); // A null pointer would mean NULL.
        sizes.push_back(static_cast<int>(value.size()));
    }
    const std::vector<int> formats(parameters.size(), binary);
    return PQexecParams(session, sql.c_str(), static_cast<int>(parameters.size()), types.data(), values.data(),
                        sizes.data(), formats.data(), binary);
}

} // namespace

Parameter::Parameter(std::int64_t number) : type_{SqlType::bigint} {
    for (int shift = 56; shift >= 0; shift -= 8) {
        number_.push_back(static_cast<std::byte>(number >> shift));
    }
}

ByteView Rows::bytes(int row, int column) const noexcept {
    return {PQgetvalue(result_.get(), row, column), static_cast<std::size_t>(PQgetlength(result_.get(), row, column))};
}

std::int64_t Rows::number(int row, int column) const noexcept {
    std::uint64_t number = 0;
    for (const std::byte byte : bytes(row, column)) {
        number = number << 8 | std::to_integer<std::uint64_t>(byte);
    }
    return static_cast<std::int64_t>(number);
}

Error Connection::close_with(Error error) {
    session_.reset();
    return error;
}

Error Connection::no_answer() const {
    return {ErrorCode::io, concat("PostgreSQL did not answer within ", timeout_.count(), " ms")};
}

Result<void> Connection::open() {
    if (session_) {
        return {};
    }
    // In steps libpq never gives up on a silent host, so it gets one host at a time, with a share of the time that is
    // left.
    const Clock::time_point deadline = Clock::now() + timeout_;
    const std::vector<ConnectionAttempt> attempts = attempts_of(settings_);
    std::string causes;
    auto left = std::ssize(attempts);
    for (const auto& [settings, host] : attempts) {
        const Clock::time_point start = Clock::now();
        const Clock::duration share = std::max(deadline - start, Clock::duration{}) / left--;
        session_ = start_session(settings);
        const PostgresPollingStatusType step = log_in(session_.get(), start + share);
        if (step == PGRES_POLLING_OK) {
            return {};
        }
        if (step != PGRES_POLLING_FAILED && host.empty()) {
            return close_with(no_answer());
        }
        causes += causes.empty() ? "" : "; ";
        causes += step == PGRES_POLLING_FAILED
                      ? one_line(PQerrorMessage(session_.get()))
                      : concat(host, " did not answer within ", std::chrono::ceil<milliseconds>(share).count(), " ms");
    }
    return close_with({ErrorCode::io, concat("cannot connect to PostgreSQL: ", causes)});
}

Result<Rows> Connection::run(const std::string& sql, std::span<const Parameter> parameters) {
    if (!session_) {
        return no_answer(); // The statement before got through just as its time ran out.
    }
    Watchdog watchdog{PQsocket(session_.get()), timeout_};
    if (!watchdog) {
        const std::string cause = std::generic_category().message(errno);
        return close_with({ErrorCode::io, concat("cannot watch the connection to PostgreSQL: ", cause)});
    }
    PGresult* const result = execute(session_.get(), sql, parameters);
    Rows rows{result};
    const bool timed_out = watchdog.stop();
    if (PQresultStatus(result) != PGRES_COMMAND_OK && PQresultStatus(result) != PGRES_TUPLES_OK) {
        return close_with(timed_out ? no_answer() : statement_failure(session_.get(), result));
    }
    if (timed_out || PQstatus(session_.get()) != CONNECTION_OK) {
        session_.reset();
    }
    return rows;
}

} // namespace keepsake::detail
