#pragma once

#include "format/document/value_reader.hpp"
#include "layout/value_codec.hpp"
#include "layout/value_mark.hpp"

#include <algorithm>

namespace keepsake::detail {

/// Turns a part of a document into an encoded Value without building the Value, as long as nothing is amiss. As with
/// RowParser, the caller goes back and asks a ValueReader what is. References keep the id that the document gives.
template <class Reader>
class ValueTranscoder {
public:
    ValueTranscoder(Reader& in, const Limits& limits) : in_{in}, limits_{limits} {}

    /// `levels` is the nesting that the value may have.
    [[nodiscard]] bool transcode(std::size_t levels, ByteWriter& out) {
        out_ = &out;
        keys_.clear();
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
                keys_.resize(first_key);
                out_->truncate(count_at - 1);
                return copy_through_value(start, levels);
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
        if (may_repeat && has_repeat(std::span{keys_}.subspan(first_key))) {
            return false;
        }
        out_->replace_varint(count_at, keys_.size() - first_key);
        keys_.resize(first_key);
        return true;
    }

    [[nodiscard]] bool has_repeat(std::span<std::size_t> keys) const {
        const auto text = [&](std::size_t at) { return ByteReader{out_->since(at)}.string().text(); };
        std::ranges::sort(keys, {}, text);
        return std::ranges::adjacent_find(keys, {}, text) != keys.end();
    }

    /// For an object that stands for another kind of value.
    bool copy_through_value(std::size_t start, std::size_t levels) {
        in_.seek(start);
        Limits limits = limits_;
        limits.max_nesting = levels;
        Problems problems{{.strict = true, .limits = limits}};
        pending_.clear();
        Value value = ValueReader{in_, pending_, problems}.read({});
        if (!pending_.empty() && !problems.failed()) {
            resolve_by_id(value, pending_, problems);
        }
        encode_value(value, *out_);
        return !problems.failed();
    }

    Reader& in_;
    const Limits& limits_;
    ByteWriter* out_ = nullptr;
    /// Where the keys of the open objects are in the output.
    std::vector<std::size_t> keys_;
    PendingReferences pending_;
};

} // namespace keepsake::detail
