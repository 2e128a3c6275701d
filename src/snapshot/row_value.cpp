#include "snapshot/row_value.hpp"

#include "base/value_tools.hpp"
#include "layout/archive_codec.hpp"
#include "layout/flags.hpp"
#include "layout/forms.hpp"
#include "layout/value_codec.hpp"
#include "snapshot/duration_value.hpp"

#include <keepsake/guid.hpp>

namespace keepsake::detail {
namespace {

Value::Array read_elements(const Layout& element, std::size_t count, ByteReader& in) {
    Value::Array elements(count);
    for (Value& value : elements) {
        value = read_as_value(element, in);
    }
    return elements;
}

Value read_enum(const Layout& layout, ByteReader& in) {
    ByteReader again = in;
    const std::uint64_t bits = read_enum_bits(layout, in);
    if (const Enumerator* named = layout.find_enumerator(bits)) {
        return named->name;
    }
    std::string flags = layout.is_flags ? flags_text(layout, bits) : "";
    return !flags.empty() ? Value{std::move(flags)} : read_number(layout.number, again);
}

Value read_struct(const Layout& layout, ByteReader& in) {
    Value::Object object;
    for (const Field& field : layout.fields) {
        object[field.key] = read_as_value(*field.layout, in);
    }
    if (layout.is_tag()) {
        in.bytes(1);
    }
    return object;
}

Value read_map(const Layout& layout, ByteReader& in) {
    Value::Map map;
    map.entries.resize(in.count());
    for (auto& [key, value] : map.entries) {
        key = read_as_value(layout.element(), in);
        value = read_as_value(layout.mapped(), in);
    }
    return map;
}

Value read_optional(const Layout& layout, ByteReader& in) {
    if (in.get<std::uint8_t>() == 0) {
        return {};
    }
    Value content = read_as_value(layout.element(), in);
    if (!layout.element().is_nullable() || !is_wrapped_null(content)) {
        return content;
    }
    Value wrapped;
    wrapped.push_back(std::move(content));
    return wrapped;
}

Value read_shared(const Layout& content, ByteReader& in) {
    const auto key = in.get<std::uint64_t>();
    Value pointee = Value::Object{{std::string{shared_key}, key}};
    Value more;
    for (std::size_t i = 0, count = in.count(); i < count; ++i) {
        const auto own_key = in.get<std::uint64_t>();
        Value object = Value::Object{{std::string{shared_key}, own_key}};
        if (Value value = read_as_value(content, in); has_members(content) && value.kind() == Value::Kind::object) {
            for (auto& [name, member] : *value.get_if<Value::Object>()) {
                object[name] = std::move(member);
            }
        } else {
            object[shared_content_key] = std::move(value);
        }
        i == 0 && own_key == key ? void(pointee = std::move(object)) : void(more.push_back(std::move(object)));
    }
    if (!more.is_null()) {
        pointee[more_shared_key] = std::move(more);
    }
    return pointee;
}

Value read_variant(const Layout& layout, ByteReader& in) {
    const Field& alternative = layout.fields[static_cast<std::size_t>(in.varint())];
    const Form form = form_of(layout);
    if (form == Form::shared) {
        return read_shared(inner_layout(layout), in);
    }
    if (form == Form::open_enum || (form == Form::open_base && &alternative == &layout.fields.back())) {
        return read_as_value(*alternative.layout, in);
    }
    Value variant;
    variant["type"] = alternative.key;
    variant["value"] = read_as_value(*alternative.layout, in);
    return variant;
}

} // namespace

bool is_wrapped_null(const Value& value) noexcept {
    const auto* array = value.get_if<Value::Array>();
    return array != nullptr ? array->size() == 1 && is_wrapped_null(array->front()) : value.is_null();
}

Value read_as_value(const Layout& layout, ByteReader& in) {
    switch (layout.kind) {
    case Kind::boolean:
        return in.get<std::uint8_t>() != 0;
    case Kind::string:
        return in.string().text();
    case Kind::bytes:
        return to_bytes(in.string());
    case Kind::guid:
        return in.get<Guid>().to_string();
    case Kind::entity:
        return in.get<Id>();
    case Kind::value:
        return decode_value(in);
    case Kind::archive:
        return archive_value(read_archive(layout, in));
    case Kind::none:
        in.bytes(1);
        return {};
    case Kind::duration:
    case Kind::date:
        return read_duration(layout, in);
    case Kind::enumeration:
        return read_enum(layout, in);
    case Kind::structure:
        return read_struct(layout, in);
    case Kind::array:
        return read_elements(layout.element(), layout.length, in);
    case Kind::list:
        return read_elements(layout.element(), in.count(), in);
    case Kind::set: {
        Value::Set set;
        set.elements = read_elements(layout.element(), in.count(), in);
        return set;
    }
    case Kind::tuple: {
        Value members;
        for (const Field& member : layout.fields) {
            members.push_back(read_as_value(*member.layout, in));
        }
        return members;
    }
    case Kind::map:
        return read_map(layout, in);
    case Kind::optional:
        return read_optional(layout, in);
    case Kind::variant:
        return read_variant(layout, in);
    default:
        return read_number(layout.kind, in);
    }
}

Value row_value(const Table& table, std::size_t row) {
    ByteReader in{table.row(row)};
    Value value = read_as_value(*table.type->layout, in);
    if (const ByteView unknown = table.unknown_fields_of(row); !unknown.empty()) {
        merge_missing(value, decode_value(unknown));
    }
    return value;
}

} // namespace keepsake::detail
