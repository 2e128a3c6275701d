#include "websocket/url.hpp"

#include "base/text.hpp"

#include <charconv>

namespace keepsake::detail {

bool is_printable_ascii(std::string_view text) noexcept {
    return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

Result<Url> parse_url(std::string_view text) {
    // Its query may hold a token.
    const auto refuse = [shown = text.substr(0, text.find('?'))](std::string_view why) {
        return Error{ErrorCode::invalid_argument, concat("cannot connect to ", quote(shown), ": ", why)};
    };
    bool has_tls = false;
    if (const std::size_t end = text.find("://"); end < text.find_first_of("/?")) {
        const std::string scheme = lower_case(text.substr(0, end));
        has_tls = scheme == "wss";
        if (!has_tls && scheme != "ws") {
            return refuse("only ws:// and wss:// are spoken");
        }
        text.remove_prefix(end + 3);
    }
    if (!is_printable_ascii(text) || text.find_first_of(" #") != std::string_view::npos) {
        return refuse("it has a character that must be escaped");
    }
    const std::string_view authority = text.substr(0, text.find_first_of("/?"));
    const std::string_view target = text.substr(authority.size());
    const std::size_t colon = authority.ends_with(']') ? std::string_view::npos : authority.rfind(':');
    std::string_view host = authority.substr(0, colon);
    const std::string_view usual_port = has_tls ? "443" : "80";
    const std::string_view port = colon == std::string_view::npos ? usual_port : authority.substr(colon + 1);
    const bool in_brackets = host.starts_with('[') && host.ends_with(']');
    host = in_brackets ? host.substr(1, host.size() - 2) : host;
    if (host.empty() || host.find_first_of(in_brackets ? "@[]" : "@[]:") != std::string_view::npos) {
        return refuse("expected host:port");
    }
    std::uint16_t number = 0;
    if (std::from_chars(port.data(), port.data() + port.size(), number).ptr != port.data() + port.size() ||
        number == 0) {
        return refuse("the port is not between 1 and 65535");
    }
    return Url{std::string{host}, std::string{port}, std::string{authority},
               concat(target.starts_with('/') ? "" : "/", target), has_tls};
}

std::string query_parameter(std::string_view target, std::string_view name) {
    const std::string key = concat(name, "=");
    for (std::size_t at = target.find('?'); at != std::string_view::npos; at = target.find('&', at + 1)) {
        std::string_view rest = target.substr(at + 1);
        if (!rest.starts_with(key)) {
            continue;
        }
        rest = rest.substr(0, rest.find('&')).substr(key.size());
        std::string value;
        for (std::size_t i = 0; i < rest.size(); ++i) {
            if (rest[i] == '%' && i + 2 < rest.size() && hex_value(rest[i + 1]) >= 0 && hex_value(rest[i + 2]) >= 0) {
                value += static_cast<char>(hex_value(rest[i + 1]) * 16 + hex_value(rest[i + 2]));
                i += 2;
            } else {
                value += rest[i] == '+' ? ' ' : rest[i];
            }
        }
        return value;
    }
    return {};
}

} // namespace keepsake::detail
