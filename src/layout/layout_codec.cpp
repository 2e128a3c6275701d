#include "layout/layout_codec.hpp"

#include "base/date_tools.hpp"
#include "base/text.hpp"
#include "layout/archive_codec.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace keepsake::detail {
namespace {

constexpr std::uint8_t back_reference = 28;
/// The last value of an enum of flags, which readers that know of no flags take for one that is never used.
constexpr std::string_view flags_mark = "ks.Flags";
constexpr std::uint64_t flags_mark_bits = 0x7367616c462e736b;

bool is_named(Kind kind) {
    return kind == Kind::structure || kind == Kind::enumeration;
}

bool has_keys(Kind kind) {
    return kind == Kind::structure || kind == Kind::variant;
}

bool has_count(Kind kind) {
    return has_keys(kind) || kind == Kind::tuple;
}

class LayoutWriter {
public:
    explicit LayoutWriter(Bytes& bytes) : out_{bytes} {}

    void write(const Layout& layout) {
        if (is_named(layout.kind)) {
            if (const auto [entry, is_new] = begun_.emplace(&layout, begun_.size()); !is_new) {
                out_.put(back_reference);
                out_.put_varint(entry->second);
                return;
            }
        }
        out_.put(layout.kind);
        write_details(layout);
        if (has_count(layout.kind)) {
            out_.put_varint(layout.fields.size());
        }
        for (const Field& field : layout.fields) {
            if (has_keys(layout.kind)) {
                out_.put_string(field.key);
            }
            write(*field.layout);
        }
    }

private:
    void write_details(const Layout& layout) {
        if (layout.kind == Kind::duration || layout.kind == Kind::date) {
            out_.put(layout.number);
            out_.put_varint(static_cast<std::uint64_t>(layout.tick_numerator));
            out_.put_varint(static_cast<std::uint64_t>(layout.tick_denominator));
        } else if (layout.kind == Kind::enumeration) {
            out_.put_string(layout.name);
            out_.put(layout.number);
            out_.put_varint(layout.enumerators.size() + (layout.is_flags ? 1 : 0));
            for (const Enumerator& enumerator : layout.enumerators) {
                out_.put_string(enumerator.name);
                out_.put(enumerator.bits);
            }
            if (layout.is_flags) {
                out_.put_string(flags_mark);
                out_.put(flags_mark_bits);
            }
        } else if (layout.kind == Kind::structure) {
            out_.put_string(layout.name);
            out_.put_varint(layout.version);
        } else if (layout.kind == Kind::array) {
            out_.put_varint(layout.length);
        } else if (layout.kind == Kind::archive) {
            write_archive_versions(layout.archive_versions, out_);
        }
    }

    ByteWriter out_;
    std::map<const Layout*, std::size_t> begun_;
};

class LayoutReader {
public:
    LayoutReader(ByteReader& in, LayoutSet& layouts) : in_{in}, layouts_{layouts} {}

    const Layout* read(std::size_t levels_left) {
        const auto code = in_.get<std::uint8_t>();
        if (code == back_reference) {
            const std::uint64_t index = in_.varint();
            return expect(index < begun_.size()) ? begun_[static_cast<std::size_t>(index)] : nullptr;
        }
        if (!expect(code <= static_cast<std::uint8_t>(Kind::archive) && levels_left != 0)) {
            return nullptr;
        }
        Layout& layout = layouts_.add();
        layout.kind = static_cast<Kind>(code);
        if (is_named(layout.kind)) {
            begun_.push_back(&layout);
        }
        read_details(layout);
        if (layout.kind == Kind::archive) {
            layout.archive_versions = read_archive_versions(in_);
            return in_.ok() ? &layout : nullptr;
        }
        const std::size_t count = has_count(layout.kind)       ? in_.count()
                                  : layout.kind == Kind::map   ? 2
                                  : layout.kind >= Kind::array ? 1
                                                               : 0;
        expect(count != 0 || layout.kind <= Kind::structure);
        std::set<std::string> keys;
        for (std::size_t i = 0; i < count && in_.ok(); ++i) {
            std::string key = has_keys(layout.kind) ? read_name(in_) : "";
            expect(!has_keys(layout.kind) || keys.insert(key).second);
            expect(layout.kind != Kind::structure || (key != "__type" && key != "__entityRef"));
            layout.fields.push_back({std::move(key), read(levels_left - 1)});
        }
        return in_.ok() && expect(LayoutSet::measure(layout)) ? &layout : nullptr;
    }

private:
    bool expect(bool condition) {
        if (!condition) {
            in_.fail();
        }
        return in_.ok();
    }

    std::int64_t positive() {
        const std::uint64_t number = in_.varint();
        return expect(number != 0 && std::in_range<std::int64_t>(number)) ? static_cast<std::int64_t>(number) : 1;
    }

    void read_details(Layout& layout) {
        if (layout.kind == Kind::duration || layout.kind == Kind::date) {
            layout.number = in_.get<Kind>();
            layout.tick_numerator = positive();
            layout.tick_denominator = positive();
            const bool fits_a_date =
                is_integer(layout.number) &&
                (layout.tick_denominator == 1 ||
                 (layout.tick_numerator == 1 && nanoseconds_per_second % layout.tick_denominator == 0));
            expect(layout.kind == Kind::date ? fits_a_date : is_number(layout.number));
        } else if (layout.kind == Kind::enumeration) {
            layout.name = read_name(in_);
            layout.number = in_.get<Kind>();
            expect(is_integer(layout.number));
            layout.enumerators.resize(in_.count(1 + sizeof(std::uint64_t)));
            for (Enumerator& enumerator : layout.enumerators) {
                enumerator.name = read_name(in_);
                enumerator.bits = in_.get<std::uint64_t>();
            }
            layout.is_flags = std::erase_if(layout.enumerators, [](const Enumerator& value) {
                                  return value.name == flags_mark && value.bits == flags_mark_bits;
                              }) != 0;
        } else if (layout.kind == Kind::structure) {
            layout.name = read_name(in_);
            layout.version = read_version(in_);
        } else if (layout.kind == Kind::array) {
            layout.length = static_cast<std::size_t>(positive());
        }
    }

    ByteReader& in_;
    LayoutSet& layouts_;
    std::vector<const Layout*> begun_;
};

} // namespace

Bytes encode_layout(const Layout& layout) {
    Bytes bytes;
    LayoutWriter{bytes}.write(layout);
    return bytes;
}

const Layout* decode_layout(ByteReader& in, LayoutSet& layouts, const Limits& limits) {
    // A type is deeper than its values where they leave containers empty, so a low limit must not refuse it.
    return LayoutReader{in, layouts}.read(std::max(limits.max_nesting, Limits{}.max_nesting) + Limits{}.max_nesting);
}

std::string read_name(ByteReader& in) {
    const std::string_view name = in.string().text();
    if (!is_name(name)) {
        in.fail();
    }
    return std::string{name};
}

std::uint32_t read_version(ByteReader& in) {
    const std::uint64_t version = in.varint();
    if (!std::in_range<std::uint32_t>(version)) {
        in.fail();
    }
    return static_cast<std::uint32_t>(version);
}

void write_nested_versions(const NestedVersions& versions, ByteWriter& out) {
    out.put_varint(versions.size());
    for (const auto& [name, version] : versions) {
        out.put_string(name);
        out.put_varint(version);
    }
}

NestedVersions read_nested_versions(ByteReader& in) {
    NestedVersions versions;
    for (std::size_t left = in.count(); left != 0 && in.ok(); --left) {
        std::string name = read_name(in);
        versions[std::move(name)] = read_version(in);
    }
    return versions;
}

} // namespace keepsake::detail
