#include "snapshot/whole_row.hpp"

#include "snapshot/row_check.hpp"

#include <algorithm>

namespace keepsake::detail {

bool write_whole_row(const Layout& layout, ByteReader& in, ByteWriter& out) {
    const bool has_marks = (layout.content & has_structs) != 0 && !layout.is_tag();
    const auto copy_number = [&] {
        const std::uint64_t number = in.varint();
        out.put_varint(number);
        return static_cast<std::size_t>(number);
    };
    switch (has_marks ? layout.kind : Kind::none) {
    case Kind::structure:
    case Kind::tuple:
        return std::ranges::all_of(layout.fields, [&](const Field& field) {
            return (layout.kind == Kind::tuple || in.get<std::uint8_t>() != 0) &&
                   write_whole_row(*field.layout, in, out);
        });
    case Kind::variant:
        return write_whole_row(*layout.fields[copy_number()].layout, in, out);
    case Kind::optional:
    case Kind::array:
    case Kind::list:
    case Kind::set:
    case Kind::map:
        for (std::size_t left = layout.kind == Kind::array ? layout.length : copy_number(); left != 0; --left) {
            if (!write_whole_row(layout.element(), in, out) ||
                (layout.kind == Kind::map && !write_whole_row(layout.mapped(), in, out))) {
                return false;
            }
        }
        return true;
    default:
        const std::byte* start = in.position();
        skip_part(layout, in);
        out.put_bytes(in.since(start));
        return true;
    }
}

} // namespace keepsake::detail
