#pragma once

#include <keepsake/result.hpp>

#include <string>
#include <string_view>

namespace keepsake::detail {

struct Url {
    /// An IPv6 address has no brackets.
    std::string host;
    std::string port;
    /// Host and port as they were spelled.
    std::string authority;
    /// The path and the query.
    std::string target;
    bool has_tls = false;
};

Result<Url> parse_url(std::string_view text);

/// Decoded. Empty if the target has no such parameter.
[[nodiscard]] std::string query_parameter(std::string_view target, std::string_view name);

/// Whether the text can stand in a request as it is.
[[nodiscard]] bool is_printable_ascii(std::string_view text) noexcept;

} // namespace keepsake::detail
