#include "prefab/override_values.hpp"

#include "base/text.hpp"

namespace keepsake::detail {

namespace {

void add_paths(const Value& own, const Overrides& listed, const std::string& path, Overrides& paths) {
    const auto* members = own.get_if<Value::Object>();
    if (members == nullptr || listed.contains(path)) {
        paths.insert(path);
        return;
    }
    for (const auto& [key, member] : *members) {
        add_paths(member, listed, concat(path, ".", key), paths);
    }
}

std::string saved_path(const Field* field, const std::string& key, const Overrides& stuck, const std::string& above) {
    for (const std::string& former :
         field != nullptr ? std::span{field->former_keys} : std::span<const std::string>{}) {
        if (std::string path = concat(above, ".", former); has_path(stuck, path)) {
            return path;
        }
    }
    return concat(above, ".", key);
}

} // namespace

void fill_from_base(Value& own, const Value& base, const Overrides& listed, const std::string& type) {
    const auto* members = base.get_if<Value::Object>();
    if (members == nullptr || own.kind() != Value::Kind::object || listed.contains(type)) {
        return;
    }
    for (const auto& [key, member] : *members) {
        if (Value* present = own.find(key)) {
            fill_from_base(*present, member, listed, concat(type, ".", key));
        } else {
            own[key] = member;
        }
    }
}

Overrides paths_in(const Value& own, const Overrides& listed, const std::string& type) {
    Overrides paths;
    add_paths(own, listed, type, paths);
    return paths;
}

void strip_inherited(const Layout* layout, Value& own, const Value& base, const Overrides& stuck,
                     const std::string& type) {
    auto* members = own.get_if<Value::Object>();
    if (members == nullptr || stuck.contains(type)) {
        return;
    }
    std::vector<std::string> inherited;
    for (auto& [key, member] : *members) {
        const Value* given = base.find(key);
        if (given == nullptr) {
            continue;
        }
        const Field* field = layout != nullptr ? layout->find_field(key) : nullptr;
        const std::string path = saved_path(field, key, stuck, type);
        const bool opens = member.kind() == Value::Kind::object && !member.empty() &&
                           (field == nullptr || field->layout->kind == Kind::structure);
        if (opens) {
            strip_inherited(field != nullptr ? field->layout : nullptr, member, *given, stuck, path);
        }
        if (opens ? member.empty() : !has_path(stuck, path) && member == *given) {
            inherited.push_back(key);
        }
    }
    for (const std::string& key : inherited) {
        members->erase(key);
    }
}

} // namespace keepsake::detail
