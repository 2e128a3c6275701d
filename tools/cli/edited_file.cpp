#include "edited_file.hpp"

#include "running_game.hpp"

#include <keepsake/inspect.hpp>
#include <keepsake/rewrite.hpp>
#include <keepsake/scene.hpp>

namespace cli {

ks::Result<EditedFile> EditedFile::open(const std::string& file) {
    if (is_game(file)) {
        return open_game(file);
    }
    ks::Result<SealedInput> input = read_sealed_input(file);
    EditedFile edited;
    const ks::Result<ks::DecodeReport> decoded =
        input ? ks::decode(input->save, edited.content_, {.source = source_name(file)}) : input.error();
    if (!decoded) {
        return decoded.error();
    }
    warn(decoded->warnings);
    edited.file_ = file;
    edited.input_ = std::move(*input);
    edited.format_ = decoded->format;
    return edited;
}

ks::Result<EditedFile> EditedFile::open_game(const std::string& address) {
    ks::Result<std::unique_ptr<tools::Attachment>> game = attach_to(address, true);
    if (!game) {
        return game.error();
    }
    const ks::Result<ks::Snapshot> world = (*game)->scene().capture();
    if (!world) {
        return in_file(address, world.error());
    }
    EditedFile edited;
    edited.file_ = address;
    edited.game_ = std::move(*game);
    edited.content_ = *world;
    return edited;
}

Exit EditedFile::send_to_game() const {
    // The scene has not been polled since the capture, so it comes to differ by the edit alone.
    const ks::Result<ks::RestoreReport> restored = game_->scene().restore(content_);
    if (!restored) {
        return fail(in_file(file_, restored.error()));
    }
    const ks::Result<void> taken = game_->send_edits();
    return taken ? Exit::success : fail(taken.error());
}

Exit EditedFile::save(bool has_changed) const {
    if (game_) {
        return has_changed ? send_to_game() : Exit::success;
    }
    if (!has_changed && file_ != standard_stream && !asks_for_seal()) {
        return Exit::success;
    }
    if (format_ != ks::Format::json && is_terminal_output(file_)) {
        return fail_usage("the save is binary and the output is a terminal; redirect it or name a file");
    }
    const bool compress = format_ == ks::Format::packed && ks::inspect(input_.save).value_or({}).compressed;
    ks::Bytes bytes;
    const ks::Result<ks::SaveReport> encoded =
        format_ == ks::Format::json ? ks::rewrite_json(input_.save, content_, bytes, {.source = source_name(file_)})
                                    : ks::encode(content_, bytes, {.format = format_, .compress = compress});
    if (!encoded) {
        return fail(in_file(file_, encoded.error()));
    }
    warn(encoded->warnings);
    return write_output(file_, bytes, input_.sealer.get());
}

ks::Error in_file(const std::string& file, ks::Error error) {
    error.message.insert(0, source_name(file) + ": ");
    return error;
}

} // namespace cli
