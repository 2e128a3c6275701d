#include "format/schema_file/schema_node.hpp"

#include <algorithm>
#include <functional>

namespace keepsake::detail {

SchemaNode::SchemaNode(const SchemaNode& parent, const Value& value, PathStep step)
    : value_{&value}, fault_{parent.fault_}, path_{parent.path_} {
    const auto* key = std::get_if<std::string>(&step);
    is_absent_ = key != nullptr && value.is_null() && !parent.has(*key);
    path_.push_back(std::move(step));
}

void SchemaNode::fail(Error error) const {
    if (ok()) {
        *fault_ = {std::move(error), path_};
    }
}

bool SchemaNode::require(bool condition, std::string_view complaint, ErrorCode code) const {
    if (!condition) {
        fail({code, std::string{complaint}});
    }
    return ok();
}

bool SchemaNode::expect(bool condition, std::string_view what) const {
    if (condition) {
        return ok();
    }
    const auto* key = is_absent_ ? std::get_if<std::string>(&path_.back()) : nullptr;
    return require(false, key != nullptr ? concat("the key ", quote(*key), " is missing; expected ", what)
                                         : mismatch(what, *value_).message);
}

bool SchemaNode::expect_keys(std::initializer_list<std::string_view> keys) const {
    expect(value_->kind() == Value::Kind::object, "an object");
    each_member([&](const std::string& key, const SchemaNode& member) {
        if (std::ranges::find(keys, key) == keys.end()) {
            member.require(false, concat("unknown key ", quote(key), suggestion(key, keys, std::identity{})));
        }
    });
    return ok();
}

bool SchemaNode::expect_pair(std::string_view what) const {
    return expect(value_->kind() == Value::Kind::array && value_->size() == 2, what);
}

void SchemaNode::each_member(FunctionRef<void(const std::string&, const SchemaNode&)> visit) const {
    const auto* object = value_->get_if<Value::Object>();
    if (object == nullptr) {
        expect(value_->is_null(), "an object");
        return;
    }
    for (auto member = object->begin(); member != object->end() && ok(); ++member) {
        visit(member->first, {*this, member->second, member->first});
    }
}

void SchemaNode::each_element(FunctionRef<void(const SchemaNode&)> visit) const {
    expect(value_->is_null() || value_->kind() == Value::Kind::array, "an array");
    for (std::size_t i = 0; i < value_->size() && ok(); ++i) {
        visit((*this)[i]);
    }
}

std::string SchemaNode::text() const {
    const auto* text = value_->get_if<std::string>();
    expect(text != nullptr, "a string");
    return text != nullptr ? *text : "";
}

} // namespace keepsake::detail
