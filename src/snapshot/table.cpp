#include "snapshot/table.hpp"

#include <algorithm>
#include <utility>

namespace keepsake::detail {

ByteView Table::unknown_fields_of(std::size_t index) const noexcept {
    const auto found = std::ranges::lower_bound(unknown_fields, index, {}, &UnknownRowFields::row);
    return found != unknown_fields.end() && found->row == index ? ByteView{found->fields} : ByteView{};
}

std::size_t Table::search_page(std::size_t index) const noexcept {
    return static_cast<std::size_t>(std::ranges::upper_bound(page_ends, index) - page_ends.begin());
}

std::size_t Table::memory() const noexcept {
    std::size_t total = sizeof(Table) + ids.bytes().size() + owned.capacity() + ends.capacity() * sizeof(std::size_t) +
                        gaps.size() * sizeof(Gap);
    for (const UnknownRowFields& unknown : unknown_fields) {
        total += sizeof unknown + unknown.fields.size();
    }
    return total;
}

NestedVersions Table::nested_versions() const {
    NestedVersions versions = type->nested;
    versions.insert(unknown_versions.begin(), unknown_versions.end());
    return versions;
}

Place Table::place(std::size_t index, Path path) const {
    if (type->role == Role::resource && !stands_alone) {
        path.insert(path.begin(), type->name);
        return {origin(index), no_id, "sceneData", std::move(path)};
    }
    return {origin(index), ids[index], type->name, std::move(path)};
}

void Table::own() {
    ids.own();
    if (!borrowed.empty()) {
        owned = to_bytes(std::exchange(borrowed, {}));
    } else if (!pages.empty()) {
        ByteWriter out{owned};
        out.expect(size() * type->row_size());
        for (const ByteView page : std::exchange(pages, {})) {
            out.put_bytes(page);
        }
        page_ends.clear();
    }
}

void Table::recycle(TableTypePtr new_type) {
    type = std::move(new_type);
    borrowed = {};
    pages.clear();
    page_ends.clear();
    ends.clear();
    partial = false;
    edited = false;
    stands_alone = false;
    saved_version = 0;
    gaps.clear();
    unknown_fields.clear();
    unknown_versions.clear();
    origins.clear();
    stored_size = 0;
}

TableBuilder::TableBuilder(TableTypePtr type, bool partial) : out_{std::in_place, table_.owned} {
    table_.type = std::move(type);
    table_.partial = partial;
}

void TableBuilder::add_unknown_fields(ByteView fields) {
    if (!fields.empty()) {
        table_.unknown_fields.push_back({table_.size(), to_bytes(fields)});
    }
}

void TableBuilder::note_origin(std::size_t origin) {
    table_.origins.resize(table_.size(), nowhere);
    table_.origins.push_back(origin);
}

void TableBuilder::copy_row(const Table& from, std::size_t index) {
    out_->put_bytes(from.row(index));
    add_unknown_fields(from.unknown_fields_of(index));
    end_row(from.ids[index], from.origin(index));
}

Table TableBuilder::finish() {
    abandon_row();
    out_.reset();
    return std::move(table_);
}

TableTypePtr dynamic_twin(const Table& table) {
    return make_dynamic_type(table.type->role, table.type->name, table.type->version, table.nested_versions());
}

void keep_rows(Table& table, FunctionRef<bool(std::size_t)> keep) {
    TableBuilder kept{table.type, table.partial};
    for (std::size_t row = 0; row < table.size(); ++row) {
        if (keep(row)) {
            kept.copy_row(table, row);
        }
    }
    Table rest = kept.finish();
    rest.unknown_versions = std::move(table.unknown_versions);
    rest.edited = table.edited;
    rest.saved_version = table.saved_version;
    table = std::move(rest);
}

} // namespace keepsake::detail
