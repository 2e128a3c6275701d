#pragma once

#include <keepsake/replication.hpp>
#include <keepsake/value.hpp>

#include <optional>
#include <string>
#include <vector>

namespace keepsake::detail {

// Replication: a server sends each client the way from what that client has to what it may see (interest/survey.hpp),
// in protocol 2 (wire/wire_type.hpp) or translated to protocol 1, and takes its edits as deltas. Neither end owns a
// socket: both turn messages into calls and back. docs/protocol.md specifies them.

/// Every hello is in the first.
inline constexpr std::uint32_t first_protocol = 1;
inline constexpr std::uint32_t newest_protocol = 2;
/// Of the game's messages, in one of protocol 2.
inline constexpr std::size_t most_joined_messages = 64;
/// How many ids a client is given for the entities that it makes.
inline constexpr std::uint64_t ids_per_client = std::uint64_t{1} << 24;

/// A message that has been read. It borrows from the input.
struct ParsedMessage {
    std::string type;
    Value header;
    ByteView body;
};

Result<ParsedMessage> parse_message(ByteView message);
[[nodiscard]] NetworkMessage make_message(const Value& header, ByteView body = {}, Format format = Format::json);

/// A header with the error's code and message.
[[nodiscard]] Value error_header(std::string_view type, const Error& error);
[[nodiscard]] Error error_in(const Value& header);

[[nodiscard]] Error unexpected_message(std::string_view type);

[[nodiscard]] Value name_list(const std::vector<std::string>& names);
[[nodiscard]] std::vector<std::string> names_in(const Value& list);
[[nodiscard]] std::string hex_text(std::uint64_t number);
[[nodiscard]] std::uint64_t random_number();

} // namespace keepsake::detail
