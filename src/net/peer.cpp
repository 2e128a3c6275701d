#include "net/peer.hpp"

#include "base/file.hpp"
#include "base/text.hpp"

namespace keepsake::detail {
namespace {

/// About what it takes to keep a message, beside its bytes.
constexpr std::size_t mail_overhead = 64;

} // namespace

void Peer::drop(Error reason) {
    if (!drop_reason) {
        *this = {};
        notice = make_message(error_header("close", reason));
        drop_reason = std::move(reason);
    }
}

void Peer::fall_behind() {
    backlog_.remove_if([](const Waiting& waiting) { return waiting.kind == Waiting::Kind::update; });
    update_count_ = update_bytes_ = 0;
    needs_snapshot_ = true;
}

bool Peer::has(Id id) const {
    return broadcast != nullptr ? broadcast->feed.knows(id) : std::ranges::binary_search(kept, id);
}

void Peer::leave_broadcast() {
    broadcast = nullptr;
    may_have_snapshot_ = false;
    fall_behind();
}

void Peer::answer(NetworkMessage message) {
    answer_ = std::move(message);
    awaits_answer_ = true;
}

void Peer::post(Letter letter, const ReplicationServerOptions& options) {
    check_mail_size(options);
    if (has_joined()) {
        mail_bytes_ += letters_.emplace_back(std::move(letter)).row.size() + mail_overhead;
    }
}

void Peer::refuse_letter(const Error& reason, const ReplicationServerOptions& options) {
    check_mail_size(options);
    if (has_joined()) {
        enqueue_mail(make_message(error_header("messageRefused", reason)));
    }
}

void Peer::check_mail_size(const ReplicationServerOptions& options) {
    if (mail_bytes_ > options.max_backlog_bytes) {
        drop({ErrorCode::limit_exceeded,
              concat("more than ", options.max_backlog_bytes, " bytes of messages wait for the client")});
    }
}

void Peer::take_urgent(std::vector<Id>& ids) {
    std::ranges::copy(std::exchange(kept, {}), std::back_inserter(ids));
    std::ranges::copy(std::exchange(edited, {}), std::back_inserter(ids));
    for (const Letter& letter : budget != 0 ? std::span{letters_} : std::span<const Letter>{}) {
        add_targets(letter.type->wire, letter.row, ids);
    }
}

bool Peer::tell_of_level(const Context& context) {
    const std::optional<NetworkMessage>& news = context.census.news();
    if (!wants_level() || needs_snapshot_ || !news) {
        return false;
    }
    // A delta would make one entity into another, under the first one's unsaved components.
    context.census.has_new_ids() ? fall_behind() : enqueue(context, *news, false);
    return true;
}

void Peer::serve(const Context& context) {
    may_have_snapshot_ = true;
    const bool has_told = tell_of_level(context);
    const bool has_taken_more = std::exchange(reported_, taken) != taken;
    if (Translation* old = terms->protocol == 1 ? broadcast->translation.get() : nullptr) {
        if (!needs_snapshot_ && old->has_delta()) {
            enqueue(context, old->delta(terms->format, terms->whole_components), has_told);
        }
        if (!needs_snapshot_ && old->has_delta() && broadcast->is_checked && terms->wants_checksums) {
            enqueue(context, old->checksum(terms->checked), true);
        }
    } else if (!needs_snapshot_ && (broadcast->update || has_taken_more)) {
        const NetworkMessage update = broadcast->update ? *broadcast->update : broadcast->feed.idle_update();
        enqueue(context, has_taken_more ? restamped(update, taken) : update, has_told);
    }
    if (answer_) {
        backlog_.push_back({*std::exchange(answer_, std::nullopt), Waiting::Kind::answer});
    }
    send_letters(context);
}

void Peer::send_letters(const Context& context) {
    Bytes joined;
    std::size_t count = 0;
    for (const Letter& letter : std::exchange(letters_, {})) {
        mail_bytes_ -= letter.row.size() + mail_overhead;
        Result<NetworkMessage> message =
            mail_out.write(letter, [this](Id id) { return broadcast->feed.knows(id); }, SIZE_MAX);
        if (!message) {
            context.failure = message.error();
        } else if (terms->protocol == 1) {
            enqueue_mail(std::move(*message));
        } else if (join_mail(joined, message->bytes()); ++count % most_joined_messages == 0) {
            enqueue_mail({std::exchange(joined, {}), false});
        }
    }
    if (!joined.empty()) {
        enqueue_mail({std::move(joined), false});
    }
}

void Peer::enqueue_mail(NetworkMessage message) {
    mail_bytes_ += message.bytes().size() + mail_overhead;
    backlog_.push_back({std::move(message), Waiting::Kind::mail});
}

/// One update may always wait, whatever its size, and so may the messages that go with it.
void Peer::enqueue(const Context& context, const Result<NetworkMessage>& message, bool follows) {
    if (!message) {
        context.failure = message.error();
    }
    if (!message || (!follows && update_count_ != 0 &&
                     (update_count_ >= context.options.max_backlog_messages ||
                      update_bytes_ + message->bytes().size() > context.options.max_backlog_bytes))) {
        return fall_behind();
    }
    backlog_.push_back({*message});
    ++update_count_;
    update_bytes_ += message->bytes().size();
}

std::optional<NetworkMessage> Peer::next_message(const Context& context) {
    if (notice) {
        return std::exchange(notice, {});
    }
    if (needs_snapshot_) {
        return std::exchange(may_have_snapshot_, false) ? snapshot(context) : std::nullopt;
    }
    if (backlog_.empty()) {
        return std::nullopt;
    }
    Waiting next = std::move(backlog_.front());
    backlog_.pop_front();
    if (const std::size_t size = next.message.bytes().size(); next.kind == Waiting::Kind::update) {
        --update_count_;
        update_bytes_ -= size;
    } else if (next.kind == Waiting::Kind::mail) {
        mail_bytes_ -= size + mail_overhead;
    } else {
        awaits_answer_ = false;
    }
    return std::move(next.message);
}

std::optional<NetworkMessage> Peer::snapshot(const Context& context) {
    const auto binary = [&]() -> Result<NetworkMessage> {
        std::optional<NetworkMessage>& shared = broadcast->snapshot;
        const NetworkMessage all = shared ? *shared : shared.emplace(broadcast->feed.snapshot());
        if (all.bytes().size() > context.options.limits.max_input_bytes) {
            return too_large("the world", context.options.limits);
        }
        return restamped(all, reported_, broadcast->feed.since_last());
    };
    const Result<NetworkMessage> message =
        terms->protocol == 1 ? broadcast->translation->snapshot(terms->format) : binary();
    if (!message) {
        context.failure = message.error();
        return std::nullopt;
    }
    const bool tells_of_level = wants_level() && context.census.everything();
    needs_snapshot_ = false;
    if (tells_of_level) {
        notice = *message;
        return context.census.everything();
    }
    return *message;
}

} // namespace keepsake::detail
