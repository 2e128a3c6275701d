#pragma once

#include <keepsake/fwd.hpp>
#include <keepsake/plain_data.hpp>
#include <keepsake/prefabs.hpp>
#include <keepsake/replication.hpp>
#include <keepsake/scene.hpp>

/// The game that is fuzzed. Its types stay in world.cpp, which alone compiles their templates.
namespace keepsake::test::fuzz {

/// Has a field of each kind, ranges, a validator, converters, former names, migrations and the dictionary "Profile".
[[nodiscard]] const Schema& game_schema();
[[nodiscard]] const Prefabs& game_prefabs();

/// Gives an empty scene a hierarchy, references, a placed entity, an instance, a Transient entity and a dead handle.
void populate(Scene& scene);
/// Turns 0 to 2, in order, make each kind of change to a populated scene.
void play(Scene& scene, int turn);
inline constexpr int turns = 3;

/// Each side takes the message "Order", and the server sends it back. The client predicts the hero's Point.
void listen(ReplicationServer& server);
void listen(ReplicationClient& client);
/// Fails as ReplicationClient::send does.
Result<std::uint64_t> send_order(ReplicationClient& client);

// Each reads into a struct that has content. It gives that struct saved again, or the error of the read, and throws
// if a read that failed has changed it.

Result<Bytes> reload_settings(ByteView bytes, Format format);
Result<Bytes> reload_archive(ByteView bytes);

[[nodiscard]] Bytes sample_settings(const DataSaveOptions& options);
[[nodiscard]] Bytes sample_archive(bool compress);

/// What the fuzzer's reads may take: little enough that running out of memory is a finding.
inline constexpr Limits limits{.max_decompressed_bytes = 1 << 18, .max_problems = 20};

} // namespace keepsake::test::fuzz
