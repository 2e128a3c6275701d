#pragma once

#include "layout/catalog.hpp"

#include <keepsake/replication.hpp>

#include <optional>
#include <string>

// What the handshake adds for a tool, which lacks the game's types and learns them from the server.

namespace keepsake::detail {

/// A tool cannot know the scene version yet, and builds no level.
void speak_as_tool(Value& hello);

/// The server's answer to tools. It exports the schema once.
class ToolWelcome {
public:
    [[nodiscard]] NetworkMessage make(Value welcome, const Schema& schema, const ReplicationServerOptions& options);

private:
    std::optional<std::string> schema_file_;
};

[[nodiscard]] ServerInfo read_server_info(const Value& welcome, ByteView body, const Limits& limits);

/// Fails once the server has told a scene version that is not the client's.
Result<void> check_scene_version(const ServerInfo& info, const Catalog& catalog);

} // namespace keepsake::detail
