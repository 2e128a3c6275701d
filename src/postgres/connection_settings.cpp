#include "postgres/connection_settings.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <cstdlib>
#include <random>

namespace keepsake::detail {
namespace {

/// Whether a URI has an `@` that does not end its user and password. libpq would take part of a password for a host, a
/// user or a database, and quote it when it cannot connect.
bool spills_password(std::string_view text) {
    if (!text.starts_with("postgresql://") && !text.starts_with("postgres://")) {
        return false;
    }
    text.remove_prefix(text.find("//") + 2);
    const std::size_t last = text.rfind('@');
    return last != std::string_view::npos && text.find_first_of("@/?") != last;
}

using ParsedOptions = std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)>;

/// The settings with what libpq adds from its variables and its service file. Only a session has those, so this starts
/// one that fails before it connects.
ParsedOptions complete(ConnectionSettings settings) {
    settings.emplace_back("sslmode", "do not connect");
    return {PQconninfo(start_session(settings).get()), PQconninfoFree};
}

std::string option_of(const ParsedOptions& options, std::string_view keyword,
                      char* PQconninfoOption::* which = &PQconninfoOption::val) {
    for (const PQconninfoOption* option = options.get(); option != nullptr && option->keyword != nullptr; ++option) {
        if (option->keyword == keyword && option->*which != nullptr) {
            return option->*which;
        }
    }
    return {};
}

std::vector<std::string> split_list(std::string_view list) {
    std::vector<std::string> items;
    for (std::size_t start = 0; !list.empty() && start <= list.size(); start += items.back().size() + 1) {
        items.emplace_back(list.substr(start, list.find(',', start) - start));
    }
    return items;
}

/// libpq passes over an empty value, so the earlier one has to go.
void set_option(ConnectionSettings& settings, const std::string& keyword, const std::string& value) {
    std::erase_if(settings, [&](const auto& setting) { return setting.first == keyword; });
    settings.emplace_back(keyword, value);
}

/// What `target_session_attrs` is in each pass over the hosts.
std::vector<std::string> passes_of(const ConnectionSettings& settings, const ParsedOptions& options) {
    const std::string wanted = option_of(options, "target_session_attrs");
    if (wanted == "prefer-standby") {
        return {"standby", "any"};
    }
    const bool is_set =
        std::ranges::count(settings, "target_session_attrs", &ConnectionSettings::value_type::first) != 0 ||
        std::getenv("PGTARGETSESSIONATTRS") != nullptr;
    return {wanted.empty() || (wanted == "any" && !is_set) ? "read-write" : wanted};
}

} // namespace

Result<ConnectionSettings> parse_connection_settings(std::string_view text) {
    if (spills_password(text)) {
        return Error{ErrorCode::invalid_argument,
                     "the connection string has a stray @, / or ?; within a URI's values, write %40, %2F and %3F"};
    }
    const ParsedOptions parsed{PQconninfoParse(std::string{text}.c_str(), nullptr), PQconninfoFree};
    if (!parsed || text.find('\0') != std::string_view::npos) {
        return Error{ErrorCode::invalid_argument,
                     "the connection string must be libpq's keyword=value pairs, or a postgresql:// URI"};
    }
    ConnectionSettings settings{{"fallback_application_name", "keepsake"}};
    for (const PQconninfoOption* option = parsed.get(); option->keyword != nullptr; ++option) {
        if (option->val != nullptr) {
            settings.emplace_back(option->keyword, option->val);
        }
    }
    settings.emplace_back("client_encoding", "UTF8");
    return settings;
}

std::vector<ConnectionAttempt> attempts_of(const ConnectionSettings& settings) {
    const ParsedOptions options = complete(settings);
    std::vector<std::string> hosts = split_list(option_of(options, "host"));
    std::vector<std::string> addresses = split_list(option_of(options, "hostaddr"));
    std::vector<std::string> ports = split_list(option_of(options, "port"));
    const std::size_t count = std::max(hosts.size(), addresses.size());
    const auto fits = [&](const std::vector<std::string>& list) { return list.empty() || list.size() == count; };
    // libpq has the words for lists that do not match.
    if (count < 2 || !fits(hosts) || !fits(addresses) || !(fits(ports) || ports.size() == 1)) {
        return {{settings, {}}};
    }
    hosts.resize(count);
    addresses.resize(count);
    ports.resize(count, ports.empty() ? std::string{} : ports.front());

    std::vector<ConnectionAttempt> attempts;
    for (const std::string& wanted : passes_of(settings, options)) {
        for (std::size_t i = 0; i < count; ++i) {
            const std::string port =
                ports[i].empty() ? option_of(options, "port", &PQconninfoOption::compiled) : ports[i];
            attempts.push_back(
                {settings, concat(quote(hosts[i].empty() ? addresses[i] : hosts[i]), ", port ", printable(port))});
            set_option(attempts.back().settings, "host", hosts[i]);
            set_option(attempts.back().settings, "hostaddr", addresses[i]);
            set_option(attempts.back().settings, "port", port);
            set_option(attempts.back().settings, "target_session_attrs", wanted);
        }
        if (option_of(options, "load_balance_hosts") == "random") {
            std::shuffle(attempts.end() - static_cast<std::ptrdiff_t>(count), attempts.end(), std::random_device{});
        }
    }
    return attempts;
}

Session start_session(const ConnectionSettings& settings) {
    std::vector<const char*> keywords;
    std::vector<const char*> values;
    for (const auto& [keyword, value] : settings) {
        keywords.push_back(keyword.c_str());
        values.push_back(value.c_str());
    }
    keywords.push_back(nullptr);
    values.push_back(nullptr);
    return {PQconnectStartParams(keywords.data(), values.data(), 0), PQfinish};
}

} // namespace keepsake::detail
