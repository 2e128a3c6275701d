#pragma once

#include "schema/object_reader.hpp"
#include "schema/object_writer.hpp"

namespace keepsake::detail {

/// A part of a struct in which two of its rows differ.
struct FieldChange {
    const Step* step = nullptr;
    /// Of the struct that has the step, within the whole.
    std::size_t owner = 0;
    /// What it is to be.
    ByteView bytes;
};

using FieldChanges = std::span<const FieldChange>;

/// Whether the type's objects can be changed field by field.
[[nodiscard]] inline bool has_fields_to_change(const Codec& codec) noexcept {
    return codec.shape == Shape::described && !codec.steps.empty();
}

/// Appends where two whole rows differ. True if a validator would have to see any of that.
bool find_changed_fields(const Codec& codec, ByteView present, ByteView wanted, std::vector<FieldChange>& out);

/// Builds only those fields, in a default-made object. False if that takes the others too, or fails.
[[nodiscard]] bool read_changed_fields(FieldChanges changes, ObjectReader& reader, ObjectWriter::IdOf id_of,
                                       void* object);

/// True if it has run a setter, which may have refused, or changed other fields.
bool move_changed_fields(FieldChanges changes, void* to, void* from);

} // namespace keepsake::detail
