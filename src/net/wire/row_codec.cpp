#include "net/wire/row_codec.hpp"

#include "base/byte_edits.hpp"
#include "base/text.hpp"
#include "format/packed/header.hpp"
#include "snapshot/ranges.hpp"

#include <cmath>

namespace keepsake::detail {
namespace {

/// Looking for edits in fewer bytes costs more than it saves.
constexpr std::size_t least_edited_field = 48;

/// Hands out the fields of a sound row in turn.
class FieldCutter {
public:
    FieldCutter(const WireType& type, ByteView row) noexcept : last_{type.fields.size() - 1}, in_{row} {}

    ByteView next(const WireField& field, std::size_t index) {
        if (field.size != 0 || index == last_) {
            return in_.bytes(field.size != 0 ? field.size : in_.left());
        }
        const std::byte* start = in_.position();
        skip_part(*field.layout, in_);
        return in_.since(start);
    }

private:
    std::size_t last_;
    ByteReader in_;
};

std::uint64_t folded(std::uint64_t number) noexcept {
    return number << 1 ^ (0 - (number >> 63));
}

std::uint64_t unfolded(std::uint64_t code) noexcept {
    return code >> 1 ^ (0 - (code & 1));
}

/// Of 2, 4 or 8 bytes; 0 for none.
std::uint64_t bits_in(ByteView number) noexcept {
    return number.size() == 4   ? load_unaligned<std::uint32_t>(number.data())
           : number.size() == 8 ? load_unaligned<std::uint64_t>(number.data())
           : number.size() == 2 ? load_unaligned<std::uint16_t>(number.data())
                                : 0;
}

void store_bits(std::uint64_t bits, std::size_t size, std::byte* to) noexcept {
    size == 4   ? store_unaligned(to, static_cast<std::uint32_t>(bits))
    : size == 8 ? store_unaligned(to, bits)
                : store_unaligned(to, static_cast<std::uint16_t>(bits));
}

/// Nothing if there are too many to count, as for NaN.
std::optional<std::uint64_t> steps_in(const WireField& field, ByteView number) noexcept {
    const double value = number.empty()                 ? 0
                         : field.size == sizeof(double) ? load_unaligned<double>(number.data())
                                                        : static_cast<double>(load_unaligned<float>(number.data()));
    const double steps = value / field.step;
    if (!(std::abs(steps) < 0x1p51)) {
        return std::nullopt;
    }
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(steps + std::copysign(0.5, steps)));
}

std::uint64_t bits_of_steps(const WireField& field, std::uint64_t steps) noexcept {
    const double value = static_cast<double>(static_cast<std::int64_t>(steps)) * field.step;
    return field.size == sizeof(double) ? std::bit_cast<std::uint64_t>(value)
                                        : std::bit_cast<std::uint32_t>(static_cast<float>(value));
}

void write_wire_field(const WireField& field, ByteView before, ByteView after, ByteWriter& out) {
    switch (field.coding) {
    case Coding::integer: {
        const std::size_t spare = 64 - field.size * 8;
        const auto difference = static_cast<std::int64_t>((bits_in(after) - bits_in(before)) << spare) >> spare;
        return out.put_varint(folded(static_cast<std::uint64_t>(difference)));
    }
    case Coding::stepped:
        if (const auto steps = steps_in(field, after); steps && bits_of_steps(field, *steps) == bits_in(after)) {
            return out.put_varint(folded(*steps - steps_in(field, before).value_or(0)) + 1);
        }
        out.put_varint(0);
        break;
    case Coding::blob:
        if (const std::optional<Bytes> edits = std::min(before.size(), after.size()) >= least_edited_field
                                                   ? find_edits(before, after, after.size() / 2)
                                                   : std::nullopt) {
            out.put_varint(std::uint64_t{edits->size()} << 1 | 1);
            return out.put_bytes(*edits);
        }
        out.put_varint(std::uint64_t{after.size()} << 1);
        break;
    case Coding::raw:
        break;
    }
    out.put_bytes(after);
}

void read_wire_field(const WireField& field, ByteView before, ByteReader& in, ByteWriter& out) {
    const auto put_number = [&](std::uint64_t bits) { store_bits(bits, field.size, out.claim(field.size)); };
    const std::uint64_t code = field.coding == Coding::raw ? 0 : in.varint();
    if (field.coding == Coding::integer) {
        put_number(bits_in(before) + unfolded(code));
    } else if (field.coding == Coding::stepped && code != 0) {
        put_number(bits_of_steps(field, steps_in(field, before).value_or(0) + unfolded(code - 1)));
    } else if (field.coding != Coding::blob) {
        out.put_bytes(in.bytes(field.size));
    } else if (const ByteView bytes = in.bytes(code >> 1); (code & 1) == 0) {
        out.put_bytes(bytes);
    } else {
        edits_fit(bytes, before.size()) ? write_edited(before, bytes, out) : in.fail();
    }
}

} // namespace

void round_to_steps(const WireType& type, std::span<std::byte> row) {
    FieldCutter parts{type, {row.data(), row.size()}};
    for (std::size_t i = 0; i < type.fields.size(); ++i) {
        const WireField& field = type.fields[i];
        const ByteView part = parts.next(field, i);
        if (const auto steps = field.coding == Coding::stepped ? steps_in(field, part) : std::nullopt) {
            const std::uint64_t bits = bits_of_steps(field, *steps);
            if (field.range == nullptr || is_inside(*field.range, field.layout->kind, {&bits, field.size})) {
                store_bits(bits, field.size, row.data() + (part.data() - row.data()));
            }
        }
    }
}

void write_whole_row(const WireType& type, ByteView row, ByteWriter& out) {
    FieldCutter parts{type, row};
    for (std::size_t i = 0; i < type.fields.size(); ++i) {
        write_wire_field(type.fields[i], {}, parts.next(type.fields[i], i), out);
    }
}

void write_row_change(const WireType& type, ByteView before, ByteView after, ByteWriter& out) {
    const std::size_t mask = out.size();
    std::fill_n(out.claim(type.mask_size()), type.mask_size(), std::byte{0});
    FieldCutter old_parts{type, before};
    FieldCutter new_parts{type, after};
    for (std::size_t i = 0; i < type.fields.size(); ++i) {
        const ByteView old_part = old_parts.next(type.fields[i], i);
        if (const ByteView new_part = new_parts.next(type.fields[i], i); !same_bytes(old_part, new_part)) {
            if (type.mask_size() != 0) {
                out.since(mask)[i / 8] |= std::byte{1} << (i % 8);
            }
            write_wire_field(type.fields[i], old_part, new_part, out);
        }
    }
}

void read_whole_row(const WireType& type, ByteReader& in, ByteWriter& row) {
    for (const WireField& field : type.fields) {
        read_wire_field(field, {}, in, row);
    }
}

void read_row_change(const WireType& type, ByteView before, ByteView mask, ByteReader& in, ByteWriter& row) {
    FieldCutter parts{type, before};
    for (std::size_t i = 0; i < type.fields.size(); ++i) {
        const ByteView part = parts.next(type.fields[i], i);
        const bool changes = mask.empty() || (mask.data()[i / 8] >> (i % 8) & std::byte{1}) != std::byte{0};
        changes ? read_wire_field(type.fields[i], part, in, row) : row.put_bytes(part);
    }
}

Result<void> check_wire_row(const WireType& type, ByteView row, const Limits& limits, Expansion& expansion) {
    ByteReader rest{row};
    ByteReader known{type.unknown ? rest.string() : rest.bytes(row.size())};
    Result<void> sound;
    if (type.table == agreed_types()[scene_data_type].table) {
        const Result<Value> data = read_checked_object(known, limits);
        sound = data ? sound : data.error();
    } else if (!type.table->layout->is_tag()) {
        sound = check_part(*type.table->layout, known, limits, expansion);
    }
    if (sound && type.unknown) {
        const Result<Value> fields = read_checked_object(rest, limits);
        sound = fields ? sound : fields.error();
        fields && fields->empty() ? rest.fail() : void();
    }
    if (sound && (!rest.ok() || rest.left() != 0 || known.left() != 0)) {
        sound = Error{ErrorCode::malformed, "the row does not match its layout"};
    }
    return sound ? sound : Error{sound.error().code, concat(excerpt(type.table->name), ": ", sound.error().message)};
}

} // namespace keepsake::detail
