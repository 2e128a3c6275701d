#pragma once

#include "format/document/write_value.hpp"
#include "layout/value_codec.hpp"
#include "layout/value_mark.hpp"

namespace keepsake::detail {

/// Else write_value lists the object as pairs.
inline bool is_ordinary_key(std::string_view key) {
    return key != "__type" && key != "__entityRef" && is_utf8(key);
}

/// Whether the keys of an encoded object, whose mark has been read, can be a document's own.
inline bool has_ordinary_keys(ByteReader in) {
    for (std::size_t left = in.count(); left != 0; --left) {
        if (!is_ordinary_key(in.string().text())) {
            return false;
        }
        if (left != 1) {
            skip_value(in, SIZE_MAX);
        }
    }
    return true;
}

/// As write_value, for a sound encoded Value, whose containers it does not build.
template <class Writer>
void write_encoded(Writer& out, ByteReader& in, GuidOf guid_of) {
    const auto write = [&] { write_encoded(out, in, guid_of); };
    const auto write_elements = [&](FunctionRef<void()> write_element) {
        std::size_t left = in.count();
        for (out.begin_array(left); left != 0; --left) {
            write_element();
        }
        out.end_array();
    };
    const auto write_pair = [&] {
        out.begin_array(2);
        write();
        write();
        out.end_array();
    };
    const ByteReader start = in;
    const auto mark = in.get<Mark>();
    if (mark == Mark::string) {
        out.string(in.string().text());
    } else if (mark == Mark::array) {
        write_elements(write);
    } else if (mark == Mark::set) {
        write_marked(out, "Set", [&] { write_elements(write); });
    } else if (mark == Mark::map) {
        write_marked(out, "Map", [&] { write_elements(write_pair); });
    } else if (mark == Mark::object && has_ordinary_keys(in)) {
        std::size_t left = in.count();
        for (out.begin_object(left); left != 0; --left) {
            const std::string_view key = in.string().text();
            is_plain_text(key) ? out.plain_key(key) : out.key(key);
            write();
        }
        out.end_object();
    } else {
        in = start;
        write_value(out, decode_value(in), guid_of);
    }
}

} // namespace keepsake::detail
