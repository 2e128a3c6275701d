#include "net/translation.hpp"

#include "base/date_tools.hpp"
#include "format/encode.hpp"
#include "net/protocol.hpp"
#include "net/shared_world.hpp"

namespace keepsake::detail {

Translation::Translation(const NetworkMessage& snapshot, const Limits& limits) : limits_{limits} {
    ByteReader in{snapshot.bytes()};
    const UpdateHeader header = UpdateHeader::read(in);
    mirror_.load(header, in).value();
}

void Translation::follow(const std::optional<NetworkMessage>& update) {
    delta_ = {};
    deltas_ = {};
    if (!update) {
        return;
    }
    ByteReader in{update->bytes()};
    const UpdateHeader header = UpdateHeader::read(in);
    // It gets no names: an entity may have been renamed as it was hidden.
    DeltaData delta = mirror_.apply(header, in).value();
    delta.from.version = sequence_;
    delta.to.version = sequence_ += delta.empty() ? 0U : 1U;
    delta_ = DeltaAccess::make(std::move(delta));
    snapshots_ = {};
    checksums_.clear();
}

Result<NetworkMessage> Translation::cached(ByFormat& cache, std::string_view type, Format format,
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

Result<NetworkMessage> Translation::delta(Format format, bool whole_components) {
    return cached(deltas_[whole_components ? 1 : 0], "delta", format, [&](Bytes& body) {
        return encode(delta_, body, {.format = format, .whole_components = whole_components, .limits = limits_});
    });
}

Result<NetworkMessage> Translation::snapshot(Format format) {
    return cached(snapshots_, "snapshot", format, [&](Bytes& body) {
        SnapshotData world = mirror_.world().value();
        if (format != Format::packed) {
            world.time = now_in_milliseconds();
        }
        Problems problems{{.limits = limits_}};
        return write_save(world, {.format = format, .limits = limits_}, problems, body);
    });
}

NetworkMessage Translation::checksum(const std::vector<std::string>& types) {
    auto known = checksums_.find(types);
    if (known == checksums_.end()) {
        const Value header = Value::Object{{"type", "checksum"},
                                           {"sequence", sequence_},
                                           {"value", hex_text(checksum_of(mirror_.world().value(), types))}};
        known = checksums_.emplace(types, make_message(header)).first;
    }
    return known->second;
}

} // namespace keepsake::detail
