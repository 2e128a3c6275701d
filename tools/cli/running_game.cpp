#include "running_game.hpp"

#include "edited_file.hpp"
#include "progress.hpp"

#include <keepsake/scene.hpp>

namespace cli {
namespace {

std::chrono::milliseconds patience_with_games = tools::AttachOptions{}.patience;

} // namespace

void set_patience(std::chrono::seconds patience) {
    patience_with_games = patience;
}

ks::Result<std::unique_ptr<tools::Attachment>> attach_to(const std::string& address, bool edits) {
    show_progress("Waiting for " + source_name(address));
    ks::Result<std::unique_ptr<tools::Attachment>> game =
        tools::Attachment::open(address, {.edits = edits, .patience = patience_with_games});
    if (const ks::Result<void> arrived = game ? (*game)->wait_for_world() : game.error(); !arrived) {
        return arrived.error();
    }
    return game;
}

ks::Result<ks::Bytes> read_world(const std::string& address) {
    const ks::Result<std::unique_ptr<tools::Attachment>> game = attach_to(address, false);
    if (!game) {
        return game.error();
    }
    ks::Bytes bytes;
    if (const ks::Result<ks::SaveReport> saved = (*game)->scene().save(bytes); !saved) {
        return in_file(address, saved.error());
    }
    return bytes;
}

ks::Result<ks::SchemaFile> read_types(const std::string& address) {
    const ks::Result<std::unique_ptr<tools::Attachment>> game = attach_to(address, false);
    if (!game) {
        return game.error();
    }
    if (const std::optional<ks::SchemaFile>& types = (*game)->schema_file()) {
        return *types;
    }
    return in_file(address, {ks::ErrorCode::not_found,
                             "the game does not describe its types; its server's option is describe_types"});
}

} // namespace cli
