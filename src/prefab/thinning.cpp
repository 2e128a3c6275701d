#include "prefab/thinning.hpp"

#include "base/value_tools.hpp"
#include "layout/value_codec.hpp"
#include "prefab/link_table.hpp"
#include "snapshot/row_value.hpp"

namespace keepsake::detail {

namespace {

class Thinner {
public:
    Thinner(const SnapshotData& world, const Table& links, const Kinds& kinds)
        : links_{links}, kinds_{kinds}, index_{links.ids}, keeps_order_{world.handles.slot_bits != 0} {
        for (const Alias& alias : list_aliases(world)) {
            handles_.set(bits_of(alias.id), alias.handle);
        }
    }

    /// Returns the partial rows.
    Table thin(Table& table) const {
        const OverridePieces pieces{*table.type};
        std::map<std::uint32_t, FlatFields::Mask> masks;
        TableBuilder partial{dynamic_twin(table)};
        std::vector<bool> is_taken(table.size());
        std::vector<ByteView> parts;
        index_.for_each_match(table.ids, [&](std::size_t row, std::size_t link) {
            const std::uint32_t kind = ShortLink::at(links_, link).kind;
            if (kinds_[kind]->whole) {
                return;
            }
            const auto [known, is_new] = masks.try_emplace(kind);
            const FlatFields::Mask& mask =
                is_new ? known->second = pieces.overridden(kinds_[kind]->overrides) : known->second;
            const ByteView unknown = table.unknown_fields_of(row);
            is_taken[row] = table.type->role == Role::component || !any_set(mask);
            if (!is_taken[row] || (!any_set(mask) && unknown.empty())) {
                return;
            }
            Value own = Value::Object{};
            pieces.split(table.row(row), parts);
            for (std::size_t piece = 0; piece < pieces.fields().size(); ++piece) {
                if (mask[piece] != 0) {
                    ByteReader in{parts[piece]};
                    const Value field = read_as_value(*pieces.fields()[piece].layout, in);
                    set_field(own, pieces.fields()[piece].path, &field);
                }
            }
            merge_missing(own, decode_value(unknown));
            encode_value(own, partial.out());
            partial.end_row(table.ids[row]);
        });
        if (std::ranges::find(is_taken, true) != is_taken.end()) {
            std::vector<Gap> gaps = keeps_order_ ? gaps_without(table, is_taken) : std::vector<Gap>{};
            keep_rows(table, [&](std::size_t row) { return !is_taken[row]; });
            table.gaps = std::move(gaps);
        }
        return partial.finish();
    }

private:
    [[nodiscard]] std::vector<Gap> gaps_without(const Table& table, const std::vector<bool>& is_taken) const {
        std::vector<Gap> gaps;
        auto next_gap = table.gaps.begin();
        for (std::size_t row = 0, position = 0; row < table.size(); ++row, ++position) {
            for (; next_gap != table.gaps.end() && next_gap->position == position; ++position) {
                gaps.push_back(*next_gap++);
            }
            if (const std::uint64_t id = bits_of(table.ids[row]); is_taken[row]) {
                gaps.push_back({position, handles_.contains(id) ? handles_.find(id) : id});
            }
        }
        gaps.insert(gaps.end(), next_gap, table.gaps.end());
        return gaps;
    }

    const Table& links_;
    const Kinds& kinds_;
    IdIndex index_;
    bool keeps_order_;
    NumberMap handles_;
};

} // namespace

void keep_only_overrides(SnapshotData& world, const Table& links, const Kinds& kinds,
                         FunctionRef<bool(const Table&)> wanted) {
    const Thinner thinner{world, links, kinds};
    std::vector<Table> partial;
    for (Table& table : world.tables) {
        // A scene has dynamic rows only of unknown types, which are no prefab's.
        if (is_inheritable(*table.type) && !table.type->is_dynamic() && wanted(table)) {
            if (Table rows = thinner.thin(table); rows.size() != 0) {
                partial.push_back(std::move(rows));
            }
        }
    }
    std::ranges::move(partial, std::back_inserter(world.tables));
}

void keep_only_overrides(SnapshotData& world, const Kinds& kinds) {
    keep_only_overrides(world, *find_short_links(world), kinds, [](const Table&) { return true; });
}

} // namespace keepsake::detail
