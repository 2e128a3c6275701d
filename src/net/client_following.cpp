#include "base/file.hpp"
#include "base/text.hpp"
#include "delta/patch.hpp"
#include "format/delta/delta_formats.hpp"
#include "net/client_state.hpp"
#include "net/tool_handshake.hpp"

namespace keepsake::detail {
namespace {

Error missing_message(std::uint64_t number, std::uint64_t expected) {
    return wrong_base(concat("a message is missing: number ", number, " came in place of ", expected));
}

Error in_servers_update(const Error& error) {
    return {error.code, concat("the server's update: ", error.message)};
}

} // namespace

Result<void> ClientState::take_losses(const Value& header) {
    const Result<std::set<LevelName>> names = replica_.level().hear(header);
    // Before a snapshot, nobody knows which entities the ids stand for.
    if (names && header["all"] != true && connection_.sequence && !replica_.expects_snapshot()) {
        replica_.level().destroy_gone(*names);
    }
    return names ? Result<void>{} : names.error();
}

Result<void> ClientState::follow(const ParsedMessage& message, std::uint64_t sequence) {
    const bool is_delta = message.type == "delta";
    connection_.resting_sum.reset();
    rest_pace_ = Pace{std::chrono::seconds{1}};
    Result<void> followed;
    if (message.type == "snapshot") {
        followed = take_snapshot(message.body);
    } else if (!connection_.sequence) {
        return {};
    } else if (const std::uint64_t expected = *connection_.sequence + (is_delta ? 1 : 0); sequence != expected) {
        return missing_message(sequence, expected);
    } else {
        followed = is_delta ? take_delta(message.body) : compare(message.header["value"]);
    }
    connection_.sequence = sequence;
    return followed;
}

Result<void> ClientState::follow(ByteView binary) {
    const bool is_snapshot = lead_of(binary) == snapshot_lead;
    if (!connection_.mirror || (!is_snapshot && !connection_.sequence)) {
        return {};
    }
    if (binary.size() > options_.limits.max_input_bytes) {
        return too_large("the server's update", options_.limits);
    }
    Mirror& mirror = *connection_.mirror;
    ByteReader in{binary};
    const UpdateHeader header = UpdateHeader::read(in);
    const bool has_changes = is_snapshot || header.has(with_changes);
    if (const auto expected = static_cast<std::uint16_t>(connection_.sequence.value_or(0) + (has_changes ? 1 : 0));
        !is_snapshot && header.sequence != expected) {
        return missing_message(header.sequence, expected);
    }
    const Moment start = is_snapshot ? header.base : connection_.last_changed;
    moment_ = {start.tick + header.moment.tick, start.milliseconds + header.moment.milliseconds};
    if (header.has(with_taken) || is_snapshot) {
        last_taken_ = connection_.sent_before + header.taken;
    }
    if (has_changes) {
        connection_.last_changed = is_snapshot ? start : moment_;
        connection_.resting_sum.reset();
        rest_pace_ = Pace{std::max<std::chrono::milliseconds>(checksum_interval_, std::chrono::seconds{1})};
        if (Result<void> taken = take_update(header, in, mirror); !taken) {
            return taken;
        }
    }
    connection_.sequence = header.sequence;
    return {};
}

Result<void> ClientState::take_update(const UpdateHeader& header, ByteReader& in, Mirror& mirror) {
    if (header.is_snapshot()) {
        const Result<void> loaded = mirror.load(header, in);
        const Result<SnapshotData> world = loaded ? mirror.world() : in_servers_update(loaded.error());
        return world ? take_world(*world) : world.error();
    }
    Result<DeltaData> delta = mirror.apply(header, in);
    if (!delta) {
        return in_servers_update(delta.error());
    }
    if (options_.send_changes) {
        has_news_ = true;
        return {};
    }
    if (Result<void> applied = replica_.apply(std::move(*delta)); !applied || !header.has(with_check)) {
        return applied;
    }
    const Result<Value> expected = sum_of(mirror.world());
    return expected ? compare(*expected) : expected.error();
}

Result<void> ClientState::take_snapshot(ByteView body) {
    Snapshot snapshot;
    if (const Result<DecodeReport> read = decode(body, snapshot, {.source = "the server", .limits = options_.limits});
        !read) {
        return read.error();
    }
    if (options_.is_tool) {
        // A server of the first release tells its version only here.
        info_.scene_version = snapshot.scene_version();
        if (Result<void> fits = check_scene_version(info_, state_.schema.catalog()); !fits) {
            return fits;
        }
    }
    std::optional<SnapshotData> copy;
    return take_world(SnapshotAccess::content(snapshot, copy));
}

Result<void> ClientState::take_world(const SnapshotData& world) {
    connection_.retries = false;
    replica_.expect_snapshot();
    if (options_.send_changes) {
        server_world_ = connection_.mirror ? SnapshotData{} : world;
        has_news_ = agreed_.has_value();
    }
    if (agreed_) {
        return {};
    }
    replica_.recognise(world);
    Result<SnapshotData> live = replica_.capture();
    Result<void> turned = live ? replica_.turn_into(*live, world) : live.error();
    if (turned && options_.send_changes) {
        live = replica_.capture();
        if (!live) {
            return live.error();
        }
        agreed_ = std::move(*live);
    }
    return turned;
}

Result<void> ClientState::take_delta(ByteView body) {
    Problems problems{{.source = "the server", .limits = options_.limits}};
    DecodedDelta read = read_delta(body, problems);
    if (!problems.failed() && options_.send_changes) {
        patch_snapshot(server_world_, read.delta, problems);
        has_news_ = true;
    }
    if (problems.failed()) {
        return read.source.messages(problems).errors.front();
    }
    return options_.send_changes ? Result<void>{} : replica_.apply(std::move(read.delta));
}

Result<Value> ClientState::sum_of(Result<SnapshotData> world) const {
    if (!world) {
        return world.error();
    }
    predictions_.leave_out(*world);
    return Value{hex_text(checksum_of(std::move(*world), connection_.checked))};
}

Result<void> ClientState::compare(const Value& expected) const {
    const Result<Value> sum =
        sum_of(options_.send_changes ? as_captured(server_world_, state_.schema.catalog()) : replica_.capture());
    if (sum && *sum != expected) {
        return Error{ErrorCode::wrong_base, "the replica's checksum differs from the server's"};
    }
    return sum ? Result<void>{} : sum.error();
}

void ClientState::check_at_rest(float dt) {
    rest_pace_.pass(dt);
    if (options_.send_changes || !in_step() || !rest_pace_.is_due()) {
        return;
    }
    std::optional<Value>& sum = connection_.resting_sum;
    if (!sum) {
        // In protocol 1 the replica itself is all that the client has.
        Result<Value> now = sum_of(connection_.mirror ? connection_.mirror->world() : replica_.capture());
        if (!now) {
            return lose_step(now.error(), true);
        }
        sum = std::move(*now);
        if (!connection_.mirror) {
            rest_pace_ = Pace{checksum_interval_};
            return;
        }
    }
    const Result<void> same = compare(*sum);
    if (same || !connection_.mirror) {
        return same ? void() : lose_step(same.error(), false);
    }
    tell(options_.on_resync, same.error());
    const Result<SnapshotData> world = connection_.mirror->world();
    if (const Result<void> mended = world ? take_world(*world) : world.error(); !mended) {
        lose_step(mended.error(), true);
    }
}

Result<void> ClientState::predict(Entity entity, const Binding* type, Predictions::Handler handler) {
    const StoredType& component = predictions_.type_of(type);
    if (!entity || &entity.scene() != &state_.scene || !entity.has<Replicated>()) {
        return Error{ErrorCode::invalid_argument, "only an entity that is Replicated can be predicted"};
    }
    if (connection_.protocol == first_protocol) {
        return Error{ErrorCode::version_mismatch, "prediction needs protocol 2, and the connection has protocol 1"};
    }
    predictions_.add(entity.handle(), component, std::move(handler));
    return {};
}

Result<void> ClientState::stop_predicting(Entity entity, const Binding* type) {
    const StoredType& component = predictions_.type_of(type);
    if (!predictions_.remove(entity.handle(), component) || !in_step() || !connection_.mirror) {
        return {};
    }
    std::optional<Table> row =
        entity ? predictions_.row_in(*connection_.mirror, entity.handle(), component) : std::nullopt;
    const entt::sparse_set* pool = state_.pool_of(component);
    if (!row || pool == nullptr || !pool->contains(entity.handle())) {
        return {};
    }
    const DeltaData delta{.rows = {RowChanges{{RowOperation::updated}, std::move(*row), {}}}};
    Result<void> applied = replica_.apply(delta);
    if (applied && agreed_) {
        // Or it would count as the game's change.
        Problems problems{{.limits = options_.limits}};
        SnapshotData patched = *agreed_;
        patch_snapshot(patched, delta, problems);
        if (!problems.failed()) {
            agreed_ = std::move(patched);
        }
    }
    return applied;
}

} // namespace keepsake::detail
