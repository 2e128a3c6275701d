#include "delta/compare.hpp"

#include "base/tasks.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace keepsake::detail {
namespace {

void compare_fixed_rows(const Table& before, const Table& after, std::size_t row, std::size_t last, Positions& found) {
    const std::size_t row_size = before.type->row_size();
    while (row < last) {
        const ByteView left = before.rows_from(row);
        const ByteView right = after.rows_from(row);
        const std::size_t size = std::min({left.size(), right.size(), (last - row) * row_size});
        const std::size_t end = row + size / row_size;
        add_differing_items(left.first(size), right.first(size), row_size, row, found,
                            end < last ? after.rows_from(end).data() : nullptr);
        row = end;
    }
}

/// The first row from `row` on that ends after `offset`. It is mostly near, so the search spreads from there.
std::size_t first_row_past(std::span<const std::size_t> ends, std::size_t row, std::size_t offset) {
    for (const std::size_t step : {std::size_t{256}, std::size_t{16}}) {
        while (row + step <= ends.size() && ends[row + step - 1] <= offset) {
            row += step;
        }
    }
    const auto near = ends.subspan(row, std::min<std::size_t>(ends.size() - row, 16));
    return row + static_cast<std::size_t>(std::ranges::count_if(near, [&](std::size_t end) { return end <= offset; }));
}

/// Adds the rows below `count` whose bytes differ.
void compare_bytes(const Table& before, const Table& after, std::size_t count, const Executor& executor,
                   Positions& found) {
    const std::size_t row_size = before.ends.empty() ? before.type->row_size() : 0;
    if (is_worth_sharing(executor, count * row_size)) {
        std::array<Positions, shared_parts> parts;
        run_in_parts(executor, count, [&](std::size_t part, std::size_t first, std::size_t last) {
            compare_fixed_rows(before, after, first, last, parts[part]);
        });
        for (const Positions& part : parts) {
            found.insert(found.end(), part.begin(), part.end());
        }
        return;
    }
    if (row_size != 0) {
        compare_fixed_rows(before, after, 0, count, found);
        return;
    }
    for (std::size_t row = 0; row < count;) {
        const ByteView left = before.rows_from(row);
        const ByteView right = after.rows_from(row);
        // A row says where it ends, so equal bytes are equal rows.
        const std::size_t reached = before.rows().size() - left.size() + common_start(left, right);
        row = first_row_past(before.ends, row, reached);
        if (row < count) {
            found.push_back(row++);
        }
    }
}

void add_tail(std::size_t left, std::size_t right, Positions& found) {
    for (std::size_t position = std::min(left, right); position < std::max(left, right); ++position) {
        found.push_back(position);
    }
}

} // namespace

Positions differing_ids(const IdColumn& before, const IdColumn& after) {
    Positions found;
    const std::size_t count = std::min(before.size(), after.size());
    found.reserve(count / 256);
    const bool by_bytes = before.is_stored_like(after);
    if (by_bytes) {
        add_differing_items(before.bytes(), after.bytes(), before.width(), 0, found);
    }
    for (std::size_t position = 0; !by_bytes && position < count; ++position) {
        if (before[position] != after[position]) {
            found.push_back(position);
        }
    }
    add_tail(before.size(), after.size(), found);
    return found;
}

Positions differing_rows(const Table& before, const Table& after, bool values, const Executor& executor) {
    Positions found = differing_ids(before.ids, after.ids);
    if (!values) {
        return found;
    }
    Positions more;
    const auto take_more = [&] {
        if (!found.empty() && !more.empty()) {
            Positions both(found.size() + more.size());
            both.erase(std::ranges::set_union(found, more, both.begin()).out, both.end());
            found = std::move(both);
        } else if (found.empty()) {
            std::swap(found, more);
        }
        more.clear();
    };
    if (!before.type->layout->is_tag()) {
        more.reserve(found.size() + before.size() / 64);
        compare_bytes(before, after, std::min(before.size(), after.size()), executor, more);
        take_more();
    }
    for (const Table* side : {&before, &after}) {
        for (const UnknownRowFields& unknown : side->unknown_fields) {
            if (!same_bytes(before.unknown_fields_of(unknown.row), after.unknown_fields_of(unknown.row))) {
                more.push_back(unknown.row);
            }
        }
        take_more();
    }
    return found;
}

Comparison compare_snapshots(const SnapshotData& before, const SnapshotData& after, bool values,
                             const Executor& executor) {
    std::map<std::pair<Role, std::string_view>, TablePair> by_name;
    for (const auto& [world, side] : {std::pair{&before, &TablePair::before}, std::pair{&after, &TablePair::after}}) {
        for (const Table& table : world->tables) {
            (by_name[{table.type->role, table.type->name}].*side).push_back(&table);
        }
    }
    Comparison comparison{differing_ids(before.entities, after.entities), {}};
    for (auto& [key, pair] : by_name) {
        pair.aligned = pair.before.size() == 1 && pair.after.size() == 1 &&
                       pair.before[0]->type->same_rows(*pair.after[0]->type) &&
                       pair.before[0]->unknown_versions == pair.after[0]->unknown_versions;
        if (pair.aligned) {
            pair.positions = differing_rows(*pair.before[0], *pair.after[0], values, executor);
        }
        comparison.pairs.push_back(std::move(pair));
    }
    return comparison;
}

void catch_up(SnapshotData& base, SnapshotData& now, const Comparison& comparison) {
    const auto in = [](SnapshotData& world, const Table* table) -> Table& {
        return world.tables[static_cast<std::size_t>(table - world.tables.data())];
    };
    // All the memory first, so that the base is never half caught up.
    base.entities.make_room_for(now.entities);
    for (const TablePair& pair : comparison.pairs) {
        if (!pair.aligned || !pair.after[0]->borrowed.empty()) {
            std::ranges::for_each(pair.after, [&](const Table* table) { in(now, table).own(); });
        }
        if (pair.aligned) {
            Table& kept = in(base, pair.before[0]);
            const Table& fresh = *pair.after[0];
            kept.ids.make_room_for(fresh.ids);
            if (const std::size_t size = fresh.size() * fresh.type->row_size();
                !fresh.pages.empty() && size > kept.owned.capacity()) {
                kept.owned.reserve(std::max(size, kept.owned.size() * 2));
            }
        }
    }
    for (const TablePair& pair : comparison.pairs) {
        if (!pair.aligned) {
            continue;
        }
        Table& kept = in(base, pair.before[0]);
        Table& fresh = in(now, pair.after[0]);
        kept.ids.catch_up(fresh.ids, pair.positions);
        std::swap(kept.ids, fresh.ids);
        if (fresh.pages.empty()) {
            continue;
        }
        const std::size_t row_size = fresh.type->row_size();
        kept.owned.resize(fresh.size() * row_size);
        for (const std::size_t row : pair.positions) {
            if (row < fresh.size()) {
                copy_bytes(kept.owned.data() + row * row_size, fresh.row(row).data(), row_size);
            }
        }
        std::swap(kept.owned, fresh.owned);
        fresh.pages.clear();
        fresh.page_ends.clear();
    }
    base.entities.catch_up(now.entities, comparison.entities);
    std::swap(base.entities, now.entities);
    std::ranges::for_each(now.tables, &Table::own);
    std::swap(base, now);
}

} // namespace keepsake::detail
