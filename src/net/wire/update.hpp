#pragma once

#include "net/wire/wire_type.hpp"

#include <keepsake/replication.hpp>

// The binary messages of protocol 2, as docs/protocol.md has them.

namespace keepsake::detail {

/// What a connection calls an entity while it is in view. 0 is the scene itself.
using EntityIndex = std::uint32_t;

/// Each message of either protocol starts with a line of JSON, and programs that log or relay them rely on that.
inline constexpr std::string_view empty_header = "{}\n";

/// The byte after that is one of the first three, with any of the others.
enum Lead : std::uint8_t {
    update_lead = 0x80,
    snapshot_lead = 0x90,
    messages_lead = 0xa0,
    with_changes = 1,
    with_check = 2,
    with_taken = 4,
    with_types = 8,
};

/// Which of the three it is; 0 for any other message.
[[nodiscard]] inline unsigned lead_of(ByteView message) noexcept {
    const bool is_binary = message.size() > empty_header.size() && message.text().starts_with(empty_header);
    const unsigned lead = is_binary ? std::to_integer<unsigned>(message.data()[empty_header.size()]) & 0xf0 : 0;
    return lead >= update_lead && lead <= messages_lead ? lead : 0;
}

enum class EntryKind : std::uint8_t { rows, repeat, leave, enter };
enum class RowCode : std::uint8_t { set, change, remove, clear };

/// A point in the server's run.
struct Moment {
    std::uint64_t tick = 0;
    std::uint64_t milliseconds = 0;
};

struct UpdateHeader {
    std::uint8_t lead = update_lead;
    /// How many of the client's messages the server has taken.
    std::uint64_t taken = 0;
    std::uint16_t sequence = 0;
    /// Since the last update that had changes.
    Moment moment = {};
    /// Of a snapshot: when that was.
    Moment base = {};

    [[nodiscard]] bool has(Lead flag) const noexcept { return (lead & flag) != 0; }
    [[nodiscard]] bool is_snapshot() const noexcept { return (lead & snapshot_lead) == snapshot_lead; }
    void write(ByteWriter& out) const;
    [[nodiscard]] static UpdateHeader read(ByteReader& in);
};

/// A copy for one client of an update or a snapshot that many share.
[[nodiscard]] NetworkMessage restamped(const NetworkMessage& message, std::uint64_t taken,
                                       std::optional<Moment> moment = {});

/// Writes the entries of an update or a snapshot. They must come in the order of their indexes.
class EntryWriter {
public:
    explicit EntryWriter(Bytes& out) noexcept : out_{out} {}

    void leave(EntityIndex index) { head(index, EntryKind::leave); }
    /// The rows that follow are of this entity. Without any, it writes nothing.
    void begin(EntityIndex index) noexcept {
        index_ = index;
        last_code_ = nowhere;
        has_head_ = false;
    }
    /// The same for one that is new to the client. At least one row must follow, or clear().
    void enter(EntityIndex index, Id id);

    /// `piece` is from write_whole_row().
    void set(TypeIndex type, ByteView piece);
    /// `piece` is from write_row_change().
    void change(TypeIndex type, ByteView piece);
    /// All of an entry that has only that change. It is shorter if the last change was of the same fields.
    void change_alone(EntityIndex index, TypeIndex type, std::size_t mask_size, ByteView piece);
    void remove(TypeIndex type) { code(type, RowCode::remove); }
    void clear() { code(0, RowCode::clear); }

    [[nodiscard]] bool has_rows() const noexcept { return last_code_ != nowhere; }
    [[nodiscard]] ByteView bytes() const noexcept { return {out_.since(0).data(), out_.size()}; }
    /// By index, whether set() has had the type.
    [[nodiscard]] const std::vector<bool>& types() const noexcept { return types_; }

private:
    void head(EntityIndex index, EntryKind kind);
    void code(TypeIndex type, RowCode what);

    ByteWriter out_;
    EntityIndex next_index_ = 0;
    EntityIndex index_ = 0;
    bool has_head_ = false;
    std::size_t last_code_ = nowhere;
    /// Of the last change.
    TypeIndex last_type_ = 0;
    std::size_t last_mask_ = nowhere;
    std::vector<bool> types_;
};

} // namespace keepsake::detail
