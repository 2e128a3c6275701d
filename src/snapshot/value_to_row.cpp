#include "snapshot/value_to_row.hpp"

#include "base/date_tools.hpp"
#include "base/number.hpp"
#include "base/text.hpp"
#include "base/value_tools.hpp"
#include "layout/archive_codec.hpp"
#include "layout/flags.hpp"
#include "layout/forms.hpp"
#include "layout/value_codec.hpp"
#include "snapshot/duration_value.hpp"
#include "snapshot/ranges.hpp"
#include "snapshot/row_value.hpp"

#include <keepsake/guid.hpp>

#include <algorithm>

namespace keepsake::detail {
namespace {

const Value::Array* elements_of(const Value& value) {
    const auto* set = value.get_if<Value::Set>();
    return set != nullptr ? &set->elements : value.get_if<Value::Array>();
}

/// `one of "calm", "angry"`, or the near miss if there is one.
template <class Range, class NameOf>
Error not_among(const Value& found, const Range& choices, NameOf name_of) {
    constexpr std::size_t most = 8;
    std::string listed;
    for (std::size_t i = 0; i < std::min(choices.size(), most); ++i) {
        listed += concat(i == 0 ? "one of " : ", ", quote(name_of(choices[i])));
    }
    Error error = mismatch(concat(listed.empty() ? "a number" : listed, choices.size() > most ? ", ..." : ""), found);
    error.message += suggestion(found.as<std::string>().value_or(""), choices, name_of);
    return error;
}

/// Where whole numbers were read as integers, a whole double can only have been rounded to one. Negative zero aside.
bool is_rounded_fraction(const Value& number) {
    return number.visit(Overloaded{
        [](double real) { return whole(real).has_value() && !(real == 0 && std::signbit(real)); },
        [](const auto&) { return false; },
    });
}

std::string_view key_of(const Field& field) {
    return field.key;
}

} // namespace

Value ValueToRow::write_row(const Layout& layout, const Value& value) {
    if (layout.kind == Kind::value) {
        encode_value(value, out_);
        return {};
    }
    return value.is_null() ? write_struct(layout, Value::Object{}, true) : write_struct(layout, value, true);
}

void ValueToRow::write(const Layout& layout, const Value& value, const Range* range) {
    switch (layout.kind) {
    case Kind::structure:
        write_struct(layout, value, false);
        return;
    case Kind::array:
    case Kind::tuple:
    case Kind::list:
    case Kind::set:
        write_sequence(layout, value, range);
        return;
    case Kind::map:
        write_map(layout, value);
        return;
    case Kind::optional:
        out_.put(!value.is_null());
        if (!value.is_null()) {
            write(layout.element(), layout.element().is_nullable() && is_wrapped_null(value) ? value[0] : value, range);
        }
        return;
    case Kind::variant:
        if (const Form form = form_of(layout); form == Form::shared) {
            write_shared(inner_layout(layout), value);
        } else if (form == Form::open_enum) {
            write_open_enum(inner_layout(layout), value);
        } else {
            write_variant(layout, value);
        }
        return;
    default:
        is_number(layout.kind) ? write_in_range(layout.kind, value, options_.partial ? range : nullptr)
                               : write_leaf(layout, value);
    }
}

void ValueToRow::write_leaf(const Layout& layout, const Value& value) {
    const auto put = [&](const auto& result) {
        if (check(result)) {
            out_.put(*result);
        }
    };
    switch (layout.kind) {
    case Kind::boolean:
        put(value.as<bool>());
        return;
    case Kind::entity:
        put(value.as<Id>());
        return;
    case Kind::guid:
        put(value.kind() == Value::Kind::string ? Guid::parse(*value.get_if<std::string>())
                                                : mismatch("a guid", value));
        return;
    case Kind::none:
        put(value.is_null() ? Result<std::byte>{std::byte{0}} : mismatch("null", value));
        return;
    case Kind::string:
        if (const Result<std::string> text = value.as<std::string>(); check(text)) {
            out_.put_string(*text);
        }
        return;
    case Kind::bytes:
        write_bytes(value);
        return;
    case Kind::value:
        encode_value(value, out_);
        return;
    case Kind::archive:
        if (const Result<StoredArchive> archive = archive_of(value); check(archive)) {
            write_archive(layout, *archive, out_);
        }
        return;
    case Kind::duration:
    case Kind::date:
        write_time(layout, value);
        return;
    default:
        write_enum(layout, value);
    }
}

void ValueToRow::write_in_range(Kind kind, const Value& value, const Range* range) {
    if (value.is_null() && !is_integer(kind) && options_.is_saved_null && options_.is_saved_null(trail_.path())) {
        warn(
            {ErrorCode::ambiguous, "null was read as Infinity, though JavaScript also writes it for -Infinity and NaN"},
            {});
        write_in_range(kind, std::numeric_limits<double>::infinity(), range);
        return;
    }
    if (is_integer(kind) && options_.from_document && is_rounded_fraction(value)) {
        fail({ErrorCode::type_mismatch, concat("expected an integer, found a fraction close to ", describe(value))});
        return;
    }
    const std::size_t start = out_.size();
    const Result<void> written = write_number(kind, value, out_);
    // A clamp also takes a number that is too large for the field's type.
    const bool is_outside =
        range != nullptr && (written ? !is_inside(*range, kind, out_.since(start))
                                     : range->clamp && written.error().code == ErrorCode::out_of_range);
    if (!is_outside) {
        check(written);
    } else if (range->clamp) {
        out_.truncate(start);
        check(write_number(kind, nearest_bound(*range, value), out_));
        report_({range_problem(*range, value), trail_.path()}, Severity::warning, {});
    } else {
        fail(range_problem(*range, value));
    }
}

Value ValueToRow::write_struct(const Layout& layout, const Value& value, bool carries) {
    const auto* object = value.get_if<Value::Object>();
    if (object == nullptr) {
        fail(mismatch("an object", value));
        return {};
    }
    if (layout.is_tag()) {
        out_.put(std::byte{0});
    }

    Value unknown;
    std::size_t matched = 0;
    for (const Field& field : layout.fields) {
        const Trail::Step step{trail_, field.key};
        const Value* member = object->find(field.key);
        if (options_.partial) {
            out_.put(member != nullptr);
        } else if (member == nullptr) {
            fail({ErrorCode::malformed, "the field is missing"});
        }
        if (member == nullptr) {
            continue;
        }
        ++matched;
        if (!carries || field.layout->kind != Kind::structure) {
            write(*field.layout, *member, field.range ? &*field.range : nullptr);
        } else if (Value nested = write_struct(*field.layout, *member, true); !nested.is_null()) {
            unknown[field.key] = std::move(nested);
        }
    }
    if (matched == object->size()) {
        return unknown;
    }
    for (const auto& [key, member] : *object) {
        if (layout.find_field(key) == nullptr && !contains(layout.dropped_keys, key)) {
            note_unknown(layout, key, carries);
            if (carries) {
                unknown[key] = member;
            }
        }
    }
    return unknown;
}

void ValueToRow::note_unknown(const Layout& layout, const std::string& key, bool carried) {
    const Trail::Step step{trail_, key};
    const std::string_view fate = carried ? "kept for the next save" : "dropped, because it is inside a container";
    warn({ErrorCode::unknown_field,
          concat("unknown field ", quote(key), " is ", fate, suggestion(key, layout.fields, key_of))},
         concat(layout.name, ".", key, fate));
}

void ValueToRow::write_enum(const Layout& layout, const Value& value) {
    if (value.kind() == Value::Kind::number) {
        check(write_number(layout.number, value, out_));
        return;
    }
    if (layout.is_flags) {
        return write_flags(layout, value);
    }
    const auto* name = value.get_if<std::string>();
    const auto named =
        name != nullptr ? std::ranges::find(layout.enumerators, *name, &Enumerator::name) : layout.enumerators.end();
    if (named == layout.enumerators.end()) {
        fail(not_among(value, layout.enumerators,
                       [](const Enumerator& choice) { return std::string_view{choice.name}; }));
    } else {
        out_.put_bytes({&named->bits, layout.fixed_size});
    }
}

void ValueToRow::write_flags(const Layout& layout, const Value& value) {
    // People also type them as a list.
    const Value::Array one{value};
    std::uint64_t bits = 0;
    for (const Value& item : elements_of(value) != nullptr ? *elements_of(value) : one) {
        const auto* text = item.get_if<std::string>();
        if (text == nullptr) {
            return fail(mismatch(R"(flags, such as "one|other")", item));
        }
        for (const std::string_view part : split_flags(*text)) {
            const auto named = std::ranges::find(layout.enumerators, part, &Enumerator::name);
            const std::optional<std::uint64_t> own =
                named != layout.enumerators.end() ? named->bits & flag_bits(layout) : unnamed_flags(part);
            if (!own) {
                return fail(not_among(part, layout.enumerators,
                                      [](const Enumerator& choice) { return std::string_view{choice.name}; }));
            }
            if ((*own & ~flag_bits(layout)) != 0) {
                return fail({ErrorCode::out_of_range, concat(*own, " has more bits than ", layout.name)});
            }
            bits |= *own;
        }
    }
    out_.put_bytes({&bits, layout.fixed_size});
}

void ValueToRow::write_time(const Layout& layout, const Value& value) {
    if (const auto* text = value.get_if<std::string>(); text != nullptr && layout.kind == Kind::date) {
        if (const Result<ParsedDate> parsed = parse_date(*text)) {
            if (parsed->zone_assumed) {
                warn(assumed_zone_warning(*text), "zone");
            }
            check(write_duration(layout, parsed->date, out_));
            return;
        }
    }
    check(write_duration(layout, value, out_));
}

void ValueToRow::write_bytes(const Value& value) {
    if (const auto* bytes = value.get_if<Bytes>()) {
        out_.put_string(*bytes);
    } else if (const auto* numbers = value.get_if<Value::Array>()) {
        out_.put_varint(numbers->size());
        for (std::size_t i = 0; i < numbers->size(); ++i) {
            const Trail::Step step{trail_, i};
            check(write_number(Kind::uint8, (*numbers)[i], out_));
        }
    } else {
        fail(mismatch("bytes", value));
    }
}

void ValueToRow::write_sequence(const Layout& layout, const Value& value, const Range* range) {
    const bool is_tuple = layout.kind == Kind::tuple;
    const auto* bytes = !is_tuple && layout.element().kind == Kind::uint8 ? value.get_if<Bytes>() : nullptr;
    const Value::Array* elements = elements_of(value);
    const std::size_t count = bytes != nullptr ? bytes->size() : value.size();
    const std::size_t required = is_tuple ? layout.fields.size() : layout.length;
    if ((elements == nullptr && bytes == nullptr) || (required != 0 && count != required)) {
        fail(mismatch(required != 0 ? concat("an array of ", required) : "an array", value));
        return;
    }
    if (required == 0) {
        out_.put_varint(count);
    }
    if (bytes != nullptr && range == nullptr) {
        out_.put_bytes(*bytes);
        return;
    }
    for (std::size_t i = 0; i < count; ++i) {
        const Trail::Step step{trail_, i};
        if (bytes != nullptr) {
            write(layout.element(), std::to_integer<int>((*bytes)[i]), range);
        } else {
            write(*layout.fields[is_tuple ? i : 0].layout, (*elements)[i], range);
        }
    }
}

void ValueToRow::write_map(const Layout& layout, const Value& value) {
    const auto entry = [&](PathStepView where, const Value& key, const Value& mapped) {
        const Trail::Step step{trail_, where};
        write(layout.element(), key);
        write(layout.mapped(), mapped);
    };
    out_.put_varint(value.size());
    std::size_t index = 0;
    if (const auto* map = value.get_if<Value::Map>()) {
        for (const auto& [key, mapped] : map->entries) {
            entry(index++, key, mapped);
        }
    } else if (const auto* object = value.get_if<Value::Object>()) {
        for (const auto& [key, mapped] : *object) {
            entry(key, key, mapped);
        }
    } else if (const auto* pairs = value.get_if<Value::Array>()) {
        for (const Value& pair : *pairs) {
            if (pair.kind() == Value::Kind::array && pair.size() == 2) {
                entry(index++, pair[0], pair[1]);
            } else {
                const Trail::Step step{trail_, index++};
                fail(mismatch("[key, value]", pair));
            }
        }
    } else {
        fail(mismatch("a map", value));
    }
}

void ValueToRow::note_carried(std::string_view what, const std::string& name, std::string_view hint) {
    const std::string message = concat("unknown ", what, " ", quote(name), " is kept for the next save", hint);
    warn({ErrorCode::unknown_type, message}, message);
}

void ValueToRow::write_open_enum(const Layout& closed, const Value& value) {
    const auto* name = value.get_if<std::string>();
    const bool is_unknown =
        name != nullptr && is_name(*name) && std::ranges::count(closed.enumerators, *name, &Enumerator::name) == 0;
    out_.put_varint(is_unknown ? 1 : 0);
    if (!is_unknown) {
        return write_enum(closed, value);
    }
    note_carried(
        concat(closed.name, " value"), *name,
        suggestion(*name, closed.enumerators, [](const Enumerator& known) { return std::string_view{known.name}; }));
    out_.put_string(*name);
}

void ValueToRow::write_shared(const Layout& content, const Value& value) {
    // What was saved before the field was shared has no key, and becomes an object of its own.
    const auto put_key = [&](const Value& object) {
        const Trail::Step step{trail_, shared_key};
        const Value* key = object.find(shared_key);
        check(write_number(Kind::uint64, key != nullptr ? *key : Value{0}, out_));
    };
    const auto put_object = [&](const Value& object) {
        put_key(object);
        if (!object.contains(shared_key) || object.contains(shared_content_key)) {
            return write(content, object.contains(shared_key) ? object[shared_content_key] : object);
        }
        Value::Object members;
        for (const auto& [name, member] : *object.get_if<Value::Object>()) {
            if (name != shared_key && name != more_shared_key) {
                members[name] = member;
            }
        }
        write(content, std::move(members));
    };
    const Value* more = value.contains(shared_key) ? value.find(more_shared_key) : nullptr;
    if (more != nullptr && more->kind() != Value::Kind::array) {
        const Trail::Step step{trail_, more_shared_key};
        return fail(mismatch("an array", *more));
    }
    const std::size_t others = more != nullptr ? more->size() : 0;
    const bool has_content = !only_names_shared(value);
    out_.put_varint(0);
    put_key(value);
    out_.put_varint(others + (has_content ? 1 : 0));
    if (has_content) {
        put_object(value);
    }
    for (std::size_t i = 0; i < others; ++i) {
        const Trail::Step list{trail_, more_shared_key};
        const Trail::Step step{trail_, i};
        put_object((*more)[i]);
    }
}

void ValueToRow::write_variant(const Layout& layout, const Value& value) {
    const Value* type = value.find("type");
    if (type == nullptr) {
        fail(mismatch(R"({"type": ..., "value": ...})", value));
        return;
    }
    const auto* name = type->get_if<std::string>();
    const Field* alternative = name != nullptr ? layout.find_field(*name) : nullptr;
    if (name != nullptr && form_of(layout) == Form::open_base &&
        (alternative == nullptr || alternative == &layout.fields.back())) {
        note_carried("class", *name, suggestion(*name, layout.fields, key_of));
        out_.put_varint(layout.fields.size() - 1);
        encode_value(value, out_);
        return;
    }
    if (alternative == nullptr) {
        const Trail::Step step{trail_, "type"};
        fail(not_among(*type, layout.fields, key_of));
        return;
    }
    for (const auto& member : *value.get_if<Value::Object>()) {
        if (member.first != "type" && member.first != "value") {
            note_unknown(layout, member.first, false);
        }
    }
    const Trail::Step step{trail_, "value"};
    out_.put_varint(static_cast<std::size_t>(alternative - layout.fields.data()));
    write(*alternative->layout, value["value"]);
}

void report_fault(Fault fault, ValueToRow::Severity severity, const Table& table, std::size_t row, Problems& problems) {
    Place place = table.place(row, std::move(fault.path));
    severity == ValueToRow::Severity::error ? problems.fail(std::move(fault.error), std::move(place))
                                            : problems.warn(std::move(fault.error), std::move(place));
}

std::optional<Bytes> exact_row(const Layout& layout, const Value& value) {
    Bytes row;
    bool faultless = true;
    {
        ByteWriter out{row};
        const auto report = [&](const Fault&, ValueToRow::Severity, std::string_view) { faultless = false; };
        static_cast<void>(ValueToRow{out, {}, report}.write_row(layout, value));
    }
    ByteReader in{row};
    if (!faultless || read_as_value(layout, in) != value) {
        return std::nullopt;
    }
    return layout.is_tag() ? Bytes{} : row;
}

} // namespace keepsake::detail
