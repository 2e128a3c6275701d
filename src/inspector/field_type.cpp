#include "inspector/field_type.hpp"

#include <keepsake/guid.hpp>

#include <algorithm>
#include <array>
#include <utility>

namespace keepsake::detail::panels {
namespace {

using Kind = FieldType::Kind;
using NamedKind = std::pair<std::string_view, Kind>;

constexpr std::array<NamedKind, 10> simple_kinds{{{"bool", Kind::boolean},
                                                  {"float", Kind::float32},
                                                  {"double", Kind::float64},
                                                  {"string", Kind::string},
                                                  {"bytes", Kind::bytes},
                                                  {"guid", Kind::guid},
                                                  {"entity", Kind::entity},
                                                  {"value", Kind::any},
                                                  {"none", Kind::none},
                                                  {"archive", Kind::opaque}}};
constexpr std::array<NamedKind, 9> compound_kinds{{{"list", Kind::list},
                                                   {"set", Kind::set},
                                                   {"map", Kind::map},
                                                   {"array", Kind::array},
                                                   {"tuple", Kind::array},
                                                   {"optional", Kind::optional},
                                                   {"variant", Kind::variant},
                                                   {"duration", Kind::number},
                                                   {"date", Kind::date}}};

const NamedKind* compound_kind(const Value& spelling) {
    const auto found =
        std::ranges::find_if(compound_kinds, [&](const NamedKind& kind) { return spelling.contains(kind.first); });
    return found != compound_kinds.end() ? &*found : nullptr;
}

/// One type or an array of them.
const Value& parts_of(const FieldType& type) {
    if (type.declaration != nullptr) {
        return (*type.declaration)[type.kind == Kind::enumeration ? "number" : "derived"];
    }
    const NamedKind* kind = compound_kind(*type.spelling);
    return (*type.spelling)[kind != nullptr ? kind->first : ""];
}

Kind own_kind(const Value& value) {
    // In the order of Value::Kind.
    constexpr std::array kinds{Kind::none,   Kind::boolean, Kind::number,    Kind::string, Kind::bytes, Kind::date,
                               Kind::entity, Kind::list,    Kind::structure, Kind::map,    Kind::set,   Kind::opaque};
    return kinds[static_cast<std::size_t>(value.kind())];
}

bool can_show(const FieldType& type, const Value& value) {
    const Kind own = own_kind(value);
    switch (type.kind) {
    case Kind::integer:
    case Kind::float32:
    case Kind::float64:
    case Kind::enumeration:
        // Text in the place of a number is a mistake that typing should mend.
        return own == Kind::number || own == Kind::string;
    case Kind::guid:
        return own == Kind::string;
    case Kind::entity:
        return own == Kind::entity || own == Kind::none;
    case Kind::array:
        return own == Kind::list;
    case Kind::variant:
        return value["type"].kind() == Value::Kind::string;
    case Kind::optional:
    case Kind::opaque:
        return true;
    default:
        return own == type.kind;
    }
}

const Value* declaration_in(const std::optional<SchemaFile>& file, std::string_view role, std::string_view name) {
    const Value* type = file ? file->content()["types"].find(name) : nullptr;
    return type != nullptr && text_in((*type)["role"]) == role ? type : nullptr;
}

FieldType struct_in(const SchemaFile& file, const Value& declaration) {
    return {Kind::structure, &declaration, &declaration, &file.content()["types"]};
}

} // namespace

const std::string& text_in(const Value& value) {
    static const std::string none;
    const auto* text = value.get_if<std::string>();
    return text != nullptr ? *text : none;
}

const Value::Object& members_in(const Value& value) {
    static const Value::Object none;
    const auto* members = value.get_if<Value::Object>();
    return members != nullptr ? *members : none;
}

bool is_null_within(const Value& value) {
    return value.is_null() || (value.kind() == Value::Kind::array && value.size() == 1 && is_null_within(value[0]));
}

const std::string* key_of_field(const Value& object, const Value::Object::Member& field) {
    if (object.contains(field.first)) {
        return &field.first;
    }
    const Value& former = field.second["formerly"];
    for (std::size_t index = 0; index < former.size(); ++index) {
        if (object.contains(text_in(former[index]))) {
            return &text_in(former[index]);
        }
    }
    return nullptr;
}

FieldType FieldType::of(const Value& type, const Value& types) {
    if (const Value* content = type.find("shared")) {
        const FieldType pointee = of(*content, types);
        return pointee.kind == Kind::structure || pointee.kind == Kind::variant ? pointee : FieldType{};
    }
    FieldType result{.spelling = &type, .types = &types};
    const std::string& word = text_in(type);
    if (const auto simple = std::ranges::find(simple_kinds, word, &NamedKind::first); simple != simple_kinds.end()) {
        result.kind = simple->second;
        return result;
    }
    result.is_signed = !word.starts_with('u');
    for (const int width : {8, 16, 32, 64}) {
        if (word.ends_with(std::to_string(width)) &&
            word == (result.is_signed ? "int" : "uint") + std::to_string(width)) {
            result.kind = Kind::integer;
            result.bits = width;
            return result;
        }
    }
    if (const NamedKind* compound = compound_kind(type)) {
        result.kind = compound->second;
    } else if (const Value* declared = types.find(word.empty() ? text_in(type["named"]) : word)) {
        const std::string& role = text_in((*declared)["role"]);
        result.declaration = declared;
        result.kind = role == "enum" ? Kind::enumeration : role == "base" ? Kind::variant : Kind::structure;
    }
    return result;
}

FieldType FieldType::for_value(const Value& value) const {
    // It only names a shared object, whose fields are elsewhere.
    if (value.size() == 1 && value.contains("__shared")) {
        return {.kind = Kind::opaque};
    }
    return kind != Kind::any && can_show(*this, value) ? *this : FieldType{.kind = own_kind(value)};
}

FieldType FieldType::part(std::size_t index) const {
    if (is_loose()) {
        return {};
    }
    const Value& parts = parts_of(*this);
    FieldType result = of(parts.kind() == Value::Kind::array ? parts[index] : parts, *types);
    result.range = range;
    result.clamps = clamps;
    return result;
}

std::size_t FieldType::alternatives() const {
    return parts_of(*this).size();
}

const Value::Object& FieldType::fields() const {
    static const Value undeclared;
    return members_in((declaration != nullptr ? *declaration : undeclared)["fields"]);
}

FieldType FieldType::field(const Value& description) const {
    FieldType result = of(description["type"], *types);
    result.clamps = description.contains("clamp");
    result.range = description.find(result.clamps ? "clamp" : "range");
    return result;
}

std::string FieldType::name() const {
    const NamedKind* compound = is_loose() ? nullptr : compound_kind(*spelling);
    if (compound == nullptr) {
        return is_loose() ? "" : text_in(spelling->contains("named") ? (*spelling)["named"] : *spelling);
    }
    std::string result{compound->first};
    if (!has_parts()) {
        return result;
    }
    const Value& parts = parts_of(*this);
    for (std::size_t index = 0; index < (parts.kind() == Value::Kind::array ? parts.size() : 1); ++index) {
        result += (index == 0 ? "<" : ",") + part(index).name();
    }
    if (const Result<std::size_t> length = (*spelling)["length"].as<std::size_t>()) {
        result += "," + std::to_string(*length);
    }
    return result + ">";
}

Value FieldType::blank() const {
    if (is_number()) {
        const auto bound = [&](std::size_t index) { return (*range)[index].as<double>().value_or(0); };
        return range != nullptr && (bound(0) > 0 || bound(1) < 0) ? (*range)[bound(0) > 0 ? 0U : 1U] : Value{0};
    }
    switch (kind) {
    case Kind::boolean:
        return false;
    case Kind::string:
        return "";
    case Kind::bytes:
        return Bytes{};
    case Kind::guid:
        return Guid{}.to_string();
    case Kind::date:
        return Date{};
    case Kind::enumeration: {
        const Value::Object& values = members_in((*declaration)["values"]);
        return values.empty() ? Value{0} : Value{values.begin()->first};
    }
    case Kind::structure: {
        Value::Object object;
        for (const auto& [key, description] : fields()) {
            object[key] = description.contains("default") ? description["default"] : field(description).blank();
        }
        return object;
    }
    case Kind::array: {
        Value::Array elements((*spelling)["length"].as<std::size_t>().value_or(alternatives()));
        for (std::size_t index = 0; index < elements.size(); ++index) {
            elements[index] = part(index).blank();
        }
        return elements;
    }
    case Kind::list:
        return Value::Array{};
    case Kind::set:
        return Value::Set{};
    case Kind::map:
        return Value::Map{};
    case Kind::variant:
        return Value::Object{{"type", part(0).name()}, {"value", part(0).blank()}};
    default:
        return {};
    }
}

KnownTypes::KnownTypes(const Schema& schema, std::optional<SchemaFile> file) : file_{std::move(file)} {
    // One that is too deep to export is edited by its values' own kinds, and each write is still checked.
    if (Result<SchemaFile> own = SchemaFile::of(schema)) {
        own_ = std::move(*own);
    }
}

FieldType KnownTypes::find(std::string_view role, std::string_view name, std::uint32_t version) const {
    for (const auto* source : {&own_, &file_}) {
        const Value* type = declaration_in(*source, role, name);
        if (type != nullptr && (*type)["version"].as<std::uint32_t>().value_or(1) == version) {
            return struct_in(**source, *type);
        }
    }
    return {};
}

std::vector<std::string> KnownTypes::names(std::string_view role) const {
    std::vector<std::string> found;
    for (const auto* source : {&own_, &file_}) {
        if (!*source) {
            continue;
        }
        for (const auto& [name, type] : members_in((*source)->content()["types"])) {
            if (text_in(type["role"]) == role && (source == &own_ || !scene_knows(role, name))) {
                found.push_back(name);
            }
        }
    }
    std::ranges::sort(found);
    return found;
}

bool KnownTypes::scene_knows(std::string_view role, std::string_view name) const {
    return declaration_in(own_, role, name) != nullptr;
}

Value KnownTypes::new_component(std::string_view name) const {
    // A write gives the scene's own types their defaults, random ones included.
    const Value* type = scene_knows("component", name) ? nullptr : declaration_in(file_, "component", name);
    return type != nullptr ? struct_in(*file_, *type).blank() : Value::Object{};
}

} // namespace keepsake::detail::panels
