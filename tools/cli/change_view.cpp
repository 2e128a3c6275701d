#include "change_view.hpp"

#include <keepsake/format.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

namespace cli {
namespace {

/// What is left of `path` below `above`: empty if they are equal, and nothing if it is not there.
std::optional<std::string_view> path_below(std::string_view path, std::string_view above) {
    if (above.empty() || path == above) {
        return path.substr(above.size());
    }
    return path.starts_with(above) && path[above.size()] == '.' ? std::optional{path.substr(above.size() + 1)}
                                                                : std::nullopt;
}

/// Keys may have dots in them.
void erase_field(ks::Value& value, std::string_view path) {
    value.erase(path);
    for (std::size_t dot = path.find('.'); dot != std::string_view::npos; dot = path.find('.', dot + 1)) {
        if (ks::Value* inner = value.find(path.substr(0, dot))) {
            erase_field(*inner, path.substr(dot + 1));
        }
    }
}

/// True if nothing is left of the field's change.
bool ignore_in_field(ks::FieldChange& field, std::string_view path) {
    if (path_below(field.path, path)) {
        return true;
    }
    const std::optional<std::string_view> inner = path_below(path, field.path);
    for (std::optional<ks::Value>* value : {&field.before, &field.after}) {
        if (inner && *value) {
            erase_field(**value, *inner);
        }
    }
    return inner && field.before && field.before == field.after;
}

/// True if nothing is left of the change.
bool ignore_in_change(ks::Change& change, std::string_view ignored) {
    using enum ks::Operation;
    const ks::Operation operation = change.operation;
    const bool is_scene_data = operation == scene_data_set || operation == scene_data_deleted;
    const std::string subject = (is_scene_data ? "sceneData." : "") + change.subject;
    // A dot in the name of a type is no step down.
    if (change.entity == ks::no_id ? path_below(subject, ignored).has_value() : subject == ignored) {
        return true;
    }
    const std::optional<std::string_view> path = path_below(ignored, subject);
    if (!path || change.fields.empty()) {
        return false;
    }
    std::vector<ks::FieldChange> kept;
    for (ks::FieldChange& field : change.fields) {
        if (!ignore_in_field(field, *path)) {
            kept.push_back(std::move(field));
        }
    }
    change.fields = std::move(kept);
    return change.fields.empty() && operation != entity_added && operation != component_added;
}

ks::Value change_as_value(const ks::Change& change) {
    ks::Value entry = ks::Value::Object{{"operation", ks::to_string(change.operation)}};
    if (change.entity != ks::no_id) {
        entry["entity"] = static_cast<std::uint64_t>(change.entity);
        entry["name"] = change.entity_name;
    }
    entry["subject"] = change.subject;
    ks::Value::Array fields;
    for (const ks::FieldChange& field : change.fields) {
        ks::Value& listed = fields.emplace_back(ks::Value::Object{{"path", field.path}});
        if (field.before) {
            listed["before"] = *field.before;
        }
        if (field.after) {
            listed["after"] = *field.after;
        }
    }
    entry["fields"] = std::move(fields);
    return entry;
}

} // namespace

void drop_ignored(std::vector<ks::Change>& changes, const std::vector<std::string>& ignored) {
    std::vector<ks::Change> kept;
    for (ks::Change& change : changes) {
        if (std::ranges::none_of(ignored, [&](const std::string& name) { return ignore_in_change(change, name); })) {
            kept.push_back(std::move(change));
        }
    }
    changes = std::move(kept);
}

std::string changes_as_lines(const std::vector<ks::Change>& changes) {
    std::string lines;
    for (const ks::Change& change : changes) {
        lines += ks::to_string(change) + "\n";
    }
    return lines;
}

std::string changes_as_json(const std::vector<ks::Change>& changes) {
    ks::Value list = ks::Value::Object{{"changes", ks::Value::Array{}}};
    for (const ks::Change& change : changes) {
        list["changes"].push_back(change_as_value(change));
    }
    const std::string json = ks::to_json(list, true);
    return json.ends_with('\n') ? json : json + "\n";
}

} // namespace cli
