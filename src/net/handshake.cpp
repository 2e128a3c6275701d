#include "net/handshake.hpp"

#include "base/checksum.hpp"
#include "base/text.hpp"
#include "layout/migration_path.hpp"
#include "level/placed_keys.hpp"
#include "net/protocol.hpp"
#include "snapshot/flat_fields.hpp"

namespace keepsake::detail {

namespace {

/// A kind as messages call it. Empty for those that take values of several others.
std::string_view family_of(Kind kind) {
    switch (kind) {
    case Kind::boolean:
        return "a bool";
    case Kind::string:
        return "text";
    case Kind::entity:
        return "a reference";
    case Kind::array:
    case Kind::list:
    case Kind::set:
    case Kind::tuple:
        return "a list";
    default:
        return is_number(kind) ? "a number" : "";
    }
}

Value describe_type(const TableType& type) {
    std::string rows = concat(static_cast<int>(type.role), " ", type.version, " ", ByteView{type.signature}.text());
    for (const auto& [name, version] : type.nested) {
        rows += concat(" ", name, " ", version);
    }
    Value entry = Value::Object{{"version", type.version}, {"layout", hex_text(checksum(rows))}};
    for (const Migration& step : type.layout->migrations) {
        if (find_path(type.layout->migrations, type.name, step.from, type.version)) {
            entry["migrates"].push_back(step.from);
        }
    }
    if (!type.layout->former_names.empty()) {
        entry["formerly"] = name_list(type.layout->former_names);
    }
    const FlatFields flat_fields{*type.layout};
    for (std::size_t i = 0; i < flat_fields.size(); ++i) {
        std::string path;
        for (const std::string& key : flat_fields[i].path) {
            path += concat(path.empty() ? "" : ".", key);
        }
        if (const std::string_view family = family_of(flat_fields[i].layout->kind); !family.empty()) {
            entry["fields"][path] = family;
        }
    }
    return entry;
}

Value::Object describe_types(const Catalog& catalog) {
    Value::Object types;
    for (const Role role : {Role::component, Role::resource}) {
        for (const auto& [name, type] : catalog.of(role)) {
            if (name == type->name) {
                types[name] = describe_type(*type);
                if (catalog.with_dense_containers.contains(name)) {
                    types[name]["keepsOrder"] = true;
                }
            }
        }
    }
    return types;
}

/// Empty if the client can read the server's rows.
std::string mismatch(std::string_view name, const Value& ours, const Value& theirs) {
    if (theirs.contains("version") && ours["version"] != theirs["version"]) {
        const auto* older = theirs["migrates"].get_if<Value::Array>();
        return older != nullptr && std::ranges::find(*older, ours["version"]) != older->end()
                   ? ""
                   : concat(name, " is at version ", to_json(ours["version"]), " on the server and at version ",
                            excerpt(to_json(theirs["version"])), " on the client, which has no migration for that");
    }
    if (const auto* fields = ours["fields"].get_if<Value::Object>()) {
        for (const auto& [path, family] : *fields) {
            if (const auto* other = theirs["fields"][path].get_if<std::string>();
                other != nullptr && family != *other) {
                return concat(name, ".", path, " is ", *family.get_if<std::string>(), " on the server and ",
                              excerpt(*other), " on the client");
            }
        }
    }
    return {};
}

Result<Terms> read_wishes(const Value& hello) {
    if (hello["protocol"] != first_protocol) {
        return Error{ErrorCode::version_mismatch, concat("the server speaks protocol ", first_protocol,
                                                         ", and the client ", excerpt(to_json(hello["protocol"])))};
    }
    for (const Format format : {Format::packed, Format::json, Format::msgpack}) {
        if (!hello.contains("format") || hello["format"] == to_string(format)) {
            const auto* others = hello["protocols"].get_if<Value::Array>();
            const bool is_binary = format == Format::packed && others != nullptr &&
                                   std::ranges::count(*others, Value{newest_protocol}) != 0;
            return Terms{is_binary ? newest_protocol : first_protocol,
                         format,
                         hello["sendsChanges"] == true,
                         hello["checksums"] == true,
                         false,
                         {},
                         {}};
        }
    }
    return Error{ErrorCode::malformed, concat("there is no format ", excerpt(to_json(hello["format"])))};
}

} // namespace

Value make_hello(const Catalog& catalog, Format format, bool sends_changes) {
    return Value::Object{{"type", "hello"},
                         {"protocol", first_protocol},
                         {"format", to_string(format)},
                         {"sendsChanges", sends_changes},
                         {"checksums", true},
                         {"level", true},
                         {"sceneVersion", catalog.scene_version},
                         {"types", describe_types(catalog)}};
}

Result<Terms> agree_on(const Value& hello, const Catalog& catalog, std::span<const std::string> server_only) {
    Result<Terms> terms = read_wishes(hello);
    if (!terms) {
        return terms;
    }
    std::string findings;
    const auto note = [&](const std::string& finding) {
        findings += finding.empty() || findings.size() > 4096 ? "" : concat(findings.empty() ? "" : "; ", finding);
    };
    if (hello.contains("sceneVersion") && hello["sceneVersion"] != catalog.scene_version) {
        note(concat("the scene is at version ", catalog.scene_version, " on the server and at version ",
                    excerpt(to_json(hello["sceneVersion"])), " on the client"));
    }
    Value::Object sent = describe_types(catalog);
    for (const std::string& name : server_only) {
        sent.erase(name);
    }
    const Value::Object none;
    const auto* types = hello["types"].get_if<Value::Object>();
    for (const auto& [their_name, theirs] : types != nullptr ? *types : none) {
        std::vector<std::string> names = names_in(theirs["formerly"]);
        names.insert(names.begin(), their_name);
        const auto name =
            std::ranges::find_if(names, [&](const std::string& known) { return sent.find(known) != nullptr; });
        if (name == names.end()) {
            terms->local.push_back(their_name);
        } else if (const Value& ours = *sent.find(*name); *name == their_name && ours["layout"] == theirs["layout"]) {
            // A peer that sorts such a container has other sums.
            if (ours["keepsOrder"] == theirs["keepsOrder"]) {
                terms->checked.push_back(*name);
            }
        } else if (const std::string finding = mismatch(*name, ours, theirs); !finding.empty()) {
            note(finding);
        } else if (terms->sends_changes && theirs.contains("layout")) {
            note(concat(*name, " differs, and a client that sends changes needs the server's very types"));
        } else {
            terms->whole_components = true;
        }
    }
    std::ranges::sort(terms->checked);
    terms->is_tool = hello["tool"] == true;
    terms->wants_level = hello["level"] == true && !contains(server_only, placed_type);
    return findings.empty() ? terms : Error{ErrorCode::version_mismatch, concat("the schemas do not fit: ", findings)};
}

} // namespace keepsake::detail
