#pragma once

#include "base/processor.hpp"
#include "format/document/precedent.hpp"
#include "format/document/value_reader.hpp"
#include "snapshot/value_to_row.hpp"

namespace keepsake::detail {

/// Reads a component straight into a row, as long as it looks as we would have written it: every field, in order,
/// and nothing amiss. It says nothing of what is wrong: the caller goes back and reads the component as a Value.
template <class Reader>
class RowParser {
public:
    RowParser(ByteView input, Reader& in, PendingReferences& pending, const Limits& limits)
        : input_{input}, in_{in}, pending_{pending}, limits_{limits} {}

    /// Follows the precedent, which is for this layout, or else sets a new one.
    [[nodiscard]] bool parse_row(const Layout& layout, RowPrecedent& precedent, ByteWriter& out) {
        out_ = &out;
        const std::size_t start = in_.offset();
        const std::size_t row_start = out.size();
        if (!precedent.steps.empty() && follow(precedent)) [[likely]] {
            return true;
        }
        out.truncate(row_start);
        in_.retry(start);
        return parse_afresh(layout, precedent);
    }

private:
    /// A precedent in the making.
    struct Notes {
        RowPrecedent& precedent;
        /// Where the text and the constants of the next step start.
        std::size_t text_start = 0;
        std::size_t constants_start = 0;
        std::size_t values = 0;
    };

    bool follow(const RowPrecedent& precedent) {
        const std::byte* constants = precedent.constants.data();
        for (const RowPrecedent::Step* step = precedent.steps.data(); in_.take_again(step->text); ++step) {
            if (step->constant_size != 0) {
                out_->put_bytes({constants, step->constant_size});
                constants += step->constant_size;
            }
            if (step->value == nullptr) {
                return !in_.error();
            }
            if (!parse(*step->value, step->levels)) {
                break;
            }
        }
        return false;
    }

    KEEPSAKE_NOINLINE bool parse_afresh(const Layout& layout, RowPrecedent& precedent) {
        precedent.steps.clear();
        precedent.constants.clear();
        Notes notes{precedent, in_.offset()};
        const bool parsed = limits_.max_nesting != 0 && parse_fields(layout, limits_.max_nesting - 1, &notes);
        if (parsed && !in_.error()) {
            end_step(notes, in_.offset(), nullptr, 0);
        } else {
            precedent.steps.clear();
        }
        return parsed;
    }

    void end_step(Notes& notes, std::size_t text_end, const Layout* value, std::size_t levels) {
        const std::size_t constants_end = notes.precedent.constants.size();
        notes.precedent.steps.push_back({{input_.data() + notes.text_start, text_end - notes.text_start},
                                         constants_end - notes.constants_start,
                                         value,
                                         levels});
        notes.text_start = in_.offset();
        notes.constants_start = constants_end;
    }

    bool parse_and_note(const Layout& layout, std::size_t levels, Notes& notes) {
        if (layout.kind == Kind::structure && !layout.fields.empty()) {
            return levels != 0 && parse_fields(layout, levels - 1, &notes);
        }
        in_.peek();
        const std::size_t start = in_.offset();
        const std::size_t row_offset = out_->size();
        if (!parse(layout, levels)) {
            return false;
        }
        const ByteView text{input_.data() + start, in_.offset() - start};
        RowPrecedent& precedent = notes.precedent;
        if (notes.values == precedent.spellings.size()) {
            precedent.spellings.push_back(is_number(layout.kind) || layout.kind == Kind::boolean ? text : ByteView{});
        }
        if (ByteView& spelling = precedent.spellings[notes.values++]; !text.empty() && spelling.text() == text.text()) {
            const std::span<const std::byte> bytes = out_->since(row_offset);
            precedent.constants.insert(precedent.constants.end(), bytes.begin(), bytes.end());
        } else {
            spelling = {};
            end_step(notes, start, &layout, levels);
        }
        return true;
    }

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
        return layout.kind == Kind::float32 ? copy<float>()
               : layout.kind == Kind::int32 ? copy<std::int32_t>()
                                            : parse_other(layout, levels);
    }

    KEEPSAKE_NOINLINE bool parse_other(const Layout& layout, std::size_t levels) {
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

    bool parse_fields(const Layout& layout, std::size_t levels, Notes* notes = nullptr) {
        Cursor cursor;
        if (!enter(Token::object, cursor)) {
            return false;
        }
        for (const Field& field : layout.fields) {
            if (!member(cursor, field.key, field.has_plain_key) ||
                !(notes != nullptr ? parse_and_note(*field.layout, levels, *notes) : parse(*field.layout, levels))) {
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

    ByteView input_;
    Reader& in_;
    PendingReferences& pending_;
    const Limits& limits_;
    ByteWriter* out_ = nullptr;
};

} // namespace keepsake::detail
