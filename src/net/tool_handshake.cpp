#include "net/tool_handshake.hpp"

#include "base/text.hpp"
#include "base/value_tools.hpp"
#include "net/protocol.hpp"

#include <keepsake/schema.hpp>

namespace keepsake::detail {

namespace {

/// Copies the types that a field's `type` names, and those that they name in turn.
void copy_named_types(const Value& mention, const Value& types, Value& copied) {
    const auto* name = mention.get_if<std::string>();
    if (name == nullptr) {
        for_each_child(mention, [&](const Value& part, const PathStepView&) { copy_named_types(part, types, copied); });
    } else if (types.contains(*name) && !copied.contains(*name)) {
        const Value& type = types[*name];
        copied[*name] = type;
        copy_named_types(type["derived"], types, copied);
        for_each_child(type["fields"], [&](const Value& field, const PathStepView&) {
            copy_named_types(field["type"], types, copied);
        });
    }
}

/// The schema file of what clients may get. Empty if the schema is beyond a file's bounds.
std::string shared_schema_file(const Schema& schema, const std::vector<std::string>& server_only) {
    const Result<SchemaFile> file = SchemaFile::of(schema);
    const auto* types = file ? file->content()["types"].get_if<Value::Object>() : nullptr;
    if (types == nullptr) {
        return {};
    }
    Value shared = Value::Object{};
    for (const auto& [name, type] : *types) {
        if ((type["role"] == "component" || type["role"] == "resource") && !contains(server_only, name)) {
            copy_named_types(name, file->content()["types"], shared);
        }
    }
    Value content = file->content();
    content["types"] = sorted_by_key(std::move(shared));
    return to_json(content);
}

} // namespace

void speak_as_tool(Value& hello) {
    hello.erase("sceneVersion");
    hello.erase("level");
    hello["tool"] = true;
}

NetworkMessage ToolWelcome::make(Value welcome, const Schema& schema, const ReplicationServerOptions& options) {
    if (!schema_file_) {
        schema_file_ = options.describe_types ? shared_schema_file(schema, options.server_only) : "";
    }
    welcome["sceneVersion"] = schema.scene_version();
    welcome["acceptsChanges"] = static_cast<bool>(options.accept);
    return make_message(welcome, *schema_file_);
}

ServerInfo read_server_info(const Value& welcome, ByteView body, const Limits& limits) {
    ServerInfo info{.may_accept_changes = welcome["acceptsChanges"] != false};
    if (const Result<std::uint32_t> version = welcome["sceneVersion"].as<std::uint32_t>()) {
        info.scene_version = *version;
    }
    if (Result<SchemaFile> file = SchemaFile::open(body, {.limits = limits})) {
        info.schema_file = std::move(*file);
    }
    return info;
}

Result<void> check_scene_version(const ServerInfo& info, const Catalog& catalog) {
    if (!info.scene_version || *info.scene_version == catalog.scene_version) {
        return {};
    }
    return Error{ErrorCode::version_mismatch,
                 concat("the scene is at version ", *info.scene_version, " on the server and at version ",
                        catalog.scene_version, " on the client")};
}

} // namespace keepsake::detail
