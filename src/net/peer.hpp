#pragma once

#include "net/broadcast.hpp"
#include "net/client_changes.hpp"
#include "net/handshake.hpp"
#include "net/level_census.hpp"
#include "net/mail.hpp"

#include <list>

namespace keepsake::detail {

/// A client as its server sees it, and all that waits to go to it.
class Peer {
public:
    /// A failure is for the server's next flush to report.
    struct Context {
        const ReplicationServerOptions& options;
        LevelCensus& census;
        Result<void>& failure;
    };

    Rights rights;
    ClientView view;
    std::size_t budget = 0;
    std::optional<Terms> terms;
    std::optional<Error> drop_reason;
    /// A welcome, a close, or a snapshot whose `level` message has just gone. It goes before all else.
    std::optional<NetworkMessage> notice;
    /// Null until the first flush of its view.
    Broadcast* broadcast = nullptr;
    MailWriter mail_out;
    MailReader mail_in;
    /// How many of its messages the server has taken, or refused.
    std::uint64_t taken = 0;
    /// Until the next flush: what it had under its former view, sorted, and what its accepted changes have touched.
    std::vector<Id> kept;
    std::vector<Id> edited;
    /// It has a world that the server knows nothing of, which a snapshot within its budget would mostly destroy.
    bool resumes = false;

    [[nodiscard]] bool has_joined() const noexcept { return terms && !drop_reason; }
    [[nodiscard]] bool wants_level() const noexcept { return has_joined() && terms->wants_level; }
    [[nodiscard]] bool awaits_answer() const noexcept { return awaits_answer_; }

    /// Whether it has been sent the entity.
    [[nodiscard]] bool has(Id id) const;

    void drop(Error reason);
    /// The updates that wait are of no more use.
    void fall_behind();
    /// The same, and its broadcast is gone.
    void leave_broadcast();

    /// These go after the next update, which has what came of the changes, or the state that the letter belongs to.
    void answer(NetworkMessage message);
    /// It drops the client rather than lose a letter, if too many wait.
    void post(Letter letter, const ReplicationServerOptions& options);
    void refuse_letter(const Error& reason, const ReplicationServerOptions& options);
    /// Adds the entities that no budget may hold back in this tick: `kept`, `edited`, and those that its letters name.
    void take_urgent(std::vector<Id>& ids);

    /// Once its broadcast has advanced.
    void serve(const Context& context);
    /// Returns whether it had anything to tell.
    bool tell_of_level(const Context& context);
    [[nodiscard]] std::optional<NetworkMessage> next_message(const Context& context);

private:
    struct Waiting {
        /// Only an update is replaced by a snapshot.
        enum class Kind : std::uint8_t { update, answer, mail };

        NetworkMessage message;
        Kind kind = Kind::update;
    };

    void enqueue(const Context& context, const Result<NetworkMessage>& message, bool follows);
    void enqueue_mail(NetworkMessage message);
    void send_letters(const Context& context);
    [[nodiscard]] std::optional<NetworkMessage> snapshot(const Context& context);
    void check_mail_size(const ReplicationServerOptions& options);

    bool needs_snapshot_ = true;
    /// One for each flush, however often it asks.
    bool may_have_snapshot_ = false;
    std::list<Waiting> backlog_;
    std::size_t update_count_ = 0;
    std::size_t update_bytes_ = 0;
    std::optional<NetworkMessage> answer_;
    bool awaits_answer_ = false;
    std::vector<Letter> letters_;
    /// The memory of the letters, and of the mail in the backlog.
    std::size_t mail_bytes_ = 0;
    /// As of the last flush.
    std::uint64_t reported_ = 0;
};

} // namespace keepsake::detail
