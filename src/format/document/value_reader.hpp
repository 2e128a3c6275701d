#pragma once

#include "base/text.hpp"
#include "base/value_tools.hpp"
#include "format/document/marks.hpp"
#include "format/document/syntax.hpp"

#include <vector>

namespace keepsake::detail {

/// Passes over one value, checking its syntax, without recursion. False if it is nested deeper than `levels`.
template <class Reader>
bool skip_next(Reader& in, std::size_t levels) {
    std::vector<Cursor> open;
    std::string_view text;
    // MessagePack may have any value as a key, and then the member's own value is still to come.
    std::vector<bool> value_owed;
    while (true) {
        if (const Token token = in.peek(); token == Token::array || token == Token::object) {
            if (open.size() >= levels) {
                return false;
            }
            open.push_back(in.enter());
            value_owed.push_back(false);
        } else if (!in.read(text)) {
            in.scalar();
        }
        while (!open.empty() && !value_owed.back() && !in.next(open.back())) {
            open.pop_back();
            value_owed.pop_back();
        }
        if (open.empty() || in.error()) {
            static_cast<void>(in.take_remark());
            return true;
        }
        value_owed.back() = !value_owed.back() && open.back().is_object && !in.key(text);
    }
}

/// A document spends up to three levels on one level of a value: a Map's object, its array, and the pair.
[[nodiscard]] constexpr std::size_t document_levels(std::size_t value_levels) noexcept {
    return std::min<std::size_t>(value_levels, SIZE_MAX / 4) * 3 + 3;
}

/// Reads any part of a document as a Value.
template <class Reader>
class ValueReader {
public:
    struct Context {
        Id entity = no_id;
        std::string_view subject = {};
        /// The outermost object only holds the values, so it is no level of theirs; and deeper down, as in any
        /// JSON, a key may come twice.
        bool is_scene_data = false;
        /// Levels that only wrap the values, and so do not count against the limit.
        std::size_t wrapping = 0;
    };

    ValueReader(Reader& in, PendingReferences& pending, Problems& problems)
        : in_{in}, pending_{pending}, problems_{problems} {}

    /// Reports the reader's error, if it has one, once. What came before it can still be checked.
    void report_syntax_error(const Context& context) {
        context_ = context;
        report_syntax_error();
    }

    Value read(const Context& context) {
        context_ = context;
        in_.peek();
        const std::size_t start = in_.offset();
        const std::size_t levels = std::min(problems_.limits().max_nesting, SIZE_MAX / 4) + context.wrapping;
        std::size_t height = 0;
        Value value = read_next(document_levels(levels), 0, height);
        if (height > levels && !(context.is_scene_data && height - 1 == levels)) {
            problems_.stop(nested_too_deep(problems_.limits()), place(start));
        }
        return value;
    }

private:
    [[nodiscard]] Place place(std::size_t offset) const {
        // In a value that is read whole, no subject comes before the first key.
        const std::string path = to_string(trail_.path());
        const bool starts_bare = context_.subject.empty() && path.starts_with('.');
        return {offset, context_.entity, std::string{context_.subject} + path.substr(starts_bare ? 1 : 0)};
    }

    void report_syntax_error() {
        if (in_.error() && !std::exchange(reported_, true)) {
            problems_.fail(in_.error()->error, place(in_.error()->offset));
        }
    }

    [[nodiscard]] bool going() const noexcept { return !problems_.stopped() && !in_.error(); }

    /// `height` rises to the levels of nesting that the value has.
    Value read_next(std::size_t levels, std::size_t depth, std::size_t& height) {
        const Token token = in_.peek();
        const std::size_t start = in_.offset();
        if (token != Token::array && token != Token::object) {
            return read_scalar(start);
        }
        if (depth >= levels) {
            problems_.stop(nested_too_deep(problems_.limits()),
                           {start, context_.entity, std::string{context_.subject}});
            return {};
        }
        std::size_t below = 0;
        const auto child = [&] { return read_next(levels, depth + 1, below); };
        Value value = token == Token::array ? read_array(child) : read_object(child, depth);
        report_syntax_error();
        std::size_t own = below + 1;
        if (token == Token::object && going() && (value.contains("__type") || value.contains("__entityRef"))) {
            own -= std::min(own, resolve_mark(value, start));
        }
        height = std::max(height, own);
        return value;
    }

    Value read_scalar(std::size_t start) {
        Value value = in_.scalar();
        if (const std::optional<Error> remark = in_.take_remark()) {
            remark->code == ErrorCode::ambiguous ? problems_.warn(*remark, place(start))
                                                 : problems_.fail(*remark, place(start));
        }
        report_syntax_error();
        return value;
    }

    Value read_array(FunctionRef<Value()> child) {
        Value::Array array;
        for (Cursor cursor = in_.enter(); going() && in_.next(cursor);) {
            const Trail::Step step{trail_, array.size()};
            array.push_back(child());
        }
        return array;
    }

    Value read_object(FunctionRef<Value()> child, std::size_t depth) {
        Value::Object object;
        for (Cursor cursor = in_.enter(); going() && in_.next(cursor);) {
            const std::size_t start = in_.offset();
            std::string_view key;
            if (!in_.key(key)) {
                return in_.error() ? Value{} : read_map(object, cursor, child);
            }
            const std::size_t before = object.size();
            Value& member = object[key];
            if (object.size() == before) {
                report_duplicate(key, start, depth);
            }
            // The reader's view of the key does not last, but a new member's does.
            const Trail::Step step{trail_, std::prev(object.end())->first};
            member = child();
            if (in_.error() && object.size() != before) {
                object.erase(std::string{std::prev(object.end())->first}); // Only what is whole can be checked further.
            }
        }
        return object;
    }

    /// The rest of a MessagePack map that turned out to have a key that is not text.
    Value read_map(Value::Object& so_far, Cursor& cursor, FunctionRef<Value()> child) {
        const std::size_t start = in_.offset();
        Value::Map map;
        for (auto& [key, member] : so_far) {
            map.entries.emplace_back(key, std::move(member));
        }
        do {
            Value key = child();
            map.entries.emplace_back(std::move(key), child());
        } while (going() && in_.next(cursor));
        Value value = std::move(map);
        if (const Value* key = repeated_key(value)) {
            problems_.fail({ErrorCode::duplicate, concat("duplicate key ", describe(*key))}, place(start));
        }
        return value;
    }

    void report_duplicate(std::string_view key, std::size_t offset, std::size_t depth) {
        if (context_.is_scene_data && depth != 0) {
            problems_.warn({ErrorCode::duplicate, concat("duplicate key ", quote(key), "; the last one counts")},
                           place(offset));
        } else {
            problems_.fail({ErrorCode::duplicate, concat("duplicate key ", quote(key))}, place(offset));
        }
    }

    /// Returns the levels that the mark took.
    std::size_t resolve_mark(Value& value, std::size_t start) {
        Result<Unmarked> unmarked = unmark(std::exchange(value, {}), pending_);
        if (!unmarked) {
            problems_.fail(unmarked.error(), place(start));
            return 0;
        }
        if (unmarked->warning) {
            problems_.warn(std::move(*unmarked->warning), place(start));
        }
        value = std::move(unmarked->value);
        return unmarked->levels;
    }

    Reader& in_;
    PendingReferences& pending_;
    Problems& problems_;
    Context context_;
    Trail trail_;
    bool reported_ = false;
};

/// References keep the id that the document gives them: there are no entities to look a guid up in.
template <class Reader>
Value read_whole_value(ByteView input, std::size_t wrapping, Problems& problems) {
    Reader in{input};
    PendingReferences pending;
    ValueReader<Reader> values{in, pending, problems};
    Value value = values.read({.wrapping = wrapping});
    if (!problems.stopped()) {
        in.finish();
    }
    values.report_syntax_error({});
    if (!pending.empty() && !problems.failed()) {
        resolve_by_id(value, pending, problems);
    }
    return value;
}

} // namespace keepsake::detail
