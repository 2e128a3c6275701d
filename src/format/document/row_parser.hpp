#pragma once

#include "format/document/value_reader.hpp"
#include "snapshot/value_to_row.hpp"

namespace keepsake::detail {

/// Reads a component straight into a row, as long as it looks as we would have written it: every field, in order,
/// and nothing amiss. It says nothing of what is wrong: the caller goes back and reads the component as a Value.
template <class Reader>
class RowParser {
public:
    RowParser(Reader& in, PendingReferences& pending, const Limits& limits)
        : in_{in}, pending_{pending}, limits_{limits} {}

    [[nodiscard]] bool parse_row(const Layout& layout, ByteWriter& out) {
        out_ = &out;
        return limits_.max_nesting != 0 && parse_fields(layout, limits_.max_nesting - 1);
    }

private:
    template <class T>
    bool copy() {
        T value{};
        const bool ok = in_.read(value);
        out_->put(value);
        return ok;
    }

    bool enter(Token token, Cursor& cursor) {
        if (in_.peek() != token) {
            return false;
        }
        cursor = in_.enter();
        return true;
    }

    bool member(Cursor& cursor, std::string_view key, bool is_plain = true) {
        std::string_view found;
        return in_.next(cursor) && ((is_plain && in_.take_key(key)) || (in_.key(found) && found == key));
    }

    bool parse(const Layout& layout, std::size_t levels) {
        return layout.kind == Kind::float32 ? copy<float>() : parse_other(layout, levels);
    }

    bool parse_other(const Layout& layout, std::size_t levels) {
        std::string_view text;
        switch (layout.kind) {
        case Kind::boolean:
            return copy<bool>();
        case Kind::string:
            if (!in_.read(text)) {
                return false;
            }
            out_->put_string(text);
            return true;
        case Kind::entity:
            return parse_reference(layout, levels);
        case Kind::structure:
            if (layout.fields.empty()) {
                out_->put(std::byte{0});
            }
            return levels != 0 && parse_fields(layout, levels - 1);
        case Kind::array:
        case Kind::list:
            return levels != 0 && parse_elements(layout, levels - 1);
        default:
            return is_number(layout.kind) ? with_number_type(layout.kind, [&]<class T>(T) { return copy<T>(); })
                                          : parse_through_value(layout, levels);
        }
    }

    bool parse_fields(const Layout& layout, std::size_t levels) {
        Cursor cursor;
        if (!enter(Token::object, cursor)) {
            return false;
        }
        for (const Field& field : layout.fields) {
            if (!member(cursor, field.key, field.has_plain_key) || !parse(*field.layout, levels)) {
                return false;
            }
        }
        return !in_.next(cursor);
    }

    bool parse_elements(const Layout& layout, std::size_t levels) {
        Cursor cursor;
        if (!enter(Token::array, cursor)) {
            return false;
        }
        const std::size_t count_at = out_->size();
        if (layout.kind == Kind::list) {
            out_->put_varint(0);
        }
        std::size_t count = 0;
        for (; in_.next(cursor); ++count) {
            if (!parse(layout.element(), levels)) {
                return false;
            }
        }
        if (layout.kind == Kind::array) {
            return count == layout.length;
        }
        out_->replace_varint(count_at, count);
        return true;
    }

    bool parse_reference(const Layout& layout, std::size_t levels) {
        const std::size_t start = in_.offset();
        Cursor outer;
        Cursor inner;
        std::uint64_t id = 0;
        if (enter(Token::object, outer) && member(outer, "__entityRef") && enter(Token::object, inner) &&
            member(inner, "id") && in_.read(id) && !in_.next(inner) && !in_.next(outer)) {
            out_->put(defer(pending_, {Id{id}}));
            return true;
        }
        in_.seek(start);
        return parse_through_value(layout, levels);
    }

    bool parse_through_value(const Layout& layout, std::size_t levels) {
        Limits limits = limits_;
        limits.max_nesting = levels;
        Problems problems{{.strict = true, .limits = limits}};
        const Value value = ValueReader{in_, pending_, problems}.read({});
        bool fits = !problems.failed() && !in_.error();
        if (fits) {
            const auto report = [&](const Fault&, ValueToRow::Severity, std::string_view) { fits = false; };
            ValueToRow{*out_, {.from_document = true}, report}.write(layout, value);
        }
        return fits;
    }

    Reader& in_;
    PendingReferences& pending_;
    const Limits& limits_;
    ByteWriter* out_ = nullptr;
};

} // namespace keepsake::detail
