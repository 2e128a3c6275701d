#pragma once

#include "delta/loose_rows.hpp"
#include "snapshot/id_index.hpp"

#include <array>
#include <deque>

namespace keepsake::detail {

/// Gathers the changes of properties from a document's entries, which may speak of one entity several times. The last
/// word counts, but what went with a removed entity stays apart from what a new one under its id has.
class PropertyLog {
public:
    /// Entities join the delta's `added` and `removed` before their properties are noted.
    explicit PropertyLog(const DeltaData& delta) noexcept : delta_{delta} {}

    void note(Property property, Id id, RowOperation operation, const LooseRow& after, const LooseRow& before);
    /// By property and id.
    void finish(const IdIndex& added, const IdIndex& removed, RowChangesBuilder& rows);

private:
    struct Note {
        Id id = no_id;
        /// In `rows_`. It also tells which note came later.
        std::size_t offset = 0;
        /// How many entities had been added and removed by then.
        IdIndex::Position added = 0;
        IdIndex::Position removed = 0;
    };

    const DeltaData& delta_;
    std::array<std::deque<Note>, property_count> notes_;
    Bytes rows_;
    ByteWriter out_{rows_};
};

} // namespace keepsake::detail
