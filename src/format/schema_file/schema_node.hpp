#pragma once

#include "base/path.hpp"
#include "base/text.hpp"
#include "base/value_tools.hpp"

#include <keepsake/detail/function_ref.hpp>
#include <keepsake/value.hpp>

#include <initializer_list>
#include <optional>
#include <string>

namespace keepsake::detail {

/// A value of a file that knows its place. The first fault sticks; after it, reads give stand-ins and loops end.
class SchemaNode {
public:
    SchemaNode(const Value& root, std::optional<Fault>& fault) noexcept : value_{&root}, fault_{&fault} {}

    [[nodiscard]] const Value& value() const noexcept { return *value_; }
    [[nodiscard]] bool ok() const noexcept { return !*fault_; }
    [[nodiscard]] bool has(std::string_view key) const { return value_->contains(key); }
    /// Null if there is no such member or element.
    [[nodiscard]] SchemaNode operator[](std::string_view key) const {
        return {*this, (*value_)[key], std::string{key}};
    }
    [[nodiscard]] SchemaNode operator[](std::size_t index) const { return {*this, (*value_)[index], index}; }

    void fail(Error error) const;
    // These fail unless what they ask holds, and return ok().
    bool require(bool condition, std::string_view complaint, ErrorCode code = ErrorCode::malformed) const;
    bool expect(bool condition, std::string_view what) const;
    /// An object with no other keys.
    bool expect_keys(std::initializer_list<std::string_view> keys) const;
    bool expect_pair(std::string_view what) const;

    /// A null is as good as an empty one.
    void each_member(FunctionRef<void(const std::string&, const SchemaNode&)> visit) const;
    void each_element(FunctionRef<void(const SchemaNode&)> visit) const;

    [[nodiscard]] std::string text() const;

    template <std::integral T>
    [[nodiscard]] T at_least(T least) const {
        const Result<T> number = value_->as<T>();
        return expect(number && *number >= least,
                      concat("an integer from ", least, " to ", std::numeric_limits<T>::max()))
                   ? *number
                   : least;
    }

private:
    SchemaNode(const SchemaNode& parent, const Value& value, PathStep step);

    const Value* value_;
    std::optional<Fault>* fault_;
    Path path_;
    /// The file lacks the last key of the path, so the null is only a stand-in.
    bool is_absent_ = false;
};

} // namespace keepsake::detail
