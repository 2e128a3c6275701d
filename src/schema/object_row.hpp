#pragma once

#include "schema/compiled_schema.hpp"
#include "schema/object_writer.hpp"

#include <optional>

namespace keepsake::detail {

/// Appends the row of one component or resource. `object` is null for a type without payload, and gives the row of a
/// default-made one. After a fault, what was written is of no use.
[[nodiscard]] inline std::optional<Fault> write_object_row(const StoredType& type, const void* object,
                                                           ObjectWriter::IdOf id_of, SharedKeys& shared,
                                                           const Limits& limits, ByteWriter& out) {
    if (type.table->layout->is_tag()) {
        return std::nullopt;
    }
    // A type without payload may still have fields behind getters.
    const Objects blank = make_objects(*type.description, object == nullptr ? 1 : 0);
    ObjectWriter writer{out, id_of, shared, limits};
    return writer.write(*type.codec, blank ? blank.get() : object) ? std::nullopt : std::optional{writer.fault()};
}

} // namespace keepsake::detail
