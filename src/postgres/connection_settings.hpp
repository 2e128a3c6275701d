#pragma once

#include <keepsake/result.hpp>

#include <libpq-fe.h>

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace keepsake::detail {

/// libpq's keywords and their values. Of two with one keyword, the later counts.
using ConnectionSettings = std::vector<std::pair<std::string, std::string>>;
using Session = std::unique_ptr<PGconn, void (*)(PGconn*)>;

/// The text may hold a password, so no part of it gets into a message.
Result<ConnectionSettings> parse_connection_settings(std::string_view text);

/// One server to try.
struct ConnectionAttempt {
    ConnectionSettings settings;
    /// For messages; empty if it is the only one.
    std::string host;
};

/// The attempts that libpq would make for a list of hosts, in their order. They pass over standbys, unless
/// `target_session_attrs` is set.
[[nodiscard]] std::vector<ConnectionAttempt> attempts_of(const ConnectionSettings& settings);

/// PQconnectStartParams. Null if memory is out.
[[nodiscard]] Session start_session(const ConnectionSettings& settings);

} // namespace keepsake::detail
