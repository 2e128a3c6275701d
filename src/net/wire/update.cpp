#include "net/wire/update.hpp"

namespace keepsake::detail {

void UpdateHeader::write(ByteWriter& out) const {
    out.put_bytes(empty_header);
    out.put(lead);
    if (has(with_taken)) {
        out.put_varint(taken);
    }
    out.put(sequence);
    out.put_varint(moment.tick);
    out.put_varint(moment.milliseconds);
    if (is_snapshot()) {
        out.put_varint(base.tick);
        out.put_varint(base.milliseconds);
    }
}

UpdateHeader UpdateHeader::read(ByteReader& in) {
    static_cast<void>(in.bytes(empty_header.size()));
    UpdateHeader header{in.get<std::uint8_t>()};
    header.taken = header.has(with_taken) ? in.varint() : 0;
    header.sequence = in.get<std::uint16_t>();
    header.moment = {in.varint(), in.varint()};
    header.base = header.is_snapshot() ? Moment{in.varint(), in.varint()} : Moment{};
    return header;
}

NetworkMessage restamped(const NetworkMessage& message, std::uint64_t taken, std::optional<Moment> moment) {
    ByteReader in{message.bytes()};
    UpdateHeader header = UpdateHeader::read(in);
    header.lead |= with_taken;
    header.taken = taken;
    header.moment = moment.value_or(header.moment);
    Bytes bytes;
    {
        ByteWriter out{bytes};
        out.expect(message.bytes().size() + sizeof header);
        header.write(out);
        out.put_bytes(in.bytes(in.left()));
    }
    return {std::move(bytes), false};
}

void EntryWriter::head(EntityIndex index, EntryKind kind) {
    out_.put_varint(std::uint64_t{index - next_index_} << 2 | static_cast<unsigned>(kind));
    next_index_ = index + 1;
}

void EntryWriter::code(TypeIndex type, RowCode what) {
    if (!std::exchange(has_head_, true)) {
        head(index_, EntryKind::rows);
    }
    if (has_rows()) {
        out_.since(last_code_).front() |= std::byte{1};
    }
    last_code_ = out_.size();
    out_.put_varint(std::uint64_t{type} << 3 | static_cast<unsigned>(what) << 1);
}

void EntryWriter::enter(EntityIndex index, Id id) {
    begin(index);
    head(index, EntryKind::enter);
    out_.put_varint(bits_of(id));
    has_head_ = true;
}

void EntryWriter::set(TypeIndex type, ByteView piece) {
    code(type, RowCode::set);
    out_.put_bytes(piece);
    types_.resize(std::max<std::size_t>(types_.size(), type + 1));
    types_[type] = true;
}

void EntryWriter::change(TypeIndex type, ByteView piece) {
    code(type, RowCode::change);
    last_type_ = type;
    last_mask_ = out_.size();
    out_.put_bytes(piece);
}

void EntryWriter::change_alone(EntityIndex index, TypeIndex type, std::size_t mask_size, ByteView piece) {
    if (last_mask_ != nowhere && last_type_ == type &&
        same_bytes(out_.since(last_mask_).data(), piece.data(), mask_size)) {
        head(index, EntryKind::repeat);
        return out_.put_bytes(piece.subspan(mask_size));
    }
    begin(index);
    change(type, piece);
}

} // namespace keepsake::detail
