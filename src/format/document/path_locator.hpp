#pragma once

#include "format/document/value_reader.hpp"

namespace keepsake::detail {

/// Finds the place of a field by reading its component again. Only problems pay for this, so a load keeps no more than
/// one offset for each row.
template <class Reader>
class PathFollower {
public:
    explicit PathFollower(ByteView input) : input_{input}, budget_{input.size() * 8 + (std::size_t{16} << 20)} {}

    std::size_t follow(std::size_t offset, const Path& path) {
        Reader in{input_};
        in.mend_text();
        in.seek(offset);
        in.peek();
        const std::size_t start = in.offset();
        std::size_t reached = start;
        // Thousands of problems at the end of one huge array would otherwise take quadratic time.
        for (auto step = path.begin(); step != path.end() && budget_ != 0 && take(in, *step); ++step) {
            in.peek();
            reached = in.offset();
        }
        budget_ -= std::min(budget_, in.offset() - start);
        return reached;
    }

private:
    static bool take(Reader& in, const PathStep& step) {
        if (const auto* key = std::get_if<std::string>(&step)) {
            // In a map's entry, a field is one of its value.
            return (in.peek() != Token::array || to_element(in, 1)) && to_member(in, *key);
        }
        return (in.peek() != Token::object || to_member(in, "value")) &&
               to_element(in, *std::get_if<std::size_t>(&step));
    }

    static bool to_member(Reader& in, std::string_view wanted) {
        if (in.peek() != Token::object) {
            return false;
        }
        std::string_view key;
        for (Cursor cursor = in.enter(); in.next(cursor) && in.key(key); skip_next(in, SIZE_MAX)) {
            if (key == wanted) {
                return true;
            }
        }
        return false;
    }

    static bool to_element(Reader& in, std::size_t index) {
        if (in.peek() != Token::array) {
            return false;
        }
        for (Cursor cursor = in.enter(); in.next(cursor); skip_next(in, SIZE_MAX)) {
            if (index-- == 0) {
                return true;
            }
        }
        return false;
    }

    ByteView input_;
    std::size_t budget_;
};

} // namespace keepsake::detail
