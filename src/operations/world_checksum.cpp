#include "base/checksum.hpp"
#include "base/number.hpp"
#include "base/text.hpp"
#include "base/value_tools.hpp"
#include "delta/diff.hpp"
#include "layout/value_codec.hpp"
#include "prefab/prefab.hpp"
#include "snapshot/comparable.hpp"
#include "snapshot/references.hpp"
#include "snapshot/row_value.hpp"
#include "snapshot/shared_keys.hpp"

#include <keepsake/checksum.hpp>

#include <algorithm>

namespace keepsake {
namespace {

using namespace detail;

std::uint64_t mix(std::uint64_t first, std::uint64_t second) noexcept {
    const std::array words{first, second};
    return detail::checksum({words.data(), sizeof words});
}

/// The same for values that are equal, so objects, maps and sets count in any order.
std::uint64_t sum_of(const Value& value) {
    const Value::Kind kind = value.kind();
    if (kind == Value::Kind::number) {
        const std::optional<Integer> integer = whole(value);
        return detail::checksum(describe(integer ? integer->to_value() : Value{*value.as<double>()}));
    }
    if (const Result<std::string> text =
            kind == Value::Kind::string || kind == Value::Kind::bytes ? value.as<std::string>() : Error{}) {
        return mix(detail::checksum(*text), 0);
    }
    if (kind < Value::Kind::array || kind == Value::Kind::extension) {
        return detail::checksum(encode_value(value));
    }
    std::uint64_t total = 0;
    std::uint64_t key = 0;
    std::size_t count = 0;
    for_each_child(value, [&](const Value& child, const PathStepView& step) {
        if (kind == Value::Kind::map && count++ % 2 == 0) {
            key = sum_of(child);
            return;
        }
        key = kind == Value::Kind::object  ? detail::checksum(std::get<std::string_view>(step))
              : kind == Value::Kind::array ? std::get<std::size_t>(step)
                                           : key;
        total += mix(key, sum_of(child));
    });
    return mix(static_cast<std::uint64_t>(kind), total);
}

/// Nothing if the table has none.
std::optional<Table> without_bookkeeping(const Table& table) {
    std::optional<Table> counted = with_counted_keys(table);
    return counted ? std::move(counted) : without_overrides(table);
}

/// The snapshot as far as it counts, in `storage` if that takes a copy.
const SnapshotData& as_compared(const Snapshot& snapshot, std::optional<SnapshotData>& storage) {
    Problems unheard{{}};
    const SnapshotData& world =
        without_idle_rows(without_dangling(SnapshotAccess::content(snapshot, storage), storage, unheard), storage);
    for (std::size_t i = 0; i < world.tables.size(); ++i) {
        if (std::optional<Table> plain = without_bookkeeping(world.tables[i])) {
            (storage ? *storage : storage.emplace(world)).tables[i] = std::move(*plain);
        }
    }
    return storage ? *storage : world;
}

/// Rows add up, so that their order does not count.
std::uint64_t sum_of(const Table& table) {
    const TableType& type = *table.type;
    // Containers that are sorted by handles, and objects, can hold the same in another order.
    const bool by_bytes = type.has_fixed_rows() || (type.layout->content & (has_references | has_values)) == 0;
    const std::uint64_t seed =
        mix(detail::checksum(type.name), std::uint64_t{type.version} << 8 | static_cast<std::uint64_t>(type.role));
    std::uint64_t total = 0;
    table.ids.for_each([&](std::size_t row, Id id) {
        const bool is_plain = by_bytes && table.unknown_fields_of(row).empty();
        total += mix(seed + bits_of(id), is_plain ? detail::checksum(table.row(row)) : sum_of(row_value(table, row)));
    });
    return total;
}

std::uint64_t sum_in_order(const IdColumn& ids) {
    std::uint64_t total = 0;
    ids.for_each([&](std::size_t, Id id) { total = mix(total, bits_of(id)); });
    return total;
}

/// The columns whose order decides the future, by what messages call them.
std::map<std::string, const IdColumn*> orders_of(const SnapshotData& world) {
    std::map<std::string, const IdColumn*> orders{{"the entities", &world.entities},
                                                  {"the free list", &world.handles.free_list}};
    for (const Table& table : world.tables) {
        if (table.size() != 0 && !table.type->is(Property::parent)) {
            orders.emplace(concat("the pool of ", table.type->name), &table.ids);
        }
    }
    return orders;
}

} // namespace

std::uint64_t checksum(const Snapshot& world, const CompareOptions& options) {
    std::optional<SnapshotData> copy;
    const SnapshotData& content = without_idle_rows(SnapshotAccess::content(world, copy), copy);
    const IdIndex index{content.entities};
    Problems unheard{{}};
    ReferenceMapper nulling{[&](Id id) { return index.contains(id) ? id : no_id; }, unheard};

    Value data = content.data.is_null() ? Value::Object{} : content.data;
    nulling.edit(data, {});
    std::uint64_t total = mix(detail::checksum(content.name), sum_of(data));
    content.entities.for_each([&](std::size_t, Id id) { total += mix(bits_of(id), 0); });
    for (const Link& link : diff_links(nullptr, content.find(Property::parent), [](Id) { return true; })) {
        total += mix(mix(bits_of(link.child), bits_of(link.after.parent)), bits_of(link.after.previous));
    }
    for (const Table& table : content.tables) {
        std::optional<Table> nulled;
        if (nulling.may_change(table)) {
            nulling.edit(nulled.emplace(table));
        }
        if (std::optional<Table> plain = without_bookkeeping(nulled ? *nulled : table)) {
            nulled = std::move(plain);
        }
        total += table.type->is(Property::parent) ? 0 : sum_of(nulled ? *nulled : table);
    }
    for (const auto& [name, ids] : options.order ? orders_of(content) : std::map<std::string, const IdColumn*>{}) {
        total = mix(total, sum_in_order(*ids));
    }
    return total;
}

std::optional<std::string> first_difference(const Snapshot& left, const Snapshot& right,
                                            const CompareOptions& options) {
    std::optional<SnapshotData> left_copy;
    std::optional<SnapshotData> right_copy;
    const SnapshotData& before = as_compared(left, left_copy);
    const SnapshotData& after = as_compared(right, right_copy);
    // Equal values in other bytes, such as 2 and 2.0 in a Value, or two NaNs. The checksum knows which of those count.
    std::optional<std::string> lookalike;
    for (Change& change : DeltaAccess::make(diff_by_id(before, after, true)).changes()) {
        if (change.operation == Operation::scene_updated && change.subject != "scene.name") {
            continue;
        }
        change.fields.resize(
            change.operation == Operation::entity_added ? 0 : std::min<std::size_t>(change.fields.size(), 1));
        if (change.fields.empty() || change.fields.front().before != change.fields.front().after) {
            return to_string(change);
        }
        lookalike = lookalike ? lookalike : to_string(change);
    }
    if (lookalike && checksum(left) != checksum(right)) {
        return lookalike;
    }
    if (!options.order) {
        return std::nullopt;
    }
    const std::map<std::string, const IdColumn*> others = orders_of(after);
    for (const auto& [name, ids] : orders_of(before)) {
        const auto found = others.find(name);
        const IdColumn& other = found != others.end() ? *found->second : *ids;
        if (const Positions differing = differing_ids(*ids, other); !differing.empty()) {
            const auto at = [position = differing.front()](const IdColumn& column) {
                return position < column.size() ? concat(column[position]) : "nothing";
            };
            return concat("~ the order of ", excerpt(name), ", position ", differing.front(), ": ", at(*ids), " -> ",
                          at(other));
        }
    }
    return std::nullopt;
}

} // namespace keepsake
