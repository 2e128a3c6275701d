#include "net/broadcast.hpp"

#include "base/date_tools.hpp"
#include "delta/diff.hpp"
#include "format/encode.hpp"
#include "snapshot/references.hpp"

namespace keepsake::detail {

bool is_in_view(const SceneState& state, const ClientView& view, Id id) {
    const entt::entity handle = state.ids.handle_of(id);
    const auto is_transient = [&](entt::id_type pool_id) {
        const entt::sparse_set* pool = state.registry.storage(pool_id);
        return pool != nullptr && pool->contains(handle);
    };
    return state.registry.valid(handle) && std::ranges::none_of(state.schema.transient_pools(), is_transient) &&
           view.sees(state.scene.entity(handle));
}

Result<void> Broadcast::advance() {
    delta_ = {};
    deltas_ = {};
    Share share{{}, options_.server_only, options_.server_only_data};
    if (view_ != ClientView{}) {
        share.has_entity = [this](entt::entity handle) { return view_.sees(state_.scene.entity(handle)); };
    }
    if (Result<void> captured = capture_share(state_, share, options_.limits, true, live_); !captured) {
        return captured;
    }
    const Comparison comparison = compare_snapshots(sent_, live_);
    if (has_world()) {
        // It gets no names: an entity may have been renamed as it was hidden.
        DeltaData delta = make_delta(sent_, live_, comparison, {});
        // A filter may answer otherwise when it is asked again, so what counts is what was captured.
        std::optional<IdIndex> captured;
        null_dangling(delta, [&](Id id) {
            return share.has_entity ? (captured ? *captured : captured.emplace(live_.entities)).contains(id)
                                    : is_in_view(state_, view_, id);
        });
        delta.from.version = sequence_;
        delta.to.version = sequence_ + 1;
        delta_ = DeltaAccess::make(std::move(delta));
    }
    if (has_delta() || !has_world()) {
        ++sequence_;
        snapshots_ = {};
        checksums_.clear();
    }
    catch_up(sent_, live_, comparison);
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
        SnapshotData world = sent_;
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
            {"type", "checksum"}, {"sequence", sequence_}, {"value", hex_text(checksum_of(sent_, types))}};
        known = checksums_.emplace(types, make_message(header)).first;
    }
    return known->second;
}

} // namespace keepsake::detail
