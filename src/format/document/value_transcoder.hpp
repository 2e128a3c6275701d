#pragma once

#include "format/document/value_reader.hpp"
#include "layout/value_codec.hpp"
#include "layout/value_mark.hpp"

#include <algorithm>
#include <deque>

namespace keepsake::detail {

/// Turns a part of a document into an encoded Value without building the Value, as long as nothing is amiss. As with
/// RowParser, the caller goes back and asks a ValueReader what is.
template <class Reader>
class ValueTranscoder {
public:
    /// References go to `deferred`. Without it they keep the id that the document gives.
    ValueTranscoder(Reader& in, const Limits& limits, PendingReferences* deferred = nullptr)
        : in_{in}, limits_{limits}, deferred_{deferred} {}

    /// `levels` is the nesting that the value may have.
    [[nodiscard]] bool transcode(std::size_t levels, ByteWriter& out) {
        out_ = &out;
        keys_.clear();
        failed_ = false;
        return copy(levels) && !in_.error();
    }

private:
    bool copy(std::size_t levels) {
        const Token token = in_.peek();
        if (token == Token::array || token == Token::object) {
            return levels != 0 && (token == Token::array ? copy_array(levels) : copy_object(levels));
        }
        if (std::string_view text; in_.read(text)) {
            out_->put(Mark::string);
            out_->put_string(text);
            return !in_.error();
        }
        encode_value(in_.scalar(), *out_);
        return !in_.take_remark() && !in_.error();
    }

    /// Returns where the count goes.
    std::size_t open(Mark mark) {
        out_->put(mark);
        out_->put_varint(0);
        return out_->size() - 1;
    }

    bool copy_array(std::size_t levels) {
        const std::size_t count_at = open(Mark::array);
        std::size_t count = 0;
        for (Cursor cursor = in_.enter(); in_.next(cursor); ++count) {
            if (!copy(levels - 1)) {
                return false;
            }
        }
        out_->replace_varint(count_at, count);
        return true;
    }

    bool copy_object(std::size_t levels) {
        const std::size_t start = in_.offset();
        const std::size_t count_at = open(Mark::object);
        const std::size_t first_key = keys_.size();
        // A bit for each key by its size and its ends, which tells nearly all keys of one object apart.
        std::uint64_t seen = 0;
        bool may_repeat = false;
        for (Cursor cursor = in_.enter(); in_.next(cursor);) {
            std::string_view key;
            if (!in_.key(key) || key == "__type" || key == "__entityRef") {
                const auto start_over = [&] {
                    keys_.resize(first_key);
                    out_->truncate(count_at - 1);
                    in_.seek(start);
                    return !in_.error() && !failed_;
                };
                return (start_over() && copy_map_or_set(levels)) || (start_over() && copy_through_value(levels));
            }
            const std::size_t sum =
                key.empty() ? 0 : key.size() * 7 + static_cast<std::size_t>(key[0] * 3 + key.back());
            const std::uint64_t bit = std::uint64_t{1} << sum % 64;
            may_repeat = (std::exchange(seen, seen | bit) & bit) != 0 || may_repeat;
            keys_.push_back(out_->size());
            out_->put_string(key);
            if (!copy(levels - 1)) {
                return false;
            }
        }
        if (may_repeat && has_repeat(first_key, [](ByteReader& key) { key.string(); })) {
            return false;
        }
        out_->replace_varint(count_at, keys_.size() - first_key);
        keys_.resize(first_key);
        return true;
    }

    /// Among `keys_` from `first` on, by their bytes. `skip` passes over one.
    bool has_repeat(std::size_t first, FunctionRef<void(ByteReader&)> skip) {
        const auto text = [&](std::size_t at) {
            ByteReader key{out_->since(at)};
            const std::byte* start = key.position();
            skip(key);
            return key.since(start).text();
        };
        const auto begin = keys_.begin() + static_cast<std::ptrdiff_t>(first);
        std::ranges::sort(begin, keys_.end(), {}, text);
        return std::ranges::adjacent_find(begin, keys_.end(), {}, text) != keys_.end();
    }

    bool member(Cursor& cursor, std::string_view wanted) {
        std::string_view key;
        return in_.next(cursor) && in_.key(key) && key == wanted;
    }

    /// Only one whose keys are integers or strings, which are equal just when their bytes are.
    bool copy_map_or_set(std::size_t levels) {
        Cursor outer = in_.enter();
        std::string_view type;
        if (!member(outer, "__type") || !in_.read(type) || (type != "Map" && type != "Set")) {
            return false;
        }
        const bool is_map = type == "Map";
        if (!member(outer, "value") || in_.peek() != Token::array) {
            return false;
        }
        const std::size_t count_at = open(is_map ? Mark::map : Mark::set);
        const std::size_t first_key = keys_.size();
        for (Cursor entries = in_.enter(); in_.next(entries);) {
            if (!(is_map ? copy_pair(levels - 1) : copy_key())) {
                return false;
            }
        }
        if (in_.next(outer) || has_repeat(first_key, [](ByteReader& key) { skip_value(key, 0); })) {
            return false;
        }
        out_->replace_varint(count_at, keys_.size() - first_key);
        keys_.resize(first_key);
        return true;
    }

    bool copy_pair(std::size_t levels) {
        if (in_.peek() != Token::array) {
            return false;
        }
        Cursor pair = in_.enter();
        return in_.next(pair) && copy_key() && in_.next(pair) && copy(levels) && !in_.next(pair);
    }

    bool copy_key() {
        keys_.push_back(out_->size());
        if (!copy(0)) {
            return false;
        }
        const auto mark = static_cast<Mark>(out_->since(keys_.back()).front());
        return mark == Mark::integer || mark == Mark::string;
    }

    /// For an object that stands for another kind of value.
    bool copy_through_value(std::size_t levels) {
        Limits limits = limits_;
        limits.max_nesting = levels;
        Problems problems{{.strict = true, .limits = limits}};
        pending_.clear();
        Value value = ValueReader{in_, deferred_ != nullptr ? *deferred_ : pending_, problems}.read({});
        if (!pending_.empty() && !problems.failed()) {
            resolve_by_id(value, pending_, problems);
        }
        encode_value(value, *out_);
        failed_ = problems.failed();
        return !failed_;
    }

    Reader& in_;
    const Limits& limits_;
    PendingReferences* deferred_;
    ByteWriter* out_ = nullptr;
    /// Where the keys of the open objects are in the output.
    std::deque<std::size_t> keys_;
    /// Something is amiss, so the maps around it need not be tried again as Values.
    bool failed_ = false;
    PendingReferences pending_;
};

} // namespace keepsake::detail
