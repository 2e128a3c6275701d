#pragma once

#include "net/wire/wire_type.hpp"
#include "scene/scene_state.hpp"

#include <keepsake/replication.hpp>

#include <set>

// The game's own messages. One is a row of a described struct, so it is fitted, checked and built as a component is.

namespace keepsake::detail {

struct MessageType {
    const Codec* codec = nullptr;
    WireType wire;
};

/// A message on its way out. Its references are ids.
struct Letter {
    const MessageType* type = nullptr;
    Bytes row;
};

/// A message that has come in, as its sender had it.
struct Received {
    const MessageType* type = nullptr;
    Table row;
};

/// The message types of one side.
class MessageTypes {
public:
    explicit MessageTypes(SceneState& state);

    /// It aborts if the schema has no such message.
    [[nodiscard]] const MessageType& of(const Binding* binding) const;
    /// By a name or a former one; null if there is none.
    [[nodiscard]] const MessageType* find(std::string_view name) const;
    /// With the former ones.
    [[nodiscard]] std::vector<std::string> names() const;

    Result<Letter> write(const Binding* binding, const void* message, const Limits& limits) const;

private:
    SceneState& state_;
    std::vector<MessageType> types_;
};

/// Builds the game's object from a row that came from outside: migrated, held to its ranges and validators, and with
/// null for each reference that `sees` refuses.
Result<Objects> build_object(SceneState& state, Table row, const TableTypePtr& type, const Codec& codec,
                             FunctionRef<bool(Id)> sees, const Limits& limits);

/// The messages that one side of a connection sends.
class MailWriter {
public:
    MailWriter() = default;
    /// `taken` are the names that the other side has listed. `format` is for protocol 1.
    MailWriter(std::uint32_t protocol, Format format, const std::vector<std::string>& taken, const MessageTypes& own);

    [[nodiscard]] bool is_taken(const MessageType& type) const { return taken_.contains(&type); }
    /// Makes a message of the letter, with null for each reference that `sees` refuses. It changes nothing if that
    /// would be larger than `largest`.
    Result<NetworkMessage> write(const Letter& letter, FunctionRef<bool(Id)> sees, std::size_t largest);

private:
    std::uint32_t protocol_ = 1;
    Format format_ = Format::packed;
    std::set<const MessageType*> taken_;
    /// By their numbers on this connection.
    std::vector<const MessageType*> defined_;
};

/// Makes one of two messages of protocol 2 that MailWriter has made in turn.
void join_mail(Bytes& first, ByteView second);

/// The messages that one side of a connection gets. A failure is a breach of the protocol.
class MailReader {
public:
    /// A binary message of protocol 2.
    Result<std::vector<Received>> read(ByteView message, const MessageTypes& own, const Limits& limits);
    /// The body of a `message`.
    static Result<std::vector<Received>> read_plain(ByteView body, const MessageTypes& own, const Limits& limits);

private:
    std::vector<std::pair<const MessageType*, WireType>> defined_;
};

} // namespace keepsake::detail
