#pragma once

/// @file
/// A tree of data without C++ types, as migrations, scene data and tools see it.

#include <keepsake/bytes.hpp>
#include <keepsake/date.hpp>
#include <keepsake/id.hpp>
#include <keepsake/result.hpp>

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace keepsake {

/// Data without a C++ type: scene data, metadata, and whatever the schema does not know.
/// Copies are deep. Any threads may read one Value; writing needs it alone.
class Value {
public:
    /// What a Value holds.
    enum class Kind : std::uint8_t {
        null,      ///< What a default Value is.
        boolean,   ///< Not a number: as() does not convert between them.
        number,    ///< Integers are exact to 64 bits, and 2 equals 2.0.
        string,    ///< Text, as a std::string.
        bytes,     ///< Binary data, as Bytes.
        date,      ///< A Date.
        reference, ///< An entity's Id. Loads remap it.
        array,     ///< An Array.
        object,    ///< An Object, with text keys.
        map,       ///< A Map, with keys of any kind.
        set,       ///< A Set.
        extension, ///< An Extension.
    };

    /// Values in order, of any mix of kinds.
    using Array = std::vector<Value>;

    /// Values by text key, in the order they were added. References to members stay valid, as in a std::map.
    class Object {
    public:
        /// A key and its value. To rename one, take() it and add it again.
        using Member = std::pair<const std::string, Value>;
        /// Stays valid until its member is removed.
        using iterator = std::list<Member>::iterator;
        /// Stays valid until its member is removed.
        using const_iterator = std::list<Member>::const_iterator;

        /// Empty, and allocates nothing.
        Object() noexcept;
        /// Of a key that comes twice, the last value stays.
        Object(std::initializer_list<Member> members);
        Object(const Object& other);
        Object(Object&& other) noexcept;
        Object& operator=(const Object& other);
        Object& operator=(Object&& other) noexcept;
        ~Object();

        /// Adds a null if the key is new.
        Value& operator[](std::string_view key);
        /// Null if there is no such member.
        [[nodiscard]] Value* find(std::string_view key);
        /// Null if there is no such member.
        [[nodiscard]] const Value* find(std::string_view key) const;
        /// Removes a member and returns it; null if there is none.
        Value take(std::string_view key);
        /// False if there was none.
        bool erase(std::string_view key);
        /// Keeps some memory, so that filling the object with the same keys again allocates nothing.
        void clear();

        /// Members that hold null count too.
        [[nodiscard]] std::size_t size() const noexcept { return members_.size(); }
        /// Whether it has no members.
        [[nodiscard]] bool empty() const noexcept { return size() == 0; }
        /// The member that was added first.
        [[nodiscard]] iterator begin() noexcept { return members_.begin(); }
        /// Past the member that was added last.
        [[nodiscard]] iterator end() noexcept { return members_.end(); }
        /// The member that was added first.
        [[nodiscard]] const_iterator begin() const noexcept { return members_.begin(); }
        /// Past the member that was added last.
        [[nodiscard]] const_iterator end() const noexcept { return members_.end(); }

    private:
        struct Aids;
        [[nodiscard]] iterator locate(std::string_view key);
        void remove(iterator member);
        Member& add(std::string_view key);

        std::list<Member> members_;
        std::unique_ptr<Aids> aids_;
    };

    /// Values by keys of any kind, in the order they were added. Look-ups take linear time.
    struct Map {
        /// Code that edits them directly must keep the keys distinct.
        std::vector<std::pair<Value, Value>> entries;

        Map() = default;
        /// Of a key that comes twice, the last value stays.
        Map(std::initializer_list<std::pair<Value, Value>> items);
        /// Adds a null if the key is new.
        Value& operator[](const Value& key);
        /// Null if there is no such key. The pointer lasts until the entries change.
        [[nodiscard]] const Value* find(const Value& key) const;
    };

    /// Distinct values, in the order they were added. Look-ups take linear time.
    struct Set {
        /// Code that edits them directly must keep them distinct.
        std::vector<Value> elements;

        Set() = default;
        /// Repeats are dropped.
        Set(std::initializer_list<Value> items);
        /// False if it was there already.
        bool insert(Value element);
        /// By Value's equality, so 2 finds 2.0.
        [[nodiscard]] bool contains(const Value& element) const;
    };

    /// A MessagePack extension that another program wrote, kept as it is.
    struct Extension {
        /// MessagePack's number for the extension.
        std::int8_t type = 0;
        /// The payload, which Keepsake does not look into.
        Bytes data;
    };

    /// Null.
    Value() noexcept : state_{nullptr} {}
    /// Null.
    Value(std::nullptr_t) noexcept : Value{} {}
    /// Stays a float, so that JSON shows 0.1f as 0.1.
    Value(float number) noexcept : state_{number} {}
    /// Any double, NaN and the infinities included.
    Value(double number) noexcept : state_{number} {}
    /// Copies the text, which must not be null.
    Value(const char* text);
    /// Copies the text.
    Value(std::string_view text);
    /// Text, which should be UTF-8. For other data use Bytes.
    Value(std::string text) noexcept;
    /// Binary data, a kind apart from text.
    Value(Bytes bytes) noexcept;
    /// A date, a kind apart from text and numbers.
    Value(Date date) noexcept;
    /// `no_id` gives null.
    Value(Id reference) noexcept;
    /// An array. Write `Value::Array{}` for an empty one.
    Value(Array array) noexcept;
    /// An object. Write `Value::Object{}` for an empty one.
    Value(Object object) noexcept;
    /// A map, which stays one even if all its keys are text.
    Value(Map map) noexcept;
    /// A set, which unlike an array compares in any order.
    Value(Set set) noexcept;
    /// An extension, kept byte for byte.
    Value(Extension extension) noexcept;

    /// A boolean from a bool, and an exact number from any other integer, `char` included.
    template <std::integral T>
    Value(T number) noexcept {
        if constexpr (std::same_as<T, bool>) {
            std::construct_at(&state_, number);
        } else if constexpr (std::is_signed_v<T>) {
            std::construct_at(&state_, std::int64_t{number});
        } else if (std::uint64_t{number} >> 63 == 0) {
            std::construct_at(&state_, static_cast<std::int64_t>(number));
        } else {
            std::construct_at(&state_, std::uint64_t{number});
        }
    }

    /// A date, as from Date::from.
    template <class Duration>
    Value(std::chrono::sys_time<Duration> time) : Value{Date::from(time)} {}

    Value(const Value& other);
    Value(Value&& other) noexcept;
    /// `other` may be a part of this value.
    Value& operator=(const Value& other);
    /// `other` may be a part of this value.
    Value& operator=(Value&& other) noexcept;
    ~Value() {
        if (!is_scalar()) {
            destroy();
        }
    }

    /// Integers, floats and doubles are all Kind::number; visit() tells them apart.
    [[nodiscard]] Kind kind() const noexcept;
    /// True for null alone, and not for an empty string or container.
    [[nodiscard]] bool is_null() const noexcept { return state_.index() == 0; }

    /// Converts to bool, an integer, float, double, std::string, Bytes, Date or Id.
    /// Fails on another kind, on a fraction for an integer, and on a number that does not fit.
    template <class T>
    Result<T> as() const {
        if constexpr (std::integral<T> && !std::same_as<T, bool>) {
            // The brackets keep the macros of <windows.h> away.
            constexpr std::int64_t min = (std::numeric_limits<T>::min)();
            constexpr std::uint64_t max = (std::numeric_limits<T>::max)();
            if (const auto* number = std::get_if<std::int64_t>(&state_);
                number != nullptr && *number >= min && std::cmp_less_equal(*number, max)) {
                return static_cast<T>(*number);
            }
            const Result<std::uint64_t> bits = as_integer(min, max);
            return bits ? Result<T>{static_cast<T>(*bits)} : Result<T>{bits.error()};
        } else {
            return convert(std::type_identity<T>{});
        }
    }

    /// The std::string, Bytes, Date, Id, Array, Object, Map, Set or Extension inside; null for any other kind.
    template <class T>
        requires(!std::is_arithmetic_v<T>)
    [[nodiscard]] T* get_if() noexcept {
        return std::get_if<T>(&state_);
    }
    /// What is inside, to read; null if it is not a T.
    template <class T>
        requires(!std::is_arithmetic_v<T>)
    [[nodiscard]] const T* get_if() const noexcept {
        return std::get_if<T>(&state_);
    }

    /// An object's member, added as null if it is new. A null becomes an object; any other kind is a mistake.
    Value& operator[](std::string_view key);
    /// Null if there is no such member.
    const Value& operator[](std::string_view key) const;
    /// An array's element, which must exist.
    Value& operator[](std::size_t index);
    /// Null if there is no such element.
    const Value& operator[](std::size_t index) const;

    /// An object's member. Null if there is none, or this is no object.
    [[nodiscard]] Value* find(std::string_view key);
    /// An object's member. Null if there is none, or this is no object.
    [[nodiscard]] const Value* find(std::string_view key) const;
    /// Whether this is an object with that member, even one that holds null.
    [[nodiscard]] bool contains(std::string_view key) const { return find(key) != nullptr; }
    /// Removes a member and returns it; null if there is none.
    Value take(std::string_view key);
    /// Removes a member. False if there was none, or this is no object.
    bool erase(std::string_view key);
    /// Appends to an array. A null becomes an array; any other kind is a mistake.
    void push_back(Value element);

    /// The count of an array, object, map or set; 0 for the rest.
    [[nodiscard]] std::size_t size() const noexcept;
    /// Whether size() is 0, as it is for any string or number.
    [[nodiscard]] bool empty() const noexcept { return size() == 0; }

    /// Calls `visitor` with what is inside: std::nullptr_t, bool, std::int64_t, std::uint64_t (above the range of
    /// std::int64_t only), float, double, or one of get_if's types.
    template <class Visitor>
    decltype(auto) visit(Visitor&& visitor) const {
        return std::visit(std::forward<Visitor>(visitor), state_);
    }

    /// Equal content: objects, maps and sets in any order, a float by its shortest decimal, and NaN equal to NaN.
    friend bool operator==(const Value& left, const Value& right);

private:
    using State = std::variant<std::nullptr_t, bool, std::int64_t, std::uint64_t, float, double, std::string, Bytes,
                               Date, Id, Array, Object, Map, Set, Extension>;

    /// Null, a bool or a number: nothing to free.
    [[nodiscard]] bool is_scalar() const noexcept { return state_.index() < 6; }
    void destroy() noexcept;
    Result<std::uint64_t> as_integer(std::int64_t min, std::uint64_t max) const;
    Result<bool> convert(std::type_identity<bool>) const;
    Result<float> convert(std::type_identity<float>) const;
    Result<double> convert(std::type_identity<double>) const;
    Result<std::string> convert(std::type_identity<std::string>) const;
    Result<Bytes> convert(std::type_identity<Bytes>) const;
    Result<Date> convert(std::type_identity<Date>) const;
    Result<Id> convert(std::type_identity<Id>) const;

    // In a union so that scalars can skip the variant's destructor and moves, which are calls through a table.
    union {
        State state_; // NOLINT(readability-identifier-naming): private, through the anonymous union.
    };
};

} // namespace keepsake
