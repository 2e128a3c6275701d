#include "base/value_tools.hpp"

#include "base/number.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <array>

namespace keepsake {
namespace detail {
namespace {

/// Documents hold text that is not UTF-8 as bytes, so the two must compare equal.
Value::Kind kind_in_documents(const Value& value) {
    const auto* text = value.get_if<std::string>();
    return text != nullptr && !is_utf8(*text) ? Value::Kind::bytes : value.kind();
}

std::string_view characters(const Value& value) {
    const auto* text = value.get_if<std::string>();
    return text != nullptr ? std::string_view{*text} : ByteView{*value.get_if<Bytes>()}.text();
}

std::weak_ordering compare_items(const Value& left, const Value& right) {
    return compare(left, right);
}

std::weak_ordering compare_items(const Value::Object::Member& left, const Value::Object::Member& right) {
    const std::weak_ordering keys = left.first <=> right.first;
    return std::is_neq(keys) ? keys : compare(left.second, right.second);
}

std::weak_ordering compare_items(const std::pair<Value, Value>& left, const std::pair<Value, Value>& right) {
    const std::weak_ordering keys = compare(left.first, right.first);
    return std::is_neq(keys) ? keys : compare(left.second, right.second);
}

template <class Range>
std::weak_ordering compare_in_any_order(const Range& left, const Range& right) {
    const auto order = [](const auto* a, const auto* b) { return compare_items(*a, *b); };
    const auto sorted = [&](const Range& range) {
        std::vector<decltype(&*range.begin())> items;
        items.reserve(range.size());
        for (const auto& item : range) {
            items.push_back(&item);
        }
        std::ranges::sort(items, [&](const auto* a, const auto* b) { return std::is_lt(order(a, b)); });
        return items;
    };
    if (left.size() != right.size()) {
        return left.size() <=> right.size();
    }
    const auto a = sorted(left);
    const auto b = sorted(right);
    return std::lexicographical_compare_three_way(a.begin(), a.end(), b.begin(), b.end(), order);
}

template <class T>
std::string describe_real(T number) {
    if (!is_finite(number)) {
        return is_nan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity";
    }
    std::array<char, max_number_size> text{};
    return {text.data(), write_real(text.data(), number)};
}

} // namespace

std::weak_ordering compare(const Value& left, const Value& right) {
    const Value::Kind kind = kind_in_documents(left);
    if (const Value::Kind other = kind_in_documents(right); kind != other) {
        return kind <=> other;
    }
    switch (kind) {
    case Value::Kind::null:
        break;
    case Value::Kind::boolean:
        return left.as<bool>().value() <=> right.as<bool>().value();
    case Value::Kind::number:
        return compare_numbers(left, right);
    case Value::Kind::string:
    case Value::Kind::bytes:
        return characters(left) <=> characters(right);
    case Value::Kind::date:
        return *left.get_if<Date>() <=> *right.get_if<Date>();
    case Value::Kind::reference:
        return *left.get_if<Id>() <=> *right.get_if<Id>();
    case Value::Kind::array: {
        const auto& a = *left.get_if<Value::Array>();
        const auto& b = *right.get_if<Value::Array>();
        return std::lexicographical_compare_three_way(a.begin(), a.end(), b.begin(), b.end(), compare);
    }
    case Value::Kind::object:
        return compare_in_any_order(*left.get_if<Value::Object>(), *right.get_if<Value::Object>());
    case Value::Kind::map:
        return compare_in_any_order(left.get_if<Value::Map>()->entries, right.get_if<Value::Map>()->entries);
    case Value::Kind::set:
        return compare_in_any_order(left.get_if<Value::Set>()->elements, right.get_if<Value::Set>()->elements);
    case Value::Kind::extension: {
        const auto& a = *left.get_if<Value::Extension>();
        const auto& b = *right.get_if<Value::Extension>();
        return std::pair{a.type, ByteView{a.data}.text()} <=> std::pair{b.type, ByteView{b.data}.text()};
    }
    }
    return std::weak_ordering::equivalent;
}

std::string describe(const Value& value) {
    return value.visit(Overloaded{
        [](std::nullptr_t) { return concat("null"); },
        [](bool flag) { return concat(flag ? "true" : "false"); },
        [](std::int64_t number) { return concat(number); },
        [](std::uint64_t number) { return concat(number); },
        [](float number) { return describe_real(number); },
        [](double number) { return describe_real(number); },
        [](const std::string& text) { return quote(text); },
        [](const Bytes& bytes) { return concat(bytes.size(), " bytes"); },
        [](const Date& date) { return concat("the date ", date.to_string()); },
        [](Id) { return concat("a reference"); },
        [](const Value::Array& array) { return concat("an array of ", array.size()); },
        [](const Value::Object&) { return concat("an object"); },
        [](const Value::Map&) { return concat("a map"); },
        [](const Value::Set&) { return concat("a set"); },
        [](const Value::Extension&) { return concat("a MessagePack extension"); },
    });
}

std::size_t& null_mismatches() noexcept {
    thread_local std::size_t count = 0;
    return count;
}

Error mismatch(std::string_view what, const Value& found) {
    null_mismatches() += found.is_null() ? 1U : 0U;
    return {ErrorCode::type_mismatch, concat("expected ", what, ", found ", describe(found))};
}

const Value* repeated_key(const Value& map_or_set) {
    std::vector<const Value*> keys;
    const auto consider = [&](const Value& key) {
        // A hash container takes NaN any number of times, since it equals nothing.
        const bool equals_nothing = key.kind() == Value::Kind::number && is_nan(*key.as<double>());
        if (key.kind() < Value::Kind::array && !equals_nothing) {
            keys.push_back(&key);
        }
    };
    if (const auto* map = map_or_set.get_if<Value::Map>()) {
        std::ranges::for_each(map->entries, consider, &std::pair<Value, Value>::first);
    } else if (const auto* set = map_or_set.get_if<Value::Set>()) {
        std::ranges::for_each(set->elements, consider);
    }
    std::ranges::sort(keys, [](const Value* a, const Value* b) { return std::is_lt(compare(*a, *b)); });
    const auto twice = std::ranges::adjacent_find(keys, [](const Value* a, const Value* b) { return *a == *b; });
    return twice == keys.end() ? nullptr : *twice;
}

void for_each_child(const Value& value, FunctionRef<void(const Value&, const PathStepView&)> visit) {
    std::size_t index = 0;
    const auto* set = value.get_if<Value::Set>();
    if (const Value::Array* elements = set != nullptr ? &set->elements : value.get_if<Value::Array>()) {
        for (const Value& element : *elements) {
            visit(element, index++);
        }
    } else if (const auto* object = value.get_if<Value::Object>()) {
        for (const auto& [key, member] : *object) {
            visit(member, std::string_view{key});
        }
    } else if (const auto* map = value.get_if<Value::Map>()) {
        for (const auto& [key, mapped] : map->entries) {
            visit(key, index);
            visit(mapped, index++);
        }
    }
}

void map_references(Value& value, FunctionRef<Id(Id)> map) {
    if (const auto* id = value.get_if<Id>(); id != nullptr && *id != no_id) {
        value = map(*id);
    }
    for_each_child(value,
                   [map](const Value& child, const PathStepView&) { map_references(const_cast<Value&>(child), map); });
}

Value sorted_by_key(Value object) {
    std::vector<Value::Object::Member*> members;
    if (auto* unsorted = object.get_if<Value::Object>()) {
        for (auto& member : *unsorted) {
            members.push_back(&member);
        }
    }
    std::ranges::sort(members, {}, &Value::Object::Member::first);
    Value sorted;
    for (auto* member : members) {
        sorted[member->first] = std::move(member->second);
    }
    return sorted;
}

void merge_missing(Value& into, const Value& extra) {
    const auto* members = extra.get_if<Value::Object>();
    if (members == nullptr || into.kind() != Value::Kind::object) {
        return;
    }
    for (const auto& [key, value] : *members) {
        if (Value* present = into.find(key)) {
            merge_missing(*present, value);
        } else {
            into[key] = value;
        }
    }
}

} // namespace detail

bool operator==(const Value& left, const Value& right) {
    return std::is_eq(detail::compare(left, right));
}

} // namespace keepsake
