#pragma once

#include "base/processor.hpp"
#include "format/document/stencil.hpp"
#include "format/document/write_value.hpp"
#include "snapshot/row_value.hpp"

#include <optional>

namespace keepsake::detail {

/// Writes the common kinds straight from a row. The rest go through a Value, which gives the same output.
template <class Writer>
class RowPrinter {
public:
    RowPrinter(Writer& out, GuidOf guid_of) : out_{out}, guid_of_{guid_of} {}

    /// `stencil` is the table's, and is made here if that pays.
    KEEPSAKE_NOINLINE void write(const Table& table, std::size_t row, std::optional<Stencil>& stencil) {
        if (!table.unknown_fields.empty() && !table.unknown_fields_of(row).empty()) {
            write_value(out_, row_value(table, row), guid_of_);
            return;
        }
        in_ = ByteReader{table.row(row)};
        constexpr std::size_t few_rows = 4;
        if (!stencil && !out_.indents() && table.size() > few_rows) {
            stencil.emplace(*table.type->layout, out_);
        }
        stencil ? fill(*stencil) : write(*table.type->layout);
    }

private:
    KEEPSAKE_FLATTEN void fill(const Stencil& stencil) {
        for (const Stencil::Piece& piece : stencil.pieces()) {
            stencil.put(piece, out_.raw(piece.value != nullptr));
            if (piece.value == nullptr) {
                break;
            }
            if (piece.value->kind == Kind::float32) {
                out_.number(in_.get<float>());
            } else if (piece.value->kind == Kind::int32) {
                out_.number(in_.get<std::int32_t>());
            } else {
                write_rarer(*piece.value);
            }
        }
    }

    KEEPSAKE_NOINLINE void write_rarer(const Layout& layout) { write(layout); }

    void write(const Layout& layout) {
        switch (layout.kind) {
        case Kind::float32:
            return out_.number(in_.get<float>());
        case Kind::structure:
            return write_struct(layout);
        default:
            return write_other(layout);
        }
    }

    KEEPSAKE_NOINLINE void write_other(const Layout& layout) {
        switch (layout.kind) {
        case Kind::boolean:
            return out_.boolean(in_.get<std::uint8_t>() != 0);
        case Kind::string:
            return out_.string(in_.string().text());
        case Kind::entity:
            return write_reference(out_, in_.get<Id>(), guid_of_);
        case Kind::array:
            return write_elements(layout.element(), layout.length);
        case Kind::list:
            return write_elements(layout.element(), in_.count());
        case Kind::set:
            return write_marked(out_, "Set", [&] { write_elements(layout.element(), in_.count()); });
        case Kind::map:
            return write_marked(out_, "Map", [&] { write_entries(layout); });
        case Kind::optional:
            if (!layout.element().is_nullable()) {
                return in_.get<std::uint8_t>() != 0 ? write(layout.element()) : out_.null();
            }
            break;
        default:
            if (is_number(layout.kind)) {
                return with_number_type(layout.kind, [&]<class T>(T) { out_.number(in_.get<T>()); });
            }
        }
        write_value(out_, read_as_value(layout, in_), guid_of_);
    }

    KEEPSAKE_FLATTEN void write_struct(const Layout& layout) {
        out_.begin_object(layout.fields.size());
        for (const Field& field : layout.fields) {
            field.has_plain_key ? out_.plain_key(field.key) : out_.key(field.key);
            write(*field.layout);
        }
        out_.end_object();
        if (layout.fields.empty()) {
            in_.bytes(1);
        }
    }

    void write_elements(const Layout& element, std::size_t count) {
        out_.begin_array(count);
        for (; count != 0; --count) {
            write(element);
        }
        out_.end_array();
    }

    void write_entries(const Layout& map) {
        std::size_t count = in_.count();
        out_.begin_array(count);
        for (; count != 0; --count) {
            out_.begin_array(2);
            write(map.element());
            write(map.mapped());
            out_.end_array();
        }
        out_.end_array();
    }

    Writer& out_;
    GuidOf guid_of_;
    ByteReader in_{{}};
};

} // namespace keepsake::detail
