#pragma once

#include "components.hpp"
#include "world.hpp"

#include <keepsake/bytes.hpp>

namespace bench {

/// One way to save and load a world.
struct Contender {
    const char* name;
    /// Replaces the content of `out`, and reuses its memory.
    void (*save)(World& world, ks::Bytes& out);
    /// `world` is empty.
    void (*load)(ks::ByteView bytes, World& world);
};

namespace contenders {

extern const Contender packed;
extern const Contender packed_zstd;
extern const Contender json;
extern const Contender msgpack;

extern const Contender packed_threads;
extern const Contender packed_zstd_threads;
extern const Contender json_threads;
extern const Contender msgpack_threads;

extern const Contender handwritten;
extern const Contender cereal_binary;
/// The binary archive, with names, hierarchy, Placed keys and prefab links too.
extern const Contender cereal_game;
extern const Contender cereal_json;
extern const Contender simdjson_on_demand;

} // namespace contenders

/// For the baselines: passes the whole world through an entt::snapshot or an entt::snapshot_loader.
template <class Snapshot, class Archive>
void transfer_world(Snapshot snapshot, Archive& archive) {
    snapshot.template get<entt::entity>(archive);
    for_each_component_type([&]<class T>() { snapshot.template get<T>(archive); });
}

} // namespace bench
