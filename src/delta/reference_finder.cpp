#include "delta/reference_finder.hpp"

#include "base/value_tools.hpp"
#include "snapshot/row_editor.hpp"
#include "snapshot/row_value.hpp"

#include <algorithm>

namespace keepsake::detail {

void ReferenceFinder::add(const IdColumn& ids) {
    if (ids.empty()) {
        return;
    }
    filter_.resize(filter_size);
    ids.for_each([&](std::size_t, Id id) {
        ids_.push_back(id);
        filter_[bits_of(id) % filter_size] = 1;
    });
    index_ = IdIndex{ids_};
}

bool ReferenceFinder::in(const Value& value) const {
    const auto* id = value.get_if<Id>();
    bool found = !empty() && id != nullptr && contains(*id);
    for_each_child(value, [&](const Value& child, const PathStepView&) { found = found || in(child); });
    return found;
}

Positions ReferenceFinder::in(const Table& table) const {
    Positions rows;
    const Layout& layout = *table.type->layout;
    if (empty() || table.size() == 0 ||
        ((layout.content & (has_references | has_values)) == 0 && table.unknown_fields.empty())) {
        return rows;
    }
    if (table.has_fixed_rows() && table.unknown_fields.empty()) {
        for_each_site(layout, has_references, [&](const Site& site) {
            const std::byte* at = table.rows().data() + site.offset;
            const std::size_t stride = layout.fixed_size;
            const auto id_at = [&](std::size_t row) { return load_unaligned<Id>(at + row * stride); };
            // One branch for a few rows, because nearly all fail the filter.
            constexpr std::size_t few = 8;
            for (std::size_t first = 0, count = table.size(); first < count; first += few) {
                unsigned maybe = count - first < few ? 1 : 0;
                for (std::size_t row = 0; count - first >= few && row < few; ++row) {
                    maybe |= filter_[bits_of(id_at(first + row)) % filter_size];
                }
                for (std::size_t row = first; maybe != 0 && row < std::min(first + few, count); ++row) {
                    if (contains(id_at(row))) {
                        rows.push_back(row);
                    }
                }
            }
        });
        std::ranges::sort(rows);
        rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
        return rows;
    }
    // Every reference is eight bytes, so only a row that has them somewhere needs to be taken apart.
    const auto may_mention = [&](ByteView bytes) {
        bool found = false;
        for (std::size_t at = 0; at + sizeof(Id) <= bytes.size() && !found; ++at) {
            found = contains(load_unaligned<Id>(bytes.data() + at));
        }
        return found;
    };
    for (std::size_t row = 0; row < table.size(); ++row) {
        if ((may_mention(table.row(row)) || may_mention(table.unknown_fields_of(row))) && in(row_value(table, row))) {
            rows.push_back(row);
        }
    }
    return rows;
}

} // namespace keepsake::detail
