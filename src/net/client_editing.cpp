#include "base/text.hpp"
#include "net/client_state.hpp"
#include "net/rebase.hpp"
#include "net/unchanged_shared.hpp"

namespace keepsake::detail {

Result<void> ClientState::exchange_changes() {
    if (!options_.send_changes || !in_step()) {
        return {};
    }
    replica_.share(*agreed_);
    if (connection_.awaits_answer) {
        return {};
    }
    Result<SnapshotData> live = replica_.capture();
    if (!live) {
        return live.error();
    }
    DeltaData changes = changes_between(*agreed_, *live);
    predictions_.spare(changes);
    Value unchanged = list_unchanged_shared(changes, *agreed_, *live);
    if (has_news_) {
        if (const Result<void> merged = merge(changes, *live); !merged) {
            lose_step(merged.error(), true);
            return {};
        }
        live = replica_.capture();
    }
    Result<void> sent = !live             ? live.error()
                        : changes.empty() ? Result<void>{}
                                          : send_changes(std::move(changes), std::move(unchanged));
    if (sent) {
        agreed_ = std::move(*live);
    }
    return sent;
}

Result<void> ClientState::merge(DeltaData& changes, const SnapshotData& live) {
    const Result<SnapshotData> mirrored = connection_.mirror ? connection_.mirror->world() : SnapshotData{};
    if (!mirrored) {
        return mirrored.error();
    }
    const SnapshotData& theirs = connection_.mirror ? *mirrored : server_world_;
    std::optional<Result<SnapshotData>> both;
    if (!changes.empty() && !both.emplace(rebase(changes, theirs, options_.limits))) {
        tell(options_.on_refused, both->error());
        changes = {};
    }
    Result<void> turned = replica_.turn_into(live, both && *both ? **both : theirs);
    has_news_ = !turned;
    return turned;
}

Result<void> ClientState::send_changes(DeltaData changes, Value unchanged) {
    replica_.note_removals(changes.removed);
    Bytes body;
    const Result<SaveReport> written = encode(DeltaAccess::make(std::move(changes)), body, {.limits = options_.limits});
    if (!written) {
        return written.error();
    }
    Value header = Value::Object{{"type", "changes"}};
    if (!unchanged.is_null()) {
        header["unchanged"] = std::move(unchanged);
    }
    NetworkMessage message = make_message(header, body, Format::packed);
    if (message.bytes().size() > connection_.max_message_bytes) {
        has_news_ = true;
        tell(options_.on_refused,
             {ErrorCode::limit_exceeded, concat("the changes have ", message.bytes().size(),
                                                " bytes, and the server's limit is ", connection_.max_message_bytes)});
    } else {
        connection_.outbox.push_back(std::move(message));
        connection_.awaits_answer = true;
    }
    return {};
}

} // namespace keepsake::detail
