#include "edited_file.hpp"

#include <keepsake/inspect.hpp>
#include <keepsake/rewrite.hpp>

namespace cli {

ks::Result<EditedFile> EditedFile::open(const std::string& file) {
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

Exit EditedFile::save(bool has_changed) const {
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
