#include "history/row_splices.hpp"

#include "base/byte_edits.hpp"

#include <map>
#include <set>

namespace keepsake::detail {

std::vector<RowSplice> find_row_splices(const TablePair& pair) {
    const Table& before = *pair.before.front();
    const Table& after = *pair.after.front();
    std::vector<RowSplice> splices;
    if (after.has_fixed_rows() ? after.type->row_size() < least_edited_size : after.rows().size() < least_edited_size) {
        return splices;
    }
    const auto is_large = [](const Table& table, std::size_t row) {
        return row < table.size() && table.row(row).size() >= least_edited_size;
    };
    std::map<Id, std::size_t> sources;
    for (const std::size_t row : pair.positions) {
        if (is_large(before, row)) {
            sources.emplace(before.ids[row], row);
        }
    }
    for (const std::size_t row : sources.empty() ? std::span<const std::size_t>{} : pair.positions) {
        const auto source = row < before.size() && is_large(after, row) ? sources.find(after.ids[row]) : sources.end();
        if (source == sources.end() ||
            !same_bytes(before.unknown_fields_of(source->second), after.unknown_fields_of(row))) {
            continue;
        }
        if (std::optional<Bytes> edits =
                find_edits(before.row(source->second), after.row(row), after.row(row).size() / 2)) {
            splices.push_back({row, source->second, std::move(*edits)});
        }
    }
    return splices;
}

void write_row_splices(std::span<const RowSplice> splices, ByteWriter& out) {
    out.put_varint(splices.size());
    for (const auto& [position, source, edits] : splices) {
        out.put_varint(position);
        out.put_varint(source);
        out.put_string(edits);
    }
}

std::vector<RowSplice> read_row_splices(const Table& table, ByteReader& in) {
    std::vector<RowSplice> splices;
    std::set<std::uint64_t> sources;
    for (std::size_t left = in.count(); left != 0 && in.ok(); --left) {
        const std::uint64_t position = in.varint();
        const std::uint64_t source = in.varint();
        const ByteView edits = in.string();
        if (position >= table.size() || (!splices.empty() && position <= splices.back().position) ||
            source >= table.size() || !sources.insert(source).second ||
            !edits_fit(edits, table.row(static_cast<std::size_t>(source)).size())) {
            in.fail();
        }
        splices.push_back({static_cast<std::size_t>(position), static_cast<std::size_t>(source), to_bytes(edits)});
    }
    return splices;
}

void splice_in_place(Table& table, std::vector<RowSplice>& splices) {
    std::erase_if(splices, [&](const RowSplice& splice) {
        const ByteView row = table.row(splice.source);
        return splice.position == splice.source &&
               edit_in_place({table.owned.data() + (row.data() - table.owned.data()), row.size()}, splice.edits);
    });
}

} // namespace keepsake::detail
