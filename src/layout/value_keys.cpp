#include "layout/value_keys.hpp"

#include "base/text.hpp"
#include "base/value_tools.hpp"
#include "layout/value_codec.hpp"
#include "layout/value_mark.hpp"

#include <algorithm>
#include <bit>

namespace keepsake::detail {
namespace {

/// Works on the bytes, because a Value takes many times their memory.
class KeyChecker {
public:
    explicit KeyChecker(ByteView value) : in_{value} {}

    Result<void> check() {
        switch (next_mark()) {
        case Mark::object:
            return check_object();
        case Mark::array:
        case Mark::map:
        case Mark::set:
            return check_entries();
        default:
            skip_value(in_, 0);
            return {};
        }
    }

private:
    [[nodiscard]] Mark next_mark() const noexcept { return static_cast<Mark>(*in_.position()); }

    static Error twice(const Value& key) { return {ErrorCode::duplicate, concat("duplicate key ", describe(key))}; }

    Result<void> check_object() {
        in_.bytes(1);
        const auto first = std::ssize(names_);
        for (std::size_t left = in_.count(); left != 0; --left) {
            names_.push_back(in_.string().text());
            if (Result<void> member = check(); !member) {
                return member;
            }
        }
        std::sort(names_.begin() + first, names_.end());
        if (const auto found = std::adjacent_find(names_.begin() + first, names_.end()); found != names_.end()) {
            return twice(*found);
        }
        names_.erase(names_.begin() + first, names_.end());
        return {};
    }

    Result<void> check_entries() {
        const auto mark = in_.get<Mark>();
        const std::size_t parts = mark == Mark::map ? 2 : 1;
        Value set = Value::Set{};
        Value::Array& keys = set.get_if<Value::Set>()->elements;
        const Value* repeated = nullptr;
        for (std::size_t i = 0, count = in_.count() * parts; i < count && repeated == nullptr; ++i) {
            if (mark == Mark::array || i % parts != 0 || next_mark() >= Mark::array) {
                if (Result<void> part = check(); !part) {
                    return part;
                }
                continue;
            }
            keys.push_back(decode_value(in_));
            // Now and then, because equal keys compress to nothing and so there may be any number.
            constexpr std::size_t many = 1024;
            repeated = keys.size() >= many && std::has_single_bit(keys.size()) ? repeated_key(set) : nullptr;
        }
        repeated = repeated_key(set);
        return repeated != nullptr ? twice(*repeated) : Result<void>{};
    }

    ByteReader in_;
    /// The keys so far of the objects that are open.
    std::vector<std::string_view> names_;
};

} // namespace

Result<void> check_distinct_keys(ByteView value) {
    return KeyChecker{value}.check();
}

} // namespace keepsake::detail
