#include "layout/layout.hpp"

#include "base/text.hpp"
#include "layout/forms.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

namespace keepsake::detail {
namespace {

constexpr std::size_t max_fixed_size = std::size_t{1} << 31;

std::size_t number_size(Kind kind) {
    return with_number_type(kind, [](auto zero) { return sizeof zero; });
}

std::size_t leaf_size(const Layout& layout) {
    switch (layout.kind) {
    case Kind::boolean:
    case Kind::none:
        return 1;
    case Kind::guid:
        return 16;
    case Kind::entity:
        return 8;
    case Kind::duration:
    case Kind::date:
    case Kind::enumeration:
        return number_size(layout.number);
    default:
        return is_number(layout.kind) ? number_size(layout.kind) : 0;
    }
}

bool claims_unknown(const Layout& variant) {
    const Layout& inner = inner_layout(variant);
    return form_of(variant) != Form::plain &&
           (!inner.dropped_keys.empty() ||
            std::ranges::any_of(inner.enumerators,
                                [](const Enumerator& value) { return !value.former_names.empty(); }) ||
            std::ranges::any_of(inner.fields,
                                [](const Field& derived) { return !derived.layout->former_names.empty(); }));
}

unsigned own_content(const Layout& layout) {
    switch (layout.kind) {
    case Kind::boolean:
        return has_bools;
    case Kind::entity:
        return has_references;
    case Kind::guid:
        return has_guids;
    case Kind::value:
        return has_values;
    case Kind::variant:
        return form_of(layout) == Form::shared ? has_shared : claims_unknown(layout) ? has_claims_on_unknown : 0U;
    case Kind::structure:
        return has_structs |
               (std::ranges::any_of(layout.fields, [](const Field& field) { return field.range.has_value(); })
                    ? has_ranges
                    : 0U);
    default:
        return 0;
    }
}

bool has_own_past(const Layout& layout) {
    // An alternative goes by the name of its type, which changes when a number is widened.
    return layout.version != 1 || layout.kind == Kind::variant || !layout.former_names.empty() ||
           (layout.kind == Kind::enumeration && !layout.dropped_keys.empty()) ||
           std::ranges::any_of(layout.fields, [](const Field& field) { return !field.former_keys.empty(); }) ||
           std::ranges::any_of(layout.enumerators, [](const Enumerator& value) { return !value.former_names.empty(); });
}

} // namespace

Value read_number(Kind kind, ByteReader& in) {
    return with_number_type(kind, [&]<class T>(T) { return Value{in.get<T>()}; });
}

Result<void> write_number(Kind kind, const Value& number, ByteWriter& out) {
    return with_number_type(kind, [&]<class T>(T) -> Result<void> {
        const Result<T> converted = number.as<T>();
        if (!converted) {
            return converted.error();
        }
        out.put(*converted);
        return {};
    });
}

std::uint64_t read_enum_bits(const Layout& layout, ByteReader& in) {
    return with_number_type(layout.number, [&]<class T>(T) { return static_cast<std::uint64_t>(in.get<T>()); });
}

const Field* Layout::find_field(std::string_view key) const noexcept {
    const auto field = std::ranges::find(fields, key, &Field::key);
    return field == fields.end() ? nullptr : &*field;
}

const Enumerator* Layout::find_enumerator(std::uint64_t bits) const noexcept {
    const auto found = std::ranges::lower_bound(enumerators, bits, {}, &Enumerator::bits);
    return found != enumerators.end() && found->bits == bits ? &*found : nullptr;
}

std::string type_name(const Layout& layout) {
    constexpr std::array names{"bool",   "int8",     "int16",    "int32",   "int64",  "uint8",  "uint16", "uint32",
                               "uint64", "float",    "double",   "string",  "bytes",  "guid",   "entity", "value",
                               "none",   "duration", "date",     "enum",    "struct", "array",  "tuple",  "list",
                               "set",    "map",      "optional", "variant", "",       "archive"};
    if (!layout.name.empty()) {
        return layout.name;
    }
    if (form_of(layout) == Form::shared) {
        return type_name(inner_layout(layout));
    }
    std::string name = names[static_cast<std::size_t>(layout.kind)];
    for (const Field& field : layout.fields) {
        name += concat(&field == layout.fields.data() ? "<" : ",", type_name(*field.layout));
    }
    return concat(name, layout.kind == Kind::array ? concat(",", layout.length) : "", layout.fields.empty() ? "" : ">");
}

std::vector<const Layout*> structs_within(const Layout& root) {
    std::vector<const Layout*> found{&root};
    std::set<const Layout*> seen{&root};
    for (std::size_t next = 0; next < found.size(); ++next) {
        for (const Field& field : found[next]->fields) {
            if ((field.layout->content & has_structs) != 0 && seen.insert(field.layout).second) {
                found.push_back(field.layout);
            }
        }
    }
    std::erase_if(found, [&](const Layout* layout) { return layout == &root || layout->kind != Kind::structure; });
    return found;
}

const Layout& dynamic_layout() {
    static const Layout layout{.kind = Kind::value, .content = has_values};
    return layout;
}

bool LayoutSet::measure(Layout& layout) {
    for (Field& field : layout.fields) {
        field.has_plain_key = is_plain_text(field.key);
    }
    std::ranges::stable_sort(layout.enumerators, {}, &Enumerator::bits);
    if (layout.kind != Kind::structure && layout.kind != Kind::tuple && layout.kind != Kind::array) {
        layout.fixed_size = leaf_size(layout);
        return true;
    }
    // A part that is still being built is on a loop, and a loop passes through a container: its size of 0 is right.
    std::uint64_t size = 0;
    std::size_t depth = 0;
    for (const Field& field : layout.fields) {
        if (field.layout->fixed_size == 0) {
            return true;
        }
        size += field.layout->fixed_size;
        depth = std::max(depth, field.layout->fixed_depth);
    }
    const std::size_t repeats = layout.kind == Kind::array ? layout.length : 1;
    if (size > max_fixed_size / repeats) {
        return false;
    }
    // No value is free of charge, so no count can make a reader work beyond the size of its input.
    layout.fixed_size = std::max<std::size_t>(static_cast<std::size_t>(size) * repeats, 1);
    layout.fixed_depth = depth + 1;
    return true;
}

void LayoutSet::finish() {
    // Content spreads from each layout to those that use it, and a layout is visited again only when it gains some.
    std::map<const Layout*, std::vector<Layout*>> users;
    std::vector<const Layout*> gained;
    for (Layout& layout : layouts_) {
        layout.content = own_content(layout) | (has_own_past(layout) ? has_past : 0U);
        gained.push_back(&layout);
        for (const Field& field : layout.fields) {
            users[field.layout].push_back(&layout);
        }
    }
    while (!gained.empty()) {
        const Layout* part = gained.back();
        gained.pop_back();
        for (Layout* user : users[part]) {
            if ((part->content & ~user->content) != 0) {
                user->content |= part->content;
                gained.push_back(user);
            }
        }
    }
}

} // namespace keepsake::detail
