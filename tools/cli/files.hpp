#pragma once

#include "console.hpp"
#include "exit.hpp"

#include <keepsake/bytes.hpp>
#include <keepsake/inspect.hpp>
#include <keepsake/result.hpp>
#include <keepsake/sealer.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

// Files as the command line names them. An input may be a running game, which reads as a packed save.

namespace cli {

/// The name that stands for standard input or output.
inline constexpr std::string_view standard_stream = "-";

/// What messages call an input.
[[nodiscard]] std::string source_name(const std::string& file);

/// The options that every command has.
struct Sealing {
    std::optional<std::string> key_file;
    /// "signed" or "encrypted"; empty to write output without a seal.
    std::string output;
};

/// From now on the functions below unseal input and seal output as this says.
ks::Result<void> use_sealing(const Sealing& sealing);
[[nodiscard]] const Sealing& sealing_in_use();

struct SealedInput {
    ks::Bytes save;
    /// Seals a save as this one was. Null if it had no seal.
    std::shared_ptr<const ks::Sealer> sealer;
    /// What the seal added to it.
    std::size_t seal_size = 0;
};

/// Whether the command line has --seal.
[[nodiscard]] bool asks_for_seal();

/// For what is never sealed, such as a schema file.
ks::Result<ks::Bytes> read_as_is(const std::string& file);
ks::Result<ks::Bytes> read_input(const std::string& file);
/// The same, with what there is to know of its seal.
ks::Result<SealedInput> read_sealed_input(const std::string& file);
/// As read_input, but a seal that is damaged costs only a warning.
ks::Result<ks::Bytes> read_damaged_input(const std::string& file);
/// What read_input() makes of bytes that were read as they are.
ks::Result<ks::Bytes> unseal_input(const std::string& file, ks::Result<ks::Bytes> bytes);
/// Of a packed file it reads the header alone. Nothing unless it is a valid save without a seal, which can be read
/// again.
[[nodiscard]] std::optional<ks::SaveInfo> inspect_in_place(const std::string& file);

/// Replaces a file atomically, and reports a failure. `kept_seal` seals it unless --seal asks for another.
[[nodiscard]] Exit write_output(const std::string& file, ks::ByteView bytes, const ks::Sealer* kept_seal = nullptr);

[[nodiscard]] bool is_standard_output(const std::string& file);
[[nodiscard]] bool is_same_file(const std::string& one, const std::string& other);
[[nodiscard]] bool is_terminal_output(const std::string& file);

} // namespace cli
