#pragma once

#include <keepsake/bytes.hpp>

#include <array>
#include <string_view>
#include <vector>

namespace keepsake::test::fuzz {

// Each target gives any bytes to a family of readers, and throws if one breaks a promise. Where there are several ways
// to read, the size of the input chooses, so that every input is an ordinary file.

void read_scene(ByteView input);
void read_delta(ByteView input);
void read_archive(ByteView input);
void read_replay(ByteView input);
void read_schema_file(ByteView input);
/// A slot, sealed or not, and what can be salvaged of it.
void read_slot(ByteView input);
/// A scene, delta or replay of a game with open types, shared objects and large fields.
void read_modded(ByteView input);
/// The input is messages with `message_break` between them: a client's if the first has "hello", else a server's.
void read_messages(ByteView input);

inline constexpr std::string_view message_break = "\n----\n";
/// In a client's message, this and a digit stand for one of the ids that the server gave it, which are random.
inline constexpr std::string_view granted_id = "$id";

[[nodiscard]] std::vector<Bytes> scene_seeds();
[[nodiscard]] std::vector<Bytes> delta_seeds();
[[nodiscard]] std::vector<Bytes> archive_seeds();
[[nodiscard]] std::vector<Bytes> replay_seeds();
[[nodiscard]] std::vector<Bytes> schema_file_seeds();
[[nodiscard]] std::vector<Bytes> message_seeds();
[[nodiscard]] std::vector<Bytes> slot_seeds();
[[nodiscard]] std::vector<Bytes> modded_seeds();

struct Target {
    std::string_view name;
    void (*read)(ByteView input);
    /// Sound inputs to start from.
    std::vector<Bytes> (*seeds)();
};

inline constexpr std::array<Target, 8> targets{{
    {"scene", read_scene, scene_seeds},
    {"delta", read_delta, delta_seeds},
    {"archive", read_archive, archive_seeds},
    {"replay", read_replay, replay_seeds},
    {"schema", read_schema_file, schema_file_seeds},
    {"network", read_messages, message_seeds},
    {"slot", read_slot, slot_seeds},
    {"modded", read_modded, modded_seeds},
}};

} // namespace keepsake::test::fuzz
