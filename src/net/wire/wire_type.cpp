#include "net/wire/wire_type.hpp"

#include "format/packed/header.hpp"
#include "layout/layout_codec.hpp"
#include "snapshot/row_editor.hpp"

#include <cmath>

namespace keepsake::detail {
namespace {

// docs/protocol.md fixes these numbers.
constexpr std::size_t most_wire_fields = 256;
constexpr std::size_t deepest_wire_field = 8;

constexpr std::size_t largest_raw_field = 32;

bool is_float(const Layout* layout) {
    return layout != nullptr && (layout->kind == Kind::float32 || layout->kind == Kind::float64);
}

Coding coding_of(const WireField& field) {
    const Kind kind = field.layout->kind;
    if (field.step != 0 && is_float(field.layout)) {
        return Coding::stepped;
    }
    if (field.size > 1 && (is_integer(kind) || kind == Kind::entity || kind == Kind::enumeration)) {
        return Coding::integer;
    }
    return field.size != 0 && field.size <= largest_raw_field ? Coding::raw : Coding::blob;
}

/// False if that makes too many.
bool open_fields(WireField field, std::size_t levels, std::vector<WireField>& fields) {
    const Layout& layout = *field.layout;
    const bool is_array = layout.kind == Kind::array && layout.length != 0 && layout.length <= longest_opened_array;
    const bool has_members = (layout.kind == Kind::structure || layout.kind == Kind::tuple) && !layout.fields.empty();
    if (levels == 0 || (!is_array && !has_members)) {
        field.size = layout.fixed_size;
        field.coding = coding_of(field);
        fields.push_back(field);
        return fields.size() <= most_wire_fields;
    }
    for (std::size_t i = 0; i < (is_array ? layout.length : layout.fields.size()); ++i) {
        const Field& part = layout.fields[is_array ? 0 : i];
        if (!open_fields({.layout = part.layout,
                          .step = part.step != 0 ? part.step : field.step,
                          .range = part.range ? &*part.range : field.range},
                         levels - 1, fields)) {
            return false;
        }
    }
    return true;
}

class ReferenceFilter final : public RowEditor {
public:
    explicit ReferenceFilter(FunctionRef<bool(Id)> keeps) : RowEditor{has_references}, keeps_{keeps} {}

private:
    Id edit_reference(Id id) override { return keeps_(id) ? id : no_id; }

    FunctionRef<bool(Id)> keeps_;
};

std::vector<WireType> make_agreed_types() {
    std::vector<WireType> types;
    types.reserve(agreed_type_count);
    for (TypeIndex i = 0; i < children_type; ++i) {
        types.emplace_back(property_type(static_cast<Property>(i)));
    }
    const auto layouts = std::make_shared<LayoutSet>();
    const auto add = [&](Layout layout) -> const Layout& {
        Layout& added = layouts->add() = std::move(layout);
        LayoutSet::measure(added);
        return added;
    };
    // A set, so that a hidden child leaves no null behind. Its order is the family's.
    const Layout& children = add({.kind = Kind::set, .fields = {{"", &add({.kind = Kind::entity})}}});
    const Layout& text = add({.kind = Kind::string});
    layouts->finish();
    types.emplace_back(make_table_type(Role::property, "children", 1, children, layouts));
    types.emplace_back(make_table_type(Role::property, "sceneName", 1, text, layouts));
    types.emplace_back(make_table_type(Role::property, "sceneData", 1, dynamic_layout(), nullptr));
    return types;
}

} // namespace

WireType::WireType(TableTypePtr type, std::optional<NestedVersions> unknown_versions)
    : table{std::move(type)}, unknown{std::move(unknown_versions)},
      refers{unknown || (table->layout->content & (has_references | has_values)) != 0} {
    if (unknown) {
        fields.emplace_back();
    } else if (!table->layout->is_tag()) {
        for (std::size_t levels = deepest_wire_field; !open_fields({table->layout}, levels, fields); levels /= 2) {
            fields.clear();
        }
    }
    has_steps = std::ranges::count(fields, Coding::stepped, &WireField::coding) != 0;
}

void WireType::add_row(ByteView row, Id id, TableBuilder& to) const {
    if (unknown) {
        ByteReader in{row};
        row = in.string();
        to.add_unknown_fields(in.bytes(in.left()));
    }
    to.add_row(row, id);
}

Table WireType::table_of(ByteView row, Id id) const {
    TableBuilder builder{table};
    add_row(row, id, builder);
    Table one = builder.finish();
    one.unknown_versions = unknown.value_or(NestedVersions{});
    return one;
}

ByteView WireType::row_of(const Table& from, std::size_t row, Bytes& storage) const {
    if (!unknown) {
        return from.row(row);
    }
    {
        ByteWriter out{storage};
        out.put_string(from.row(row));
        out.put_bytes(from.unknown_fields_of(row));
    }
    return storage;
}

const std::vector<WireType>& agreed_types() {
    static const std::vector<WireType> types = make_agreed_types();
    return types;
}

void write_wire_type(const WireType& type, ByteWriter& out) {
    write_type(*type.table, out);
    out.put(type.unknown.has_value());
    if (type.unknown) {
        write_nested_versions(*type.unknown, out);
    }
    out.put_varint(static_cast<std::size_t>(std::ranges::count(type.fields, Coding::stepped, &WireField::coding)));
    for (std::size_t i = 0; i < type.fields.size(); ++i) {
        if (type.fields[i].coding == Coding::stepped) {
            out.put_varint(i);
            out.put(type.fields[i].step);
        }
    }
}

std::optional<WireType> read_wire_type(ByteReader& in, const Limits& limits) {
    const TableTypePtr table = read_type(in, limits);
    const auto has_unknown = in.get<std::uint8_t>();
    if (!table || !in.ok() || table->role == Role::property || has_unknown > (table->is_dynamic() ? 0 : 1)) {
        return std::nullopt;
    }
    WireType type{table, has_unknown != 0 ? std::optional{read_nested_versions(in)} : std::nullopt};
    for (std::size_t left = in.count(); left != 0; --left) {
        const std::uint64_t index = in.varint();
        const auto step = in.get<double>();
        WireField* field = index < type.fields.size() ? &type.fields[static_cast<std::size_t>(index)] : nullptr;
        if (field == nullptr || !is_float(field->layout) || !std::isfinite(step) || step <= 0) {
            return std::nullopt;
        }
        field->coding = Coding::stepped;
        field->step = step;
        type.has_steps = true;
    }
    return in.ok() ? std::optional{std::move(type)} : std::nullopt;
}

Bytes with_references(const WireType& type, ByteView row, FunctionRef<bool(Id)> keeps) {
    Bytes kept;
    if (!type.refers || (type.table->has_fixed_rows() && !type.unknown)) {
        kept = to_bytes(row);
        for_each_site(*type.table->layout, has_references, [&](const Site& site) {
            if (const auto id = load_unaligned<Id>(&kept[site.offset]); id != no_id && !keeps(id)) {
                store_unaligned(&kept[site.offset], no_id);
            }
        });
        return kept;
    }
    Table one = type.table_of(row, no_id);
    ReferenceFilter{keeps}.edit(one);
    return to_bytes(type.row_of(one, 0, kept));
}

void add_targets(const WireType& type, ByteView row, std::vector<Id>& targets) {
    static_cast<void>(with_references(type, row, [&](Id id) {
        targets.push_back(id);
        return true;
    }));
}

} // namespace keepsake::detail
