#pragma once

#include "base/problems.hpp"
#include "layout/table_type.hpp"
#include "snapshot/id_column.hpp"

#include <optional>
#include <vector>

namespace keepsake::detail {

/// A place in a pool that holds something unsaved: a Transient entity or a tombstone. Restoring it keeps later
/// removals shuffling the pool as they did the first time.
struct Gap {
    /// Among rows and gaps together.
    std::uint64_t position = 0;
    std::uint64_t handle = 0;

    friend bool operator==(const Gap&, const Gap&) = default;
};

/// The fields of a row that its layout has no place for.
struct UnknownRowFields {
    std::size_t row = 0;
    /// An encoded object.
    Bytes fields;
};

/// The rows of one type, in pool order. Rows are always sound: whoever fills a table from outside checks them.
struct Table {
    TableTypePtr type;
    /// A resource has one row, of `no_id`.
    IdColumn ids;
    /// The rows are in one of these: the table's own memory, or the input of a load.
    Bytes owned;
    ByteView borrowed;
    /// Or still in the pool's pages, each with the count of rows up to its end. rows() is then empty.
    std::vector<ByteView> pages;
    std::vector<std::size_t> page_ends;
    /// Where each row ends, unless they have one size or are only for the packed writer.
    std::vector<std::size_t> ends;
    /// Rows lack some fields: as ObjectReader has it in a load, and as RowChange has it in a delta.
    bool partial = false;
    /// A scene migration made the rows, so they are no longer what a document spelled.
    bool edited = false;
    /// It is plain data, and no part of a scene's data.
    bool stands_alone = false;
    /// The version that the rows had before they were migrated; 0 if they were not.
    std::uint32_t saved_version = 0;

    std::vector<Gap> gaps;
    /// By row.
    std::vector<UnknownRowFields> unknown_fields;
    NestedVersions unknown_versions;

    /// Where each row begins in the document that it came from, if it did.
    std::vector<std::size_t> origins;
    /// What the table took in its file.
    std::uint64_t stored_size = 0;

    [[nodiscard]] std::size_t size() const noexcept { return ids.size(); }
    [[nodiscard]] bool has_fixed_rows() const noexcept { return !partial && type->has_fixed_rows(); }
    [[nodiscard]] ByteView rows() const noexcept { return borrowed.empty() ? ByteView{owned} : borrowed; }
    [[nodiscard]] ByteView row(std::size_t index) const noexcept {
        if (ends.empty()) {
            return {rows_from(index).data(), type->row_size()};
        }
        const std::size_t start = index == 0 ? 0 : ends[index - 1];
        return {rows().data() + start, ends[index] - start};
    }
    /// As many rows as lie side by side from this one on.
    [[nodiscard]] ByteView rows_from(std::size_t index) const noexcept {
        if (!pages.empty()) [[unlikely]] {
            return page_from(index);
        }
        return rows().subspan(ends.empty() ? index * type->row_size() : index == 0 ? 0 : ends[index - 1]);
    }
    [[nodiscard]] ByteView page_from(std::size_t index) const noexcept {
        // Pages are mostly of one size, a power of two.
        std::size_t page = std::min(index >> (std::bit_width(page_ends.front()) - 1), pages.size() - 1);
        if (index >= page_ends[page] || (page != 0 && index < page_ends[page - 1])) [[unlikely]] {
            page = search_page(index);
        }
        return pages[page].last((page_ends[page] - index) * type->row_size());
    }
    [[nodiscard]] std::size_t search_page(std::size_t index) const noexcept;
    /// Empty if the row has none.
    [[nodiscard]] ByteView unknown_fields_of(std::size_t index) const noexcept;
    [[nodiscard]] std::size_t origin(std::size_t index) const noexcept {
        return index < origins.size() ? origins[index] : nowhere;
    }
    /// The versions of the structs in its rows and in their unknown fields.
    [[nodiscard]] NestedVersions nested_versions() const;
    [[nodiscard]] Place place(std::size_t index, Path path = {}) const;

    /// Stops borrowing.
    void own();
    /// The memory that it holds.
    [[nodiscard]] std::size_t memory() const noexcept;
    /// Empties it for another use, keeping the memory. The rows are left for a ByteWriter to overwrite.
    void recycle(TableTypePtr new_type);
};

/// Fills a table row by row.
class TableBuilder {
public:
    explicit TableBuilder(TableTypePtr type, bool partial = false);

    [[nodiscard]] const TableType& type() const noexcept { return *table_.type; }
    /// For the bytes of the next row.
    [[nodiscard]] ByteWriter& out() noexcept { return *out_; }
    /// Gives the next row its unknown fields.
    void add_unknown_fields(ByteView fields);
    void end_row(Id id, std::size_t origin = nowhere) {
        row_start_ = out_->size();
        if (!table_.has_fixed_rows()) {
            table_.ends.push_back(row_start_);
        }
        if (origin != nowhere) {
            note_origin(origin);
        }
        table_.ids.push_back(id);
    }
    void add_row(ByteView row, Id id) {
        out_->put_bytes(row);
        end_row(id);
    }
    /// Forgets what was written since the last row ended.
    void abandon_row() noexcept { out_->truncate(row_start_); }
    void copy_row(const Table& from, std::size_t index);

    [[nodiscard]] Table finish();

private:
    void note_origin(std::size_t origin);

    Table table_;
    std::optional<ByteWriter> out_;
    std::size_t row_start_ = 0;
};

/// The type for the same rows as Values, unknown fields included.
[[nodiscard]] TableTypePtr dynamic_twin(const Table& table);

/// Drops the rows for which `keep` is false, and with them the gaps.
void keep_rows(Table& table, FunctionRef<bool(std::size_t)> keep);

} // namespace keepsake::detail
