#pragma once

// A tool's connection to a running game that has a WebSocketServer. The game's world is mirrored in a scene, without
// the game's types, and whatever the tool changes in that scene goes to the game.
//
//     auto game = tools::Attachment::open("ws://127.0.0.1:7777", {.edits = true, .reconnect = true}).value();
//     const tools::Attachment::News news = game->poll(); // each frame
//     if (game->has_world()) {
//         draw(game->scene(), game->schema_file());
//     }

#include <keepsake/fwd.hpp>
#include <keepsake/result.hpp>
#include <keepsake/schema_file.hpp>

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tools {

/// Whether an argument names a game and no file: it starts with `ws://` or `wss://`, in either case.
[[nodiscard]] bool is_game_address(std::string_view argument);
/// The address for titles and messages: without its query, which may hold a token.
[[nodiscard]] std::string shown_address(std::string_view address);

struct AttachOptions {
    /// Sends the game what is changed in the scene. Without it the scene must be left alone.
    bool edits = false;
    /// Once there is a world, a lost connection is tried again for as long as it takes.
    bool reconnect = false;
    /// How long the game may be silent. Its world may take three times as long to arrive.
    std::chrono::milliseconds patience{5000};
};

/// For one thread at a time. Errors name the address, and may quote the game: show them through printable().
class Attachment {
public:
    enum class State : std::uint8_t {
        attaching,    ///< There is no world yet.
        live,         ///< The scene follows the game.
        reconnecting, ///< The scene is as it last was. Edits wait, and are refused if the game was restarted.
        ended,        ///< For good. The scene, if there was a world, is as it last was.
    };

    /// What one poll() brought.
    struct News {
        /// The game has changed the scene. Entities that stay keep their handles.
        bool changed = false;
        /// Why edits were not taken. The scene goes back to the game's state by itself.
        std::vector<keepsake::Error> refusals;
    };

    /// `ws://HOST:PORT` or `wss://`, perhaps with a path and `?token=`. poll() makes the connection.
    /// It fails on an address that is none, in a build without keepsake::websocket, and on `wss://` without OpenSSL.
    static keepsake::Result<std::unique_ptr<Attachment>> open(std::string_view address,
                                                              const AttachOptions& options = {});

    Attachment() = default;
    Attachment(const Attachment&) = delete;
    Attachment& operator=(const Attachment&) = delete;
    /// Edits that were not sent are lost; send_edits() sends them. It waits for a look-up of the host's name.
    virtual ~Attachment() = default;

    /// Call it each frame. It sends edits and brings the scene up to date, and never waits for the network. The larger
    /// the world, the less often it compares it, so that this takes at most about a fifth of the time. The one
    /// call in which the world arrives takes as long as a few loads of it.
    virtual News poll() = 0;

    /// Blocks until the state is no longer `attaching`, and fails unless it is then `live`.
    virtual keepsake::Result<void> wait_for_world() = 0;
    /// Blocks until the game has taken all edits, or fails with why it has not. After ErrorCode::io they may have
    /// arrived all the same.
    virtual keepsake::Result<void> send_edits() = 0;

    [[nodiscard]] virtual State state() const = 0;
    /// Why it has ended or is reconnecting; while it is live, why the scene cannot be followed or its edits be sent.
    [[nodiscard]] virtual const std::optional<keepsake::Error>& trouble() const = 0;

    /// Whether the world has ever arrived. From then on, scene() is the same object for the attachment's life.
    [[nodiscard]] virtual bool has_world() const = 0;
    /// Only if has_world(). Its schema is Schema::verbatim, so it is read and written by name, and prefab instances
    /// have all their data. A new entity gets another id when it is sent, and keeps its handle. A History on it cannot
    /// tell the game's changes from the tool's.
    [[nodiscard]] virtual keepsake::Scene& scene() = 0;
    /// The game's types, if its server has `describe_types`. A reconnection may replace them.
    [[nodiscard]] virtual const std::optional<keepsake::SchemaFile>& schema_file() const = 0;
    /// False without `edits`, once it has ended, and if the game says that it takes none. Else it may still refuse any.
    [[nodiscard]] virtual bool may_edit() const = 0;
};

} // namespace tools
