#include "values.hpp"

namespace editor {
namespace {

template <class T>
const T& held_or_empty(const ks::Value& value) {
    static const T empty;
    const T* held = value.get_if<T>();
    return held != nullptr ? *held : empty;
}

} // namespace

const std::string& text_of(const ks::Value& value) {
    return held_or_empty<std::string>(value);
}

const ks::Value::Object& members_of(const ks::Value& value) {
    return held_or_empty<ks::Value::Object>(value);
}

const std::vector<ks::Value>& elements_of(const ks::Value& value) {
    const auto* set = value.get_if<ks::Value::Set>();
    return set != nullptr ? set->elements : held_or_empty<ks::Value::Array>(value);
}

void visit_values(ks::Value& value, const std::function<bool(ks::Value&)>& visit) {
    if (visit(value)) {
        return;
    }
    auto* set = value.get_if<ks::Value::Set>();
    if (auto* elements = set != nullptr ? &set->elements : value.get_if<ks::Value::Array>()) {
        for (ks::Value& element : *elements) {
            visit_values(element, visit);
        }
    } else if (auto* object = value.get_if<ks::Value::Object>()) {
        for (auto& [key, member] : *object) {
            visit_values(member, visit);
        }
    } else if (auto* map = value.get_if<ks::Value::Map>()) {
        for (auto& [key, mapped] : map->entries) {
            visit_values(key, visit);
            visit_values(mapped, visit);
        }
    }
}

} // namespace editor
