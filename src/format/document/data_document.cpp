#include "format/document/data_document.hpp"

#include "base/text.hpp"
#include "base/value_tools.hpp"
#include "layout/value_codec.hpp"
#include "snapshot/row_value.hpp"

#include <array>

namespace keepsake::detail {

Value data_document(const Table& table) {
    Value document = Value::Object{{"type", table.type->name}, {"version", table.type->version}};
    for (const auto& [name, version] : table.nested_versions()) {
        document["types"][name] = version;
    }
    document["data"] = row_value(table, 0);
    return document;
}

namespace {

/// On failure, `at` leads to the value that is wrong.
Result<TableTypePtr> read_document_type(Role role, const Value& document, Path& at) {
    std::string name = document["type"].as<std::string>().value_or("");
    if (!is_name(name)) {
        at = {"type"};
        return mismatch(R"(a name as "type")", document["type"]);
    }
    const Result<std::uint32_t> version = document["version"].is_null() ? 1U : document["version"].as<std::uint32_t>();
    if (!version) {
        at = {"version"};
        return mismatch(R"(a number as "version")", document["version"]);
    }
    NestedVersions nested;
    if (const auto* types = document["types"].get_if<Value::Object>()) {
        for (const auto& [type, number] : *types) {
            if (!is_name(type) || !number.as<std::uint32_t>()) {
                at = {"types", type};
                return mismatch(R"(a version for each name in "types")", number);
            }
            nested.emplace(type, *number.as<std::uint32_t>());
        }
    } else if (!document["types"].is_null()) {
        at = {"types"};
        return mismatch(R"(an object as "types")", document["types"]);
    }
    return make_dynamic_type(role, std::move(name), *version, std::move(nested));
}

} // namespace

Result<TableTypePtr> type_of_document(Role role, const Value& document) {
    Path unused;
    return read_document_type(role, document, unused);
}

void read_data_document(const Value& document, Decoded& result, Problems& problems) {
    Path at;
    const Result<TableTypePtr> type = read_document_type(Role::resource, document, at);
    if (problems.failed()) {
        return;
    }
    if (!type) {
        problems.stop(type.error(), {result.locator->follow(0, at)});
        return;
    }
    SnapshotData& world = result.world;
    if (document["data"].kind() != Value::Kind::object) {
        problems.stop(mismatch("an object", document["data"]), {0, no_id, "the document", {"data"}});
        return;
    }
    constexpr std::array<std::string_view, 4> keys{"type", "version", "types", "data"};
    for (const auto& [key, member] : *document.get_if<Value::Object>()) {
        if (std::ranges::find(keys, key) == keys.end()) {
            problems.warn({ErrorCode::unknown_field,
                           concat("unknown key ", quote(key), " is dropped", suggestion(key, keys, std::identity{}))},
                          {0, no_id, {}, {key}});
        }
    }
    TableBuilder builder{*type};
    encode_value(document["data"], builder.out());
    builder.end_row(no_id, result.locator->follow(0, {"data"}));
    world.tables.emplace_back(builder.finish()).stands_alone = true;
    world.is_plain_data = true;
    world.may_dangle = true;
}

} // namespace keepsake::detail
