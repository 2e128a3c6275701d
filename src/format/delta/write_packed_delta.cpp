#include "format/delta/delta_formats.hpp"
#include "format/delta/packed_delta.hpp"
#include "format/packed/header.hpp"
#include "layout/layout_codec.hpp"
#include "layout/value_codec.hpp"
#include "snapshot/row_check.hpp"

#include <algorithm>
#include <tuple>

namespace keepsake::detail {
namespace {

/// Below this, a type's unchanged fields are sent along: they cost little, and let a later version migrate them.
constexpr std::size_t few_bytes = 256;

void write_ids(const IdColumn& ids, ByteWriter& out) {
    out.put_varint(ids.size() * 2 + (ids.width() == 8 ? 1 : 0));
    out.put_bytes(ids.bytes());
}

struct ByDescription {
    bool operator()(const TableType* left, const TableType* right) const {
        const auto key = [](const TableType* type) {
            return std::tie(type->role, type->name, type->version, type->nested, type->signature);
        };
        return left != right && key(left) < key(right);
    }
};

class DeltaWriter {
public:
    DeltaWriter(const DeltaData& delta, bool whole_components, ByteWriter& out)
        : delta_{delta}, whole_{whole_components}, out_{out} {}

    void write() {
        out_.put(delta_.has_old_values);
        out_.put(delta_.stream);
        for (const StreamPosition& position : {delta_.from, delta_.to}) {
            out_.put_varint(position.version);
            out_.put(position.mark);
        }
        write_date(delta_.time, out_);
        out_.put_string(delta_.scene_name);
        out_.put_varint(delta_.scene_version);
        write_ids(delta_.removed, out_);
        write_ids(delta_.added, out_);
        write_links();
        write_values();

        std::map<const TableType*, std::size_t> unchanged;
        for (const RowChanges& changes : delta_.rows) {
            unchanged[&changes.type()] += count_unchanged(changes);
        }
        out_.put_varint(delta_.rows.size());
        for (const RowChanges& changes : delta_.rows) {
            write_rows(changes, can_thin(changes) && unchanged[&changes.type()] >= few_bytes);
        }
    }

private:
    void write_links() {
        // One more than the id, so that no entity takes one byte.
        const auto put = [&](Id id) { out_.put_varint(bits_of(id) + 1); };
        out_.put_varint(delta_.links.size());
        for (const Link& link : delta_.links) {
            out_.put(static_cast<std::uint8_t>((link.moved ? 1 : 0) | (link.ordered ? 2 : 0)));
            std::ranges::for_each(std::array{link.child, link.after.parent, link.after.previous}, put);
            if (delta_.has_old_values) {
                std::ranges::for_each(std::array{link.before.parent, link.before.previous}, put);
            }
        }
    }

    void write_values() {
        out_.put_varint(delta_.values.size());
        for (const ValueChange& change : delta_.values) {
            out_.put(change.section);
            out_.put_string(change.key);
            out_.put(
                static_cast<std::uint8_t>((change.after ? 1 : 0) | (change.before ? 2 : 0) | (change.implied ? 4 : 0)));
            for (const std::optional<Value>* value : {&change.after, &change.before}) {
                if (*value) {
                    encode_value(**value, out_);
                }
            }
        }
    }

    [[nodiscard]] bool can_thin(const RowChanges& changes) const {
        return !whole_ && !changes.sparse && !changes.fields.empty() &&
               (!changes.before.type || changes.before.type->same_rows(changes.type()));
    }

    /// Counts no further than it matters.
    std::size_t count_unchanged(const RowChanges& changes) {
        Bytes thin;
        ByteWriter out{thin};
        std::size_t whole = 0;
        for (std::size_t row = 0; can_thin(changes) && row < changes.after.size() && whole < out.size() + few_bytes;
             ++row) {
            whole += changes.after.row(row).size();
            write_thin(changes, changes.after, row, row + 1, out);
        }
        return whole - out.size();
    }

    void write_thin(const RowChanges& changes, const Table& table, std::size_t first, std::size_t last,
                    ByteWriter& out) {
        if (table.type->is_dynamic()) {
            for (std::size_t row = first; row < last; ++row) {
                const Value whole = decode_value(table.row(row));
                Value thin = Value::Object{};
                for (const FieldPath& path : changes.fields) {
                    copy_field(whole, path, thin);
                }
                encode_value(thin, out);
            }
            return;
        }
        const FlatFields& flat_fields = flat_fields_.of(table.type);
        const FlatFields::Mask& mask = mask_of(changes);
        if (table.has_fixed_rows()) {
            std::size_t thin_size = 0;
            for (std::size_t i = 0; i < flat_fields.size(); ++i) {
                thin_size += mask[i] != 0 ? flat_fields[i].layout->fixed_size : 0;
            }
            std::byte* to = out.claim((last - first) * thin_size);
            for (std::size_t i = 0; i < flat_fields.size(); ++i) {
                const std::size_t size = mask[i] != 0 ? flat_fields[i].layout->fixed_size : 0;
                copy_strided(to, thin_size, table.row(first).data() + flat_fields[i].offset, table.type->row_size(),
                             size, size != 0 ? last - first : 0);
                to += size;
            }
            return;
        }
        for (std::size_t row = first; row < last; ++row) {
            flat_fields.split(table.row(row), nullptr, parts_);
            for (std::size_t i = 0; i < flat_fields.size(); ++i) {
                if (mask[i] != 0) {
                    out.put_bytes(parts_[i]);
                }
            }
        }
    }

    const FlatFields::Mask& mask_of(const RowChanges& changes) {
        return flat_fields_.of(changes.after.type).mask_of(changes.fields);
    }

    /// A type is described at its first use, and goes by its number from then on.
    void write_type_once(const TableTypePtr& type) {
        const auto [known, is_new] = types_.try_emplace(type.get(), types_.size());
        out_.put_varint(known->second);
        if (is_new) {
            write_type(*type, out_);
        }
    }

    void write_fields(const RowChanges& changes) {
        if (changes.type().is_dynamic()) {
            out_.put_varint(changes.fields.size());
            for (const FieldPath& path : changes.fields) {
                out_.put_varint(path.size());
                for (const std::string& key : path) {
                    out_.put_string(key);
                }
            }
            return;
        }
        const FlatFields::Mask& mask = mask_of(changes);
        for (std::size_t first = 0; first < mask.size(); first += 8) {
            unsigned bits = 0;
            for (std::size_t i = first; i < std::min(first + 8, mask.size()); ++i) {
                bits |= (mask[i] != 0 && !changes.fields.empty() ? 1U : 0U) << (i - first);
            }
            out_.put(static_cast<std::uint8_t>(bits));
        }
    }

    void write_rows(const RowChanges& changes, bool thin) {
        out_.put(static_cast<std::uint8_t>(static_cast<unsigned>(changes.operation) |
                                           (changes.sparse || thin ? unsigned{sparse_bit} : 0U) |
                                           (changes.implied ? unsigned{implied_bit} : 0U)));
        write_ids(changes.after.ids, out_);
        const auto write_table = [&](const Table& table) {
            thin ? write_thin(changes, table, 0, table.size(), out_) : out_.put_bytes(table.rows());
        };
        if (changes.operation == RowOperation::removed) {
            out_.put(changes.type().role);
            out_.put_string(changes.type().name);
        } else {
            write_type_once(changes.after.type);
            if (changes.operation == RowOperation::updated) {
                write_fields(changes);
            }
            write_table(changes.after);
        }
        if (changes.before.type) {
            write_type_once(changes.before.type);
            write_table(changes.before);
        }
    }

    const DeltaData& delta_;
    bool whole_;
    ByteWriter& out_;
    std::map<const TableType*, std::size_t, ByDescription> types_;
    FlatFieldsCache flat_fields_;
    std::vector<ByteView> parts_;
};

} // namespace

void write_packed_delta(const DeltaData& delta, bool whole_components, ByteWriter& out) {
    DeltaWriter{delta, whole_components, out}.write();
}

} // namespace keepsake::detail
