#pragma once

#include "base/byte_io.hpp"
#include "format/document/syntax.hpp"
#include "layout/layout.hpp"

#include <vector>

// Most of a document is keys and brackets that repeat from one entity to the next, whoever wrote it. Once the parser
// has been through such a stretch key by key, it keeps a view of it. Where the same bytes come at the same place again,
// they mean the same, and one comparison passes over them. Anything else is parsed key by key.

namespace keepsake::detail {

/// Whether the `left` bytes at `at` start with the text. It looks at the end first, where precedents differ most.
[[nodiscard]] inline bool goes_on_with(const void* at, std::size_t left, ByteView text) noexcept {
    const auto* in = static_cast<const std::byte*>(at);
    const auto same = [&]<class Word>(Word, std::size_t offset) {
        return load_unaligned<Word>(in + offset) == load_unaligned<Word>(text.data() + offset);
    };
    const std::size_t size = text.size();
    if (size > left) {
        return false;
    }
    if (size < 8) {
        return size >= 4 ? same(std::uint32_t{}, size - 4) && same(std::uint32_t{}, 0)
                         : size == 0 || (same(char{}, size - 1) && same(char{}, size / 2) && same(char{}, 0));
    }
    bool is_same = same(std::uint64_t{}, size - 8);
    for (std::size_t offset = 0; is_same && offset < size - 8; offset += 8) {
        is_same = same(std::uint64_t{}, offset);
    }
    return is_same;
}

/// Where the parser is in an object of the document's own.
struct KeyState {
    Cursor cursor;
    /// A bit for each known key that it has had.
    unsigned seen = 0;
    /// The number of the key that would come next in our own order.
    std::size_t expected = 0;
};

/// Members of an object that store nothing, up to the value of one that does. Empty if there is no precedent.
struct KeysPrecedent {
    ByteView text;
    KeyState before;
    KeyState after;
    /// Whether it goes to the end of the object instead.
    bool closes = false;
};

/// A component's data, cut at the values that have to be parsed. A number or a bool that has been the same in every
/// row so far, as a scale often is, counts as a part of the text.
struct RowPrecedent {
    struct Step {
        ByteView text;
        /// How many bytes of `constants` the text stands for.
        std::size_t constant_size = 0;
        /// Of the value that follows; null for the last step.
        const Layout* value = nullptr;
        /// Of nesting, that the value may use.
        std::size_t levels = 0;
    };

    /// Empty if there is no precedent.
    std::vector<Step> steps;
    /// Parts of a row, in the order of the steps.
    Bytes constants;
    /// For each value of the layout, its one spelling so far; empty once it has had another.
    std::vector<ByteView> spellings;
};

} // namespace keepsake::detail
