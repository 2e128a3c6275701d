#include "layout/value_codec.hpp"

#include "base/date_tools.hpp"
#include "base/text.hpp"
#include "base/value_tools.hpp"
#include "layout/value_mark.hpp"

namespace keepsake::detail {
namespace {

Value::Array decode_elements(ByteReader& in) {
    Value::Array elements(in.count());
    for (Value& element : elements) {
        element = decode_value(in);
    }
    return elements;
}

Value decode_object(ByteReader& in) {
    Value::Object object;
    for (std::size_t left = in.count(); left != 0; --left) {
        Value& member = object[in.string().text()];
        member = decode_value(in);
    }
    return object;
}

Value decode_map(ByteReader& in) {
    Value::Map map;
    map.entries.resize(in.count());
    for (auto& [key, value] : map.entries) {
        key = decode_value(in);
        value = decode_value(in);
    }
    return map;
}

void skip(ByteReader& in, std::size_t levels, SkippedValue& seen) {
    const auto mark = in.get<Mark>();
    ++seen.count;
    switch (mark) {
    case Mark::null:
    case Mark::no:
    case Mark::yes:
        return;
    case Mark::integer:
        in.varint();
        return;
    case Mark::float32:
        in.bytes(4);
        return;
    case Mark::reference:
        seen.has_references = true;
        [[fallthrough]];
    case Mark::large_integer:
    case Mark::float64:
        in.bytes(8);
        return;
    case Mark::extension:
        if (in.get<std::int8_t>() == timestamp_extension) {
            break;
        }
        [[fallthrough]];
    case Mark::string:
    case Mark::bytes:
        in.string();
        return;
    case Mark::date:
        static_cast<void>(read_date(in));
        return;
    case Mark::array:
    case Mark::object:
    case Mark::map:
    case Mark::set:
        if (levels == 0) {
            seen.too_deep = true;
            break;
        }
        for (std::size_t left = in.count(); left != 0 && in.ok(); --left) {
            if (mark == Mark::object) {
                in.string();
            } else if (mark == Mark::map) {
                skip(in, levels - 1, seen);
            }
            skip(in, levels - 1, seen);
        }
        return;
    }
    in.fail();
}

} // namespace

Date read_date(ByteReader& in) {
    const Date date{in.get<std::int64_t>(), in.get<std::uint32_t>()};
    if (date.nanoseconds >= nanoseconds_per_second) {
        in.fail();
    }
    return date;
}

void write_date(const Date& date, ByteWriter& out) {
    out.put(date.seconds);
    out.put(date.nanoseconds);
}

void encode_value(const Value& value, ByteWriter& out) {
    const auto fixed = [&](Mark mark, auto content) {
        out.put(mark);
        out.put(content);
    };
    const auto counted = [&](Mark mark, std::uint64_t count) {
        out.put(mark);
        out.put_varint(count);
    };
    const auto blob = [&](Mark mark, ByteView bytes) {
        out.put(mark);
        out.put_string(bytes);
    };
    const auto elements = [&](Mark mark, const Value::Array& array) {
        counted(mark, array.size());
        for (const Value& element : array) {
            encode_value(element, out);
        }
    };
    value.visit(Overloaded{
        [&](std::nullptr_t) { out.put(Mark::null); },
        [&](bool flag) { out.put(flag ? Mark::yes : Mark::no); },
        [&](std::int64_t number) {
            counted(Mark::integer, static_cast<std::uint64_t>(number) << 1 ^ static_cast<std::uint64_t>(number >> 63));
        },
        [&](std::uint64_t number) { fixed(Mark::large_integer, number); },
        [&](float number) { fixed(Mark::float32, number); },
        [&](double number) { fixed(Mark::float64, number); },
        [&](const std::string& text) { blob(Mark::string, text); },
        [&](const Bytes& bytes) { blob(Mark::bytes, bytes); },
        [&](const Date& date) {
            out.put(Mark::date);
            write_date(date, out);
        },
        [&](Id id) { fixed(Mark::reference, id); },
        [&](const Value::Array& array) { elements(Mark::array, array); },
        [&](const Value::Set& set) { elements(Mark::set, set.elements); },
        [&](const Value::Object& object) {
            counted(Mark::object, object.size());
            for (const auto& [key, member] : object) {
                out.put_string(key);
                encode_value(member, out);
            }
        },
        [&](const Value::Map& map) {
            counted(Mark::map, map.entries.size());
            for (const auto& [key, mapped] : map.entries) {
                encode_value(key, out);
                encode_value(mapped, out);
            }
        },
        [&](const Value::Extension& extension) {
            fixed(Mark::extension, extension.type);
            out.put_string(extension.data);
        },
    });
}

Bytes encode_value(const Value& value) {
    Bytes bytes;
    {
        ByteWriter out{bytes};
        encode_value(value, out);
    }
    return bytes;
}

Value decode_value(ByteReader& in) {
    switch (in.get<Mark>()) {
    case Mark::null:
        break;
    case Mark::no:
        return false;
    case Mark::yes:
        return true;
    case Mark::integer: {
        const std::uint64_t zigzag = in.varint();
        return static_cast<std::int64_t>(zigzag >> 1 ^ (0 - (zigzag & 1)));
    }
    case Mark::large_integer:
        return in.get<std::uint64_t>();
    case Mark::float32:
        return in.get<float>();
    case Mark::float64:
        return in.get<double>();
    case Mark::string:
        return in.string().text();
    case Mark::bytes:
        return to_bytes(in.string());
    case Mark::date:
        return read_date(in);
    case Mark::reference:
        return in.get<Id>();
    case Mark::array:
        return decode_elements(in);
    case Mark::object:
        return decode_object(in);
    case Mark::map:
        return decode_map(in);
    case Mark::set: {
        Value::Set set;
        set.elements = decode_elements(in);
        return set;
    }
    case Mark::extension:
        return Value::Extension{in.get<std::int8_t>(), to_bytes(in.string())};
    }
    return {};
}

Value decode_value(ByteView bytes) {
    ByteReader in{bytes};
    return decode_value(in);
}

SkippedValue skip_value(ByteReader& in, std::size_t levels) {
    SkippedValue seen;
    skip(in, levels, seen);
    return seen;
}

std::optional<Fault> find_unloadable(const Value& value, std::size_t levels, const Limits& limits) {
    if (const auto* date = value.get_if<Date>(); date != nullptr && date->nanoseconds >= nanoseconds_per_second) {
        return Fault{{ErrorCode::out_of_range, concat("a date has ", date->nanoseconds, " nanoseconds")}};
    }
    if (const auto* extension = value.get_if<Value::Extension>();
        extension != nullptr && extension->type == timestamp_extension) {
        return Fault{{ErrorCode::out_of_range, "the extension type -1 is MessagePack's timestamp; use a Date"}};
    }
    if (value.kind() < Value::Kind::array || value.kind() == Value::Kind::extension) {
        return std::nullopt;
    }
    if (levels == 0) {
        return Fault{nested_too_deep(limits)};
    }
    if (const Value* key = repeated_key(value)) {
        return Fault{{ErrorCode::duplicate, concat("duplicate key ", describe(*key))}};
    }
    std::optional<Fault> fault;
    for_each_child(value, [&](const Value& child, const PathStepView& step) {
        if (fault) {
            return;
        }
        fault = find_unloadable(child, levels - 1, limits);
        if (fault) {
            fault->path.insert(fault->path.begin(), own(step));
        }
    });
    return fault;
}

std::optional<Fault> find_unloadable_object(const Value& value, const Limits& limits) {
    if (!value.is_null() && value.kind() != Value::Kind::object) {
        return Fault{mismatch("an object", value)};
    }
    return find_unloadable(value, scene_value_levels(limits), limits);
}

} // namespace keepsake::detail
