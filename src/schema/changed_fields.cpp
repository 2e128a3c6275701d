#include "schema/changed_fields.hpp"

#include "snapshot/row_check.hpp"

#include <algorithm>

namespace keepsake::detail {

namespace {

ByteView take_step(const Step& step, ByteReader& in) {
    const std::byte* start = in.position();
    step.codec == nullptr ? void(in.bytes(step.size)) : skip_part(*step.codec->layout, in);
    return in.since(start);
}

bool add_changed_fields(const Codec& codec, std::size_t owner, ByteReader present, ByteReader wanted,
                        std::vector<FieldChange>& out) {
    bool is_validated = !codec.type->validators.empty();
    for (const Step& step : codec.steps) {
        const ByteView before = take_step(step, present);
        const ByteView after = take_step(step, wanted);
        if (same_bytes(before, after)) {
            continue;
        }
        if (step.codec != nullptr && step.accessor == nullptr && has_fields_to_change(*step.codec)) {
            is_validated =
                add_changed_fields(*step.codec, owner + step.offset, ByteReader{before}, ByteReader{after}, out) ||
                is_validated;
        } else {
            out.push_back({&step, owner, after});
        }
    }
    return is_validated;
}

bool is_set_by_setter(const FieldChange& change) {
    return change.step->accessor != nullptr && change.step->accessor->copies_through_setter();
}

/// A setter may judge by a field that was not built.
bool has_taken(const FieldChange& change, ObjectWriter::IdOf id_of, SharedKeys& shared, const void* object) {
    Bytes bytes;
    ByteWriter out{bytes};
    const Limits limits;
    bool is_written = false;
    const auto write = [&](const void* stored) {
        is_written = ObjectWriter{out, id_of, shared, limits}.write(*change.step->codec, stored);
    };
    return change.step->accessor->read(offset_by(object, change.owner + change.step->offset), shared.scenes, write) &&
           is_written && same_bytes(out.since(0), change.bytes);
}

} // namespace

bool find_changed_fields(const Codec& codec, ByteView present, ByteView wanted, std::vector<FieldChange>& out) {
    return add_changed_fields(codec, 0, ByteReader{present}, ByteReader{wanted}, out);
}

bool read_changed_fields(FieldChanges changes, ObjectReader& reader, ObjectWriter::IdOf id_of, void* object) {
    return std::ranges::all_of(changes,
                               [&](const FieldChange& change) {
                                   return reader.read_step(*change.step, change.bytes, offset_by(object, change.owner));
                               }) &&
           std::ranges::all_of(changes, [&](const FieldChange& change) {
               return !is_set_by_setter(change) || has_taken(change, id_of, reader.shared().keys(), object);
           });
}

bool move_changed_fields(FieldChanges changes, void* to, void* from) {
    for (const auto& [step, owner, bytes] : changes) {
        move_step(*step, offset_by(to, owner), offset_by(from, owner));
    }
    return std::ranges::any_of(changes, is_set_by_setter);
}

} // namespace keepsake::detail
