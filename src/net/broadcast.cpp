#include "net/broadcast.hpp"

#include "base/date_tools.hpp"
#include "delta/diff.hpp"
#include "format/encode.hpp"
#include "snapshot/references.hpp"

namespace keepsake::detail {

bool is_in_view(const SceneState& state, const ClientView& view, Id id) {
    const entt::entity handle = state.ids.handle_of(id);
    const auto is_transient = [&](entt::id_type pool_id) {
        const entt::sparse_set* pool = state.registry().storage(pool_id);
        return pool != nullptr && pool->contains(handle);
    };
    return state.registry().valid(handle) && std::ranges::none_of(state.schema.transient_pools(), is_transient) &&
           view.sees(state.scene.entity(handle));
}

Broadcast::Broadcast(SceneState& state, const ReplicationServerOptions& options, ClientView view)
    : options_{options}, view_{std::move(view)},
      baseline_{
          state,
          {.tracking = {.entities = view_ == ClientView{} ? nullptr : std::function{[view = view_](Entity entity) {
                            return view.sees(entity);
                        }},
                        .limits = options.limits},
           .conceal =
               [&options](SnapshotData& world) { keep_shared(world, options.server_only, options.server_only_data); },
           .is_for_peers = true}} {}

Result<void> Broadcast::advance() {
    delta_ = {};
    deltas_ = {};
    if (Result<void> looked = baseline_.look(); !looked) {
        return looked;
    }
    if (has_world()) {
        // It gets no names: an entity may have been renamed as it was hidden.
        DeltaData delta = baseline_.changes({});
        baseline_.null_untracked(delta);
        delta.from.version = sequence_;
        delta.to.version = sequence_ + 1;
        delta_ = DeltaAccess::make(std::move(delta));
    }
    baseline_.advance();
    if (has_delta() || !has_world()) {
        ++sequence_;
        snapshots_ = {};
        checksums_.clear();
    }
    return {};
}

Result<NetworkMessage> Broadcast::cached(ByFormat& cache, std::string_view type, Format format,
                                         FunctionRef<Result<SaveReport>(Bytes&)> write) const {
    std::optional<Result<NetworkMessage>>& message = cache[static_cast<std::size_t>(format)];
    if (!message) {
        Bytes body;
        const Result<SaveReport> written = write(body);
        message = written ? Result<NetworkMessage>{make_message(Value::Object{{"type", type}, {"sequence", sequence_}},
                                                                body, format)}
                          : written.error();
    }
    return *message;
}

Result<NetworkMessage> Broadcast::delta(Format format, bool whole_components) {
    return cached(deltas_[whole_components ? 1 : 0], "delta", format, [&](Bytes& body) {
        return encode(delta_, body,
                      {.format = format, .whole_components = whole_components, .limits = options_.limits});
    });
}

Result<NetworkMessage> Broadcast::snapshot(Format format) {
    return cached(snapshots_, "snapshot", format, [&](Bytes& body) {
        Problems unheard{{}};
        SnapshotData world = baseline_.base();
        spell_out(world);
        drop_dangling(world, IdIndex{world.entities}, unheard);
        if (format != Format::packed) {
            world.time = now_in_milliseconds();
        }
        Problems problems{{.limits = options_.limits}};
        return write_save(world, {.format = format, .limits = options_.limits}, problems, body);
    });
}

NetworkMessage Broadcast::checksum(const std::vector<std::string>& types) {
    auto known = checksums_.find(types);
    if (known == checksums_.end()) {
        const Value header = Value::Object{
            {"type", "checksum"}, {"sequence", sequence_}, {"value", hex_text(checksum_of(baseline_.base(), types))}};
        known = checksums_.emplace(types, make_message(header)).first;
    }
    return known->second;
}

} // namespace keepsake::detail
