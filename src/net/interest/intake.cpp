#include "net/interest/intake.hpp"

#include "layout/value_codec.hpp"

#include <array>
#include <numeric>

namespace keepsake::detail {
namespace {

Positions all_positions(std::size_t count) {
    Positions positions(count);
    std::iota(positions.begin(), positions.end(), std::size_t{0});
    return positions;
}

std::span<const std::size_t> positions_within(const Positions& positions, std::size_t count) {
    return {positions.begin(), std::ranges::lower_bound(positions, count)};
}

class Intake {
public:
    Intake(const Baseline& baseline, SentWorld& world) : baseline_{baseline}, world_{world} {}

    void run() {
        take_entities();
        for (const TablePair& pair : baseline_.comparison().pairs) {
            const TableType& type = *(pair.after.empty() ? pair.before : pair.after).front()->type;
            if (pair.aligned && pair.positions.empty() && replaced_.empty()) {
                continue;
            }
            type.is(Property::parent) ? take_families(pair) : take_rows(pair, type);
        }
        take_values();
    }

private:
    void take_entities() {
        const IdColumn& before = baseline_.base().entities;
        const IdColumn& after = baseline_.live().entities;
        const Positions& positions = baseline_.comparison().entities;
        IdColumn coming;
        for (const std::size_t position : positions_within(positions, after.size())) {
            coming.push_back(after[position]);
        }
        const IdIndex stays{coming};
        for (const std::size_t position : positions_within(positions, before.size())) {
            if (!stays.contains(before[position])) {
                world_.remove(world_.slot_of(before[position]));
            }
        }
        for (const Id id : replaced_) {
            world_.remove(world_.slot_of(id));
            coming.push_back(id);
        }
        coming.for_each([&](std::size_t, Id id) {
            if (world_.slot_of(id) == no_slot) {
                world_.add(id);
            }
        });
    }

    [[nodiscard]] Slot holder_of(Id id) const noexcept { return id == no_id ? scene_slot : world_.slot_of(id); }

    void take_rows(const TablePair& pair, const TableType& type) {
        IdColumn leaving;
        IdColumn coming;
        if (pair.aligned && replaced_.empty()) {
            const Table& before = *pair.before.front();
            const Table& after = *pair.after.front();
            for (const std::size_t row : pair.positions) {
                if (row < before.size() && row < after.size() && before.ids[row] == after.ids[row]) {
                    continue;
                }
                row < before.size() ? leaving.push_back(before.ids[row]) : void();
                row < after.size() ? coming.push_back(after.ids[row]) : void();
            }
            put_rows(after, positions_within(pair.positions, after.size()));
        } else {
            for (const Table* table : pair.before) {
                table->ids.for_each([&](std::size_t, Id id) { leaving.push_back(id); });
            }
            for (const Table* table : pair.after) {
                table->ids.for_each([&](std::size_t, Id id) { coming.push_back(id); });
                put_rows(*table, all_positions(table->size()));
            }
        }
        const IdIndex stays{leaving.empty() ? IdColumn{} : coming};
        const std::vector<TypeIndex> types = world_.types().named_like(type);
        leaving.for_each([&](std::size_t, Id id) {
            if (const Slot slot = holder_of(id); slot != no_slot && !stays.contains(id)) {
                std::ranges::for_each(types, [&](TypeIndex index) { world_.put(slot, index, std::nullopt); });
            }
        });
    }

    void put_rows(const Table& table, std::span<const std::size_t> rows) {
        if (baseline_.live().is_short(table)) {
            return put_rows(baseline_.live().shorthand->spelled_out(table, rows), all_positions(rows.size()));
        }
        SentTypes& types = world_.types();
        const TypeIndex plain = types.index_of(table, false);
        const TypeIndex with_unknown = table.unknown_fields.empty() ? plain : types.index_of(table, true);
        // Each row is three misses of the cache, so those of a few rows overlap.
        constexpr std::size_t batch = 16;
        std::array<Slot, batch> slots{};
        for (std::size_t i = 0; i < rows.size(); ++i) {
            if (i % batch == 0) {
                const std::size_t count = std::min(batch, rows.size() - i);
                std::ranges::transform(rows.subspan(i, count), slots.begin(),
                                       [&](std::size_t row) { return holder_of(table.ids[row]); });
                std::for_each_n(slots.begin(), count, [&](Slot slot) { world_.expect(slot); });
                std::for_each_n(slots.begin(), count, [&](Slot slot) { world_.rows_of(slot).expect(); });
            }
            const std::size_t row = rows[i];
            const TypeIndex index =
                plain == with_unknown || table.unknown_fields_of(row).empty() ? plain : with_unknown;
            const Slot slot = slots[i % batch];
            for (const TypeIndex other : types[index].namesakes) {
                world_.put(slot, other, std::nullopt);
            }
            world_.put(slot, index, types[index].wire.row_of(table, row, scratch_));
        }
    }

    void take_families(const TablePair& pair) {
        const auto only = [](const std::vector<const Table*>& side) { return side.empty() ? nullptr : side.front(); };
        const auto [before, after] = replaced_.empty()
                                         ? changed_families(only(pair.before), only(pair.after))
                                         : ChangedFamilies{changed_families(only(pair.before), nullptr).before,
                                                           changed_families(nullptr, only(pair.after)).after};
        std::map<Id, std::vector<Id>> families;
        const IdIndex seated{after.ids};
        before.ids.for_each([&, &old = before](std::size_t row, Id child) {
            families.try_emplace(ByteReader{old.row(row)}.get<Id>());
            if (const Slot slot = world_.slot_of(child); slot != no_slot && !seated.contains(child)) {
                world_.set_parent(slot, no_slot);
            }
        });
        after.ids.for_each([&, &now = after](std::size_t row, Id child) {
            const auto parent = ByteReader{now.row(row)}.get<Id>();
            families[parent].push_back(child);
            world_.set_parent(world_.slot_of(child), world_.slot_of(parent));
        });
        for (const auto& [parent, children] : families) {
            {
                ByteWriter out{scratch_};
                out.put_varint(children.size());
                out.put_bytes({children.data(), std::span{children}.size_bytes()});
            }
            if (const Slot slot = world_.slot_of(parent); slot != no_slot) {
                world_.put(slot, children_type, children.empty() ? std::nullopt : std::optional<ByteView>{scratch_});
            }
        }
    }

    void take_values() {
        const SnapshotData& now = baseline_.live();
        ByteWriter{scratch_}.put_string(now.name);
        world_.put(scene_slot, scene_name_type, scratch_);
        {
            ByteWriter out{scratch_};
            encode_value(now.data, out);
        }
        world_.put(scene_slot, scene_data_type, scratch_);
    }

    const Baseline& baseline_;
    SentWorld& world_;
    /// Such an entity is new to clients, and needs the rows that have not changed too.
    const std::set<Id> replaced_ = baseline_.replaced();
    Bytes scratch_;
};

} // namespace

void take_in(const Baseline& baseline, SentWorld& world) {
    Intake{baseline, world}.run();
}

} // namespace keepsake::detail
