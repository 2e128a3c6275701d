#include "base/text.hpp"
#include "format/delta/delta_formats.hpp"
#include "format/delta/packed_delta.hpp"
#include "format/packed/header.hpp"
#include "layout/layout_codec.hpp"
#include "layout/value_codec.hpp"
#include "snapshot/row_check.hpp"

#include <algorithm>

namespace keepsake::detail {
namespace {

IdColumn read_ids(ByteReader& in) {
    const std::uint64_t head = in.varint();
    const std::size_t width = head % 2 == 1 ? 8 : 4;
    IdColumn ids;
    ids.assign(in.bytes(std::min<std::uint64_t>(head / 2, UINT32_MAX) * width), width);
    return ids;
}

class DeltaReader {
public:
    DeltaReader(ByteView content, const Limits& limits) : in_{content}, limits_{limits} {}

    Result<DeltaData> read() {
        delta_.has_old_values = flags(1) != 0;
        delta_.stream = in_.get<std::uint64_t>();
        for (StreamPosition* position : {&delta_.from, &delta_.to}) {
            *position = {in_.varint(), in_.get<std::uint32_t>()};
        }
        delta_.time = read_date(in_);
        delta_.scene_name = in_.string().text();
        delta_.scene_version = read_version(in_);
        delta_.removed = read_ids(in_);
        delta_.added = read_ids(in_);
        read_list("links", [&] { read_link(); });
        read_list("scene values", [&] { read_value(); });
        read_list("rows", [&] { read_rows(); });
        if (!cause_ && cause_.error().code != ErrorCode::malformed) {
            return Error{cause_.error().code, concat("the delta's ", part_, ": ", cause_.error().message)};
        }
        if (!in_.ok() || in_.left() != 0) {
            return Error{ErrorCode::malformed, concat("the delta's ", part_, " are not valid")};
        }
        return std::move(delta_);
    }

private:
    template <class ReadOne>
    void read_list(std::string_view part, ReadOne read_one) {
        part_ = in_.ok() ? part : part_;
        for (std::size_t left = in_.count(); left != 0 && in_.ok(); --left) {
            read_one();
        }
    }

    bool expect(bool condition) {
        if (!condition) {
            in_.fail();
        }
        return in_.ok();
    }

    void check(const Layout& layout) {
        if (in_.ok()) {
            cause_ = check_part(layout, in_, limits_, expansion_);
        }
    }

    /// What a list of changes or a document says anew for each row.
    void count_repeats(const RowChanges& changes) {
        std::uint64_t each = 0;
        for (const FieldPath& path : changes.fields) {
            for (const std::string& key : path) {
                each += key.size() + sizeof(Value);
            }
        }
        for (const TableTypePtr& type : {changes.after.type, changes.before.type}) {
            for (const auto& [name, version] : (type ? *type : changes.type()).nested) {
                each += name.size() + sizeof(Value);
            }
        }
        expansion_.add(each * changes.after.size(), sizeof(std::uint32_t) * changes.after.size());
        if (in_.ok()) {
            cause_ = expansion_.check(limits_);
            expect(cause_.has_value());
        }
    }

    unsigned flags(unsigned most) {
        const auto read = in_.get<std::uint8_t>();
        return expect(read <= most) ? read : 0;
    }

    void read_link() {
        const auto id = [&] { return Id{in_.varint() - 1}; };
        const unsigned bits = flags(3);
        delta_.links.push_back(
            {id(), {id(), id()}, delta_.has_old_values ? Seat{id(), id()} : Seat{}, (bits & 1) != 0, (bits & 2) != 0});
    }

    std::optional<Value> checked_value() {
        const std::byte* start = in_.position();
        check(dynamic_layout());
        return in_.ok() ? decode_value(in_.since(start)) : Value{};
    }

    void read_value() {
        ValueChange change{static_cast<Section>(flags(3)), std::string{in_.string().text()}};
        const unsigned bits = flags(7);
        change.after = (bits & 1) != 0 ? checked_value() : std::nullopt;
        change.before = (bits & 2) != 0 ? checked_value() : std::nullopt;
        change.implied = (bits & 4) != 0;
        delta_.values.push_back(std::move(change));
    }

    TableTypePtr type_once() {
        const std::uint64_t number = in_.varint();
        if (number == types_.size()) {
            types_.push_back(read_type(in_, limits_));
        }
        return expect(number < types_.size() && types_[static_cast<std::size_t>(number)])
                   ? types_[static_cast<std::size_t>(number)]
                   : nullptr;
    }

    FieldPaths read_fields(const TableTypePtr& type) {
        FieldPaths fields;
        if (type->is_dynamic()) {
            read_list("rows", [&] {
                FieldPath& path = fields.emplace_back();
                read_list("rows", [&] { path.emplace_back(in_.string().text()); });
                expect(!path.empty() && path.size() <= limits_.max_nesting);
            });
            return fields;
        }
        const FlatFields& flat_fields = flat_fields_.of(type);
        const ByteView bits = in_.bytes((flat_fields.size() + 7) / 8);
        mask_.assign(flat_fields.size(), 0);
        for (std::size_t i = 0; i < flat_fields.size() && in_.ok(); ++i) {
            mask_[i] = static_cast<char>(static_cast<unsigned>(bits[i / 8]) >> i % 8 & 1U);
        }
        return flat_fields.paths_of(mask_);
    }

    /// The table has its type and ids.
    void read_table(Table& table, bool sparse) {
        const Layout& layout = *table.type->layout;
        std::vector<const Layout*> parts{&layout};
        if (sparse && !table.type->is_dynamic()) {
            const FlatFields& flat_fields = flat_fields_.of(table.type);
            parts.clear();
            for (std::size_t i = 0; i < flat_fields.size(); ++i) {
                if (mask_[i] != 0) {
                    parts.push_back(flat_fields[i].layout);
                }
            }
        }
        // Where any bytes will do, there is nothing to check but their count.
        std::size_t free_size = 0;
        const bool is_free = std::ranges::all_of(parts, [&](const Layout* part) {
            free_size += part->fixed_size;
            return part->fixed_size != 0 && (part->content & has_bools) == 0 && part->fixed_depth < limits_.max_nesting;
        });
        table.partial = sparse;
        table.ends.resize(table.has_fixed_rows() ? 0 : table.size());
        const std::byte* start = in_.position();
        for (std::size_t row = 0, count = table.size(); row < count && in_.ok() && !layout.is_tag(); ++row) {
            if (is_free) {
                in_.bytes(free_size);
            } else {
                for (const Layout* part : parts) {
                    check(*part);
                }
            }
            if (!table.ends.empty()) {
                table.ends[row] = in_.since(start).size();
            }
        }
        table.owned = to_bytes(in_.since(start));
        for (std::size_t i = 0; is_free && in_.ok() && i < parts.size(); ++i) {
            expansion_.add(Expansion::of(*parts[i]) * table.size(), parts[i]->fixed_size * table.size());
        }
    }

    void read_rows() {
        const unsigned bits = flags(15);
        RowChanges changes{
            {static_cast<RowOperation>(bits & operation_bits), {}, (bits & sparse_bit) != 0, (bits & implied_bit) != 0},
            {},
            {}};
        changes.after.ids = read_ids(in_);
        if (changes.operation == RowOperation::removed) {
            const auto role = static_cast<Role>(flags(2));
            changes.after.type = removal_type(role, read_name(in_));
        } else {
            changes.after.type = type_once();
        }
        if (in_.ok() && changes.operation == RowOperation::updated) {
            changes.fields = read_fields(changes.after.type);
        }
        const bool has_fields = !changes.fields.empty();
        if (!expect(changes.operation <= RowOperation::removed && changes.after.size() != 0 &&
                    (has_fields || !changes.sparse)) ||
            !expect(!has_fields || changes.type().role != Role::property)) {
            return;
        }
        read_table(changes.after, changes.sparse);
        if (delta_.has_old_values && changes.operation != RowOperation::added) {
            const TableTypePtr type = changes.before.type = type_once();
            changes.before.ids = changes.after.ids;
            if (expect(type && type->role == changes.type().role && type->name == changes.type().name &&
                       (!has_fields || type->same_rows(changes.type())))) {
                read_table(changes.before, changes.sparse);
            }
        }
        count_repeats(changes);
        delta_.rows.push_back(std::move(changes));
    }

    ByteReader in_;
    const Limits& limits_;
    DeltaData delta_;
    std::string_view part_ = "ids";
    /// Why the reader has failed, if more is known than that.
    Result<void> cause_;
    Expansion expansion_;
    std::vector<TableTypePtr> types_;
    FlatFieldsCache flat_fields_;
    FlatFields::Mask mask_;
};

} // namespace

Result<DeltaData> read_packed_delta(ByteView content, const Limits& limits) {
    return DeltaReader{content, limits}.read();
}

} // namespace keepsake::detail
