#include "files.hpp"

#include "progress.hpp"
#include "running_game.hpp"
#include "system.hpp"

#include <keepsake/file.hpp>
#include <keepsake/limits.hpp>
#include <keepsake/seal.hpp>

#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

namespace cli {
namespace {

std::shared_ptr<const ks::Sealer> sealer;
/// With the same key.
std::shared_ptr<const ks::Sealer> signing_sealer;
std::shared_ptr<const ks::Sealer> encrypting_sealer;
bool seals_output = false;
Sealing given_sealing;

/// Stops just past the size limit, so that an endless pipe ends in the library's refusal.
ks::Result<ks::Bytes> read_standard_input() {
    ks::Bytes bytes;
    std::array<std::byte, 1 << 16> block{};
    while (std::feof(stdin) == 0 && bytes.size() <= ks::Limits{}.max_input_bytes) {
        const std::size_t size = std::fread(block.data(), 1, block.size(), stdin);
        if (std::ferror(stdin) != 0) {
            return ks::Error{ks::ErrorCode::io, "<stdin>: cannot read: " + std::generic_category().message(errno)};
        }
        bytes.insert(bytes.end(), block.data(), block.data() + size);
    }
    return bytes;
}

/// With a key, a save without a seal is refused as the game would refuse it, unless it is here to get one.
bool needs_unsealing(const std::string& file, ks::ByteView bytes) {
    return sealer && !is_game(file) && (!seals_output || ks::is_sealed(bytes));
}

ks::Result<ks::Bytes> named(const std::string& file, ks::Result<ks::Bytes> save) {
    return save ? std::move(save) : ks::Error{save.error().code, source_name(file) + ": " + save.error().message};
}

} // namespace

std::string source_name(const std::string& file) {
    return file == standard_stream ? "<stdin>" : is_game(file) ? tools::shown_address(file) : file;
}

ks::Result<void> use_sealing(const Sealing& sealing) {
    given_sealing = sealing;
    seals_output = !sealing.output.empty();
    if (!sealing.key_file) {
        return seals_output ? ks::Error{ks::ErrorCode::invalid_argument, "--seal needs --key-file"}
                            : ks::Result<void>{};
    }
#ifdef KEEPSAKE_HAS_SEAL
    const ks::Result<ks::SealKey> key = ks::SealKey::read_file(path_of(*sealing.key_file));
    if (!key) {
        return key.error();
    }
    signing_sealer = ks::make_sealer(*key);
    encrypting_sealer = ks::make_sealer(*key, {.encrypt = true});
    sealer = sealing.output == "encrypted" ? encrypting_sealer : signing_sealer;
    return {};
#else
    return ks::Error{ks::ErrorCode::invalid_argument, "--key-file needs a keepsake that was built with libsodium"};
#endif
}

const Sealing& sealing_in_use() {
    return given_sealing;
}

bool asks_for_seal() {
    return seals_output;
}

ks::Result<ks::Bytes> read_as_is(const std::string& file) {
    if (is_game(file)) {
        return read_world(file);
    }
    show_progress(file == standard_stream && is_terminal(stdin) ? "" : "Working on " + source_name(file));
    return file == standard_stream ? read_standard_input() : ks::read_file(path_of(file));
}

ks::Result<ks::Bytes> read_input(const std::string& file) {
    return unseal_input(file, read_as_is(file));
}

ks::Result<ks::Bytes> unseal_input(const std::string& file, ks::Result<ks::Bytes> bytes) {
    if (!bytes || !needs_unsealing(file, *bytes)) {
        return bytes;
    }
    return named(file, sealer->unseal(*bytes));
}

ks::Result<SealedInput> read_sealed_input(const std::string& file) {
    ks::Result<ks::Bytes> bytes = read_as_is(file);
    if (!bytes) {
        return bytes.error();
    }
    if (!needs_unsealing(file, *bytes)) {
        return SealedInput{std::move(*bytes), nullptr};
    }
    ks::Result<ks::Bytes> save = named(file, sealer->unseal(*bytes));
    if (!save) {
        return save.error();
    }
    SealedInput input{std::move(*save), signing_sealer};
    input.seal_size = bytes->size() - input.save.size();
#ifdef KEEPSAKE_HAS_SEAL
    if (ks::seal_options_of(*bytes).value_or({}).encrypt) {
        input.sealer = encrypting_sealer;
    }
#endif
    return input;
}

ks::Result<ks::Bytes> read_damaged_input(const std::string& file) {
    ks::Result<ks::Bytes> bytes = read_as_is(file);
    if (!bytes || !sealer) {
        return bytes;
    }
    ks::Result<ks::Bytes> save = named(file, sealer->unseal(*bytes));
    if (save) {
        return save;
    }
    // Damage may have hit the very bytes that say that it is sealed.
    ks::Result<ks::Bytes> unverified = sealer->unseal_unverified(*bytes);
    if (unverified && (save.error().code == ks::ErrorCode::damaged || !ks::is_sealed(*bytes))) {
        warn({{ks::ErrorCode::damaged,
               source_name(file) + ": the seal is damaged, so it cannot show that the save was not edited"}});
        return unverified;
    }
    return needs_unsealing(file, *bytes) ? std::move(save) : std::move(bytes);
}

std::optional<ks::SaveInfo> inspect_in_place(const std::string& file) {
    std::error_code ignored;
    if (file == standard_stream || is_game(file) || sealer ||
        !std::filesystem::is_regular_file(path_of(file), ignored)) {
        return std::nullopt;
    }
    ks::Result<ks::SaveInfo> info = ks::inspect_file(path_of(file));
    return info ? std::optional{std::move(*info)} : std::nullopt;
}

Exit write_output(const std::string& file, ks::ByteView bytes, const ks::Sealer* kept_seal) {
    if (is_game(file)) {
        return fail_usage(source_name(file) + " is a running game, which only set and assign-guids can change");
    }
    const ks::Sealer* seal = seals_output ? sealer.get() : kept_seal;
    show_progress(is_terminal_output(file) ? "" : "Writing " + file);
    if (seal != nullptr && is_terminal_output(file)) {
        return fail_usage("a sealed save is binary and the output is a terminal; redirect it or name a file");
    }
    const ks::Result<ks::Bytes> sealed = seal != nullptr ? seal->seal(bytes) : ks::Bytes{};
    if (!sealed) {
        return fail(sealed.error());
    }
    const ks::ByteView output = seal != nullptr ? ks::ByteView{*sealed} : bytes;
    if (file == standard_stream) {
        return print(output);
    }
    if (const ks::Result<void> written = ks::write_file(path_of(file), output); !written) {
        return fail(written.error());
    }
    if (sealer && seal == nullptr) {
        warn({{ks::ErrorCode::wrong_key, file + ": written without a seal; --seal gives it one"}});
    }
    return Exit::success;
}

bool is_standard_output(const std::string& file) {
    return file == standard_stream || file == "/dev/stdout";
}

bool is_same_file(const std::string& one, const std::string& other) {
    std::error_code ignored;
    return one != standard_stream && other != standard_stream &&
           std::filesystem::equivalent(path_of(one), path_of(other), ignored);
}

bool is_terminal_output(const std::string& file) {
    return file == standard_stream ? is_terminal(stdout) : is_terminal(path_of(file));
}

} // namespace cli
