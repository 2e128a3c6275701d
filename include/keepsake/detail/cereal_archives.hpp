#pragma once

#include <keepsake/detail/is_a.hpp>
#include <keepsake/format.hpp>
#include <keepsake/value.hpp>

#include <cereal/cereal.hpp>
#include <entt/entity/entity.hpp>

#include <algorithm>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

// cereal archives to and from a Value. A class is an object, whose members without a name are `value0`, `value1` and so
// on; a container is an array; and an entt::entity is a reference that holds the handle.

namespace keepsake::detail::cereal_archives {

/// For a count that is followed by another number of items.
inline constexpr std::string_view count_key = "__count";
inline constexpr std::string_view items_key = "__items";
inline constexpr std::string_view deferred_key = "__deferred";

/// Gives the members of one object their keys, alike in both directions.
class Keys {
public:
    /// `name` is null for none. One that comes again is numbered.
    std::string next(const char* name) {
        std::string key = name != nullptr ? name : "value" + std::to_string(unnamed_++);
        Value& uses = uses_[key];
        const std::size_t earlier = uses.as<std::size_t>().value_or(0);
        uses = earlier + 1;
        return earlier == 0 ? key : key + "#" + std::to_string(earlier);
    }

private:
    std::size_t unnamed_ = 0;
    Value::Object uses_;
};

/// What a Value holds it as. The sign of a char depends on the platform, and files must not.
template <class T>
struct NumberOf
    : std::conditional_t<std::is_signed_v<T> || std::is_same_v<T, char>, std::make_signed<T>, std::make_unsigned<T>> {};
template <class T>
    requires std::is_floating_point_v<T> || std::is_same_v<T, bool>
struct NumberOf<T> : std::type_identity<T> {};

class Out : public cereal::OutputArchive<Out> {
public:
    Out() : cereal::OutputArchive<Out>{this}, open_{{&all_}} {}

    /// The one that was written or, where cereal has deferred some, all of them.
    [[nodiscard]] Value take() {
        if (all_.size() == 1) {
            return std::move(all_[0]);
        }
        Value several;
        several[deferred_key] = std::move(all_);
        return several;
    }

    void name_next(const char* name) noexcept { name_ = name; }
    Value& put(Value value) {
        Open& top = open_.back();
        const char* name = std::exchange(name_, nullptr);
        auto* array = top.value->get_if<Value::Array>();
        return array != nullptr ? array->emplace_back(std::move(value))
                                : (*top.value)[top.keys.next(name)] = std::move(value);
    }
    void put_count(std::uint64_t count) {
        if (Open& top = open_.back(); top.value->kind() == Value::Kind::object && top.value->empty()) {
            *top.value = Value::Array{};
            top.count = count;
        } else {
            put(count);
        }
    }
    [[nodiscard]] bool is_in_array() const { return open_.back().value->kind() == Value::Kind::array; }
    void open(Value empty) { open_.push_back({&put(std::move(empty))}); }
    void close() {
        if (const Open& top = open_.back(); top.count && *top.count != top.value->size()) {
            Value both;
            both[count_key] = *top.count;
            both[items_key] = std::move(*top.value);
            *top.value = std::move(both);
        }
        open_.pop_back();
    }

private:
    struct Open {
        Value* value = nullptr;
        Keys keys = {};
        std::optional<std::uint64_t> count = {};
    };

    Value all_ = Value::Array{};
    std::vector<Open> open_;
    const char* name_ = nullptr;
};

/// Throws cereal::Exception where the Value lacks what is asked for.
class In : public cereal::InputArchive<In> {
public:
    explicit In(Value value) : cereal::InputArchive<In>{this}, open_{{&all_}} {
        value.contains(deferred_key) ? void(all_ = value.take(deferred_key)) : void(all_.push_back(std::move(value)));
    }

    [[noreturn]] void fail(const std::string& reason) const {
        std::string place;
        for (const Open& open : std::span{open_}.subspan(1)) {
            place += open.place;
        }
        throw cereal::Exception{place.empty() ? reason : "at " + place + ": " + reason};
    }

    void name_next(const char* name) noexcept { name_ = name; }
    const Value& take() {
        Open& top = open_.back();
        const char* name = std::exchange(name_, nullptr);
        const Value* found = nullptr;
        if (const auto* array = top.value->get_if<Value::Array>()) {
            top.place = "[" + std::to_string(top.taken) + "]";
            found = top.taken < array->size() ? &(*array)[top.taken] : nullptr;
        } else {
            const std::string key = top.keys.next(name);
            top.place = "." + key;
            found = top.value->find(key);
        }
        ++top.taken;
        return found != nullptr ? *found : (fail("the save has no such member"), all_);
    }
    template <class T>
    T take_as() {
        Result<T> value = take().as<T>();
        return value.has_value() ? std::move(*value) : (fail(value.error().message), T{});
    }
    /// No more than there are items for, since the game allocates by it.
    std::uint64_t take_count() {
        Open& top = open_.back();
        const Value* count = std::exchange(top.count, nullptr);
        if (top.value->kind() == Value::Kind::array && top.taken == 0 && count == nullptr) {
            return top.value->size();
        }
        const std::uint64_t wanted =
            count != nullptr ? count->as<std::uint64_t>().value_or(UINT64_MAX) : take_as<std::uint64_t>();
        if (wanted > top.value->size() && wanted > largest_member(*top.value)) {
            fail("a count is larger than what follows it");
        }
        return wanted;
    }
    [[nodiscard]] bool is_in_array() const { return open_.back().value->kind() == Value::Kind::array; }
    void open() {
        const Value& value = take();
        if (value.kind() != Value::Kind::object && value.kind() != Value::Kind::array) {
            fail("expected an object or an array");
        }
        open_.push_back(value[items_key].kind() == Value::Kind::array ? Open{&value[items_key], &value[count_key]}
                                                                      : Open{&value});
    }
    void close() { open_.pop_back(); }

private:
    struct Open {
        const Value* value = nullptr;
        const Value* count = nullptr;
        Keys keys = {};
        std::size_t taken = 0;
        /// Of the last that was taken.
        std::string place = {};
    };

    static std::size_t largest_member(const Value& value) {
        std::size_t largest = 0;
        if (const auto* members = value.get_if<Value::Object>()) {
            for (const auto& [key, member] : *members) {
                largest = (std::max)(largest, member.size());
            }
        }
        return largest;
    }

    Value all_;
    std::vector<Open> open_;
    const char* name_ = nullptr;
};

template <class T>
inline constexpr bool is_leaf =
    std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_same_v<T, std::string> || is_a<T, cereal::NameValuePair> ||
    is_a<T, cereal::SizeTag> || is_a<T, cereal::BinaryData> || is_a<T, cereal::DeferredData>;

/// Whether it gets an object or an array of its own.
template <class T>
inline constexpr bool is_node =
    !is_leaf<T> && !cereal::traits::has_minimal_output_serialization<T, Out>::value &&
    !cereal::traits::has_minimal_base_class_serialization<T, cereal::traits::has_minimal_output_serialization,
                                                          Out>::value;

// cereal finds these by their arguments.

template <class T>
    requires is_node<T>
void prologue(Out& out, const T& /*value*/) {
    out.open(Value::Object{});
}
template <class T>
    requires is_node<T>
void epilogue(Out& out, const T& /*value*/) {
    out.close();
}
template <class T>
    requires is_node<T>
void prologue(In& in, const T& /*value*/) {
    in.open();
}
template <class T>
    requires is_node<T>
void epilogue(In& in, const T& /*value*/) {
    in.close();
}

template <class T>
void save(Out& out, const cereal::NameValuePair<T>& pair) {
    out.name_next(pair.name);
    out(pair.value);
}
template <class T>
void load(In& in, cereal::NameValuePair<T>& pair) {
    in.name_next(pair.name);
    in(pair.value);
}

template <class T>
void save(Out& out, const cereal::SizeTag<T>& tag) {
    out.put_count(static_cast<std::uint64_t>(tag.size));
}
template <class T>
void load(In& in, cereal::SizeTag<T>& tag) {
    tag.size = static_cast<std::remove_reference_t<decltype(tag.size)>>(in.take_count());
}

template <class T>
    requires std::is_arithmetic_v<T>
void save(Out& out, const T& number) {
    out.put(static_cast<typename NumberOf<T>::type>(number));
}
template <class T>
    requires std::is_arithmetic_v<T>
void load(In& in, T& number) {
    number = static_cast<T>(in.take_as<typename NumberOf<T>::type>());
}

inline void save(Out& out, const std::string& text) {
    out.put(text);
}
inline void load(In& in, std::string& text) {
    text = in.take_as<std::string>();
}

inline void save(Out& out, const entt::entity& entity) {
    out.put(entity == entt::null ? no_id : Id{entt::to_integral(entity)});
}
inline void load(In& in, entt::entity& entity) {
    const Id id = in.take_as<Id>();
    entity = id == no_id ? entt::entity{entt::null} : static_cast<entt::entity>(id);
}

/// Equal containers must give equal values, or they would count as changed. The order is fixed before anything is
/// written, since cereal tells a class version or a shared object only where it first meets it.
template <class Container>
void save_in_order(Out& out, const Container& container) {
    const auto write = [](Out& to, const typename Container::value_type& item) {
        if constexpr (requires { typename Container::mapped_type; }) {
            to(cereal::make_map_item(item.first, item.second));
        } else {
            to(item);
        }
    };
    std::vector<std::pair<std::string, const typename Container::value_type*>> items;
    for (const auto& item : container) {
        Out apart;
        if constexpr (requires {
                          typename Container::mapped_type;
                          typename Container::insert_return_type;
                      }) {
            apart(item.first);
        } else {
            write(apart, item);
        }
        items.emplace_back(to_json(apart.take()), std::addressof(item));
    }
    std::ranges::stable_sort(items, {}, [](const auto& item) -> const std::string& { return item.first; });
    out.put_count(items.size());
    for (const auto& item : items) {
        write(out, *item.second);
    }
}

template <class... Arguments>
void save(Out& out, const std::unordered_map<Arguments...>& map) {
    save_in_order(out, map);
}
template <class... Arguments>
void save(Out& out, const std::unordered_multimap<Arguments...>& map) {
    save_in_order(out, map);
}
template <class Key, class Hash, class Equal, class Allocator>
void save(Out& out, const std::unordered_set<Key, Hash, Equal, Allocator>& set) {
    save_in_order(out, set);
}
template <class Key, class Hash, class Equal, class Allocator>
void save(Out& out, const std::unordered_multiset<Key, Hash, Equal, Allocator>& set) {
    save_in_order(out, set);
}

/// A block of numbers is saved as those, and any other as its bytes.
template <class Pointer,
          class Part =
              std::remove_cv_t<std::remove_all_extents_t<std::remove_pointer_t<std::remove_reference_t<Pointer>>>>>
using PartOfBlock = std::conditional_t<std::is_arithmetic_v<Part>, Part, unsigned char>;

template <class Pointer>
void save(Out& out, const cereal::BinaryData<Pointer>& block) {
    const bool stands_alone = !out.is_in_array();
    if (stands_alone) {
        out.open(Value::Array{});
    }
    PartOfBlock<Pointer> part{};
    for (std::uint64_t at = 0; at < block.size; at += sizeof part) {
        std::memcpy(&part, static_cast<const char*>(block.data) + at, sizeof part);
        save(out, part);
    }
    if (stands_alone) {
        out.close();
    }
}
template <class Pointer>
void load(In& in, cereal::BinaryData<Pointer>& block) {
    const bool stands_alone = !in.is_in_array();
    if (stands_alone) {
        in.open();
    }
    PartOfBlock<Pointer> part{};
    for (std::uint64_t at = 0; at < block.size; at += sizeof part) {
        load(in, part);
        std::memcpy(static_cast<char*>(block.data) + at, &part, sizeof part);
    }
    if (stands_alone) {
        in.close();
    }
}

} // namespace keepsake::detail::cereal_archives

CEREAL_REGISTER_ARCHIVE(keepsake::detail::cereal_archives::Out)
CEREAL_REGISTER_ARCHIVE(keepsake::detail::cereal_archives::In)
CEREAL_SETUP_ARCHIVE_TRAITS(keepsake::detail::cereal_archives::In, keepsake::detail::cereal_archives::Out)

// Else cereal would take it for a plain enum.
template <>
struct cereal::specialize<keepsake::detail::cereal_archives::Out, entt::entity,
                          cereal::specialization::non_member_load_save> {};
template <>
struct cereal::specialize<keepsake::detail::cereal_archives::In, entt::entity,
                          cereal::specialization::non_member_load_save> {};
