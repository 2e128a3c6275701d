#pragma once

#include "scene/scene_state.hpp"
#include "schema/changed_fields.hpp"

#include <deque>

namespace keepsake::detail {

/// Rows that go onto objects which are there already. Only the fields that differ are built and written, so the others
/// keep their containers and what their converters once made.
class RowEdits {
public:
    /// `ids` must be right for the rows by the time that any is written.
    RowEdits(const StoredType& type, const Table& table, const IdTable& ids, SharedArrival& shared)
        : type_{&type}, table_{&table}, ids_{&ids}, shared_{&shared}, rows_(table.size()) {}

    /// Whether the type's objects could tell an edit from being written whole.
    [[nodiscard]] static bool are_worth_it(const StoredType& type) noexcept;

    /// Builds what differs from `live` in the default-made `object`. False if it wants the whole row built there.
    [[nodiscard]] bool build(std::size_t row, const void* live, void* object, ObjectReader& reader,
                             ObjectReader::HandleOf handle_of, bool run_validators);

    /// Whether the row's object holds no more than its changes.
    [[nodiscard]] bool is_edit(std::size_t row) const noexcept { return rows_[row].is_edit; }
    /// After the first time, it only puts right what has changed since.
    void write(std::size_t row, void* live, void* object);
    /// For an object that has gone meanwhile: builds all of the row. False if the game refuses.
    [[nodiscard]] bool build_whole(std::size_t row, void* object) const;

private:
    struct Row {
        std::size_t first = 0;
        std::size_t count = 0;
        ByteView wanted;
        bool is_edit = false;
        bool is_written = false;
    };

    /// Nothing if the object cannot be written.
    [[nodiscard]] std::optional<ByteView> row_of(const void* live, ObjectReader::HandleOf handle_of);
    void mend(std::size_t row, void* live);

    const StoredType* type_;
    const Table* table_;
    const IdTable* ids_;
    SharedArrival* shared_;
    std::vector<Row> rows_;
    std::vector<FieldChange> changes_;
    /// Of a partial table.
    std::deque<Bytes> whole_rows_;
    Bytes scratch_;
};

} // namespace keepsake::detail
