#include "field_overrides.hpp"

#include "values.hpp"

#include <keepsake/text.hpp>

namespace editor {

Shape::Shape(const std::optional<ks::SchemaFile>& schema, const std::string& type, std::uint32_t version) {
    const ks::Value* described = schema ? schema->content()["types"].find(type) : nullptr;
    if (described != nullptr && (*described)["version"].as<std::uint32_t>().value_or(1) == version) {
        types_ = &schema->content()["types"];
        fields_ = &(*described)["fields"];
    }
}

Shape Shape::member(const std::string& key) const {
    Shape inner;
    if (const ks::Value* field = fields_ != nullptr ? fields_->find(key) : nullptr) {
        inner.types_ = types_;
        inner.fields_ = (*types_)[text_of((*field)["type"])].find("fields");
    }
    return inner;
}

bool Shape::opens(const ks::Value& value) const {
    const bool is_variant = value.size() == 2 && value.contains("type") && value.contains("value");
    return value.kind() == ks::Value::Kind::object && (is_described() ? fields_ != nullptr : !is_variant);
}

void lay_over(ks::Value& base, const ks::Value& own, const Shape& shape) {
    if (base.kind() != ks::Value::Kind::object || (own.kind() != ks::Value::Kind::object && !own.is_null())) {
        base = own;
        return;
    }
    for (const auto& [key, member] : members_of(own)) {
        const Shape inner = shape.member(key);
        if (ks::Value& under = base[key]; inner.opens(member) && inner.opens(under)) {
            lay_over(under, member, inner);
        } else {
            under = member;
        }
    }
}

ks::Result<void> add_differences(ks::Value& own, const ks::Value& before, const ks::Value& after, const Shape& shape) {
    if (own.kind() != ks::Value::Kind::object) {
        own = ks::Value::Object{};
    }
    for (const auto& [key, member] : members_of(after)) {
        const ks::Value* old = before.find(key);
        if (old != nullptr && *old == member) {
            continue;
        }
        // Without a schema an object may be an optional, which the game does not fill from the prefab.
        const Shape inner = shape.member(key);
        if (old == nullptr || !inner.opens(*old) || !inner.opens(member) ||
            !(inner.is_described() || own.contains(key))) {
            own[key] = member;
        } else if (ks::Result<void> added = add_differences(own[key], *old, member, inner); !added) {
            return added;
        }
    }
    for (const auto& [key, old] : members_of(before)) {
        if (!after.contains(key) && !own.erase(key)) {
            return ks::reject(ks::printable(key) + " comes from the prefab, and an instance cannot remove a field");
        }
    }
    return {};
}

void list_paths(const ks::Value& own, const Shape& shape, const std::string& path, std::vector<std::string>& paths) {
    for (const auto& [key, member] : members_of(own)) {
        std::string below = path;
        below.append(".").append(key);
        if (const Shape inner = shape.member(key); inner.opens(member)) {
            list_paths(member, inner, below, paths);
        } else {
            paths.push_back(std::move(below));
        }
    }
}

ks::Value take_path(ks::Value& own, std::string_view path) {
    if (own.contains(path)) {
        return ks::Value::Object{{std::string{path}, own.take(path)}};
    }
    // A key may have dots of its own.
    for (std::size_t dot = path.find('.'); dot != std::string_view::npos; dot = path.find('.', dot + 1)) {
        const std::string key{path.substr(0, dot)};
        ks::Value* member = own.find(key);
        if (ks::Value taken = member != nullptr ? take_path(*member, path.substr(dot + 1)) : ks::Value{};
            !taken.is_null()) {
            if (member->empty()) {
                own.erase(key);
            }
            return ks::Value::Object{{key, std::move(taken)}};
        }
    }
    return {};
}

bool is_within(std::string_view inner, std::string_view outer, char separator) {
    return inner.starts_with(outer) && (inner.size() == outer.size() || inner[outer.size()] == separator);
}

} // namespace editor
