#include "base/text.hpp"

#include <keepsake/detail/random_engines.hpp>

#include <algorithm>
#include <charconv>
#include <locale>
#include <span>
#include <sstream>

namespace keepsake::detail {
namespace {

#ifdef __GLIBCXX__
constexpr bool streams_have_position = true;
#else
constexpr bool streams_have_position = false;
#endif

bool is_twister(const EngineForm& form) {
    return form.shift != 0;
}

/// The other kind has its carry before that.
std::size_t index_of_position(const EngineForm& form) {
    return form.words + (is_twister(form) ? 0 : 1);
}

/// Runs a twister's recurrence backwards.
void untwist(const EngineForm& form, std::span<std::uint64_t> words, std::size_t steps) {
    const std::uint64_t all = ~std::uint64_t{0} >> (64 - form.word_bits);
    const std::uint64_t lower = (std::uint64_t{1} << form.mask_bits) - 1;
    EngineState line(steps);
    line.insert(line.end(), words.begin(), words.end());
    // A word is made of the upper bits of the one a block before it, and the lower bits of that one's successor.
    const auto source_of = [&](std::size_t made) {
        const std::uint64_t twisted = line[made] ^ line[made + form.shift - form.words];
        return (twisted >> (form.word_bits - 1) != 0 ? (twisted ^ form.xor_mask) << 1 | 1 : twisted << 1) & all;
    };
    for (std::size_t at = steps; at-- != 0;) {
        line[at] = (source_of(at + form.words) & ~lower) | (source_of(at + form.words - 1) & lower);
    }
    std::copy_n(line.begin(), words.size(), words.begin());
}

/// Takes the position out. Returns how many numbers the engine is behind then.
std::size_t to_standard_state(const EngineForm& form, EngineState& state) {
    const auto at = state.begin() + static_cast<std::ptrdiff_t>(index_of_position(form));
    const auto position = static_cast<std::size_t>(*at);
    state.erase(at);
    const std::span words = std::span{state}.first(form.words);
    if (!is_twister(form)) {
        std::ranges::rotate(words, words.begin() + static_cast<std::ptrdiff_t>(position));
        return 0;
    }
    const std::size_t behind = form.is_adapted ? 0 : position % form.words;
    untwist(form, words, form.words - position + behind);
    return behind;
}

} // namespace

Result<EngineState> write_engine(const EngineForm& form, std::size_t skipped, FunctionRef<void(std::ostream&)> write) {
    std::stringstream text;
    text.imbue(std::locale::classic());
    write(text);
    EngineState state;
    for (std::string word; text >> word;) {
        const auto [end, failure] = std::from_chars(word.data(), word.data() + word.size(), state.emplace_back());
        if (failure != std::errc{} || end != word.data() + word.size()) {
            return reject("the state of this random engine is no list of 64-bit numbers; give it a converter");
        }
    }
    if (!streams_have_position && form.words != 0 && index_of_position(form) <= state.size()) {
        state.insert(state.begin() + static_cast<std::ptrdiff_t>(index_of_position(form)),
                     is_twister(form) ? form.words - skipped : 0);
    }
    return state;
}

Result<std::size_t> read_engine(const EngineForm& form, EngineState state, std::size_t size,
                                FunctionRef<void(std::istream&)> read) {
    if (state.size() != size) {
        return Error{ErrorCode::type_mismatch,
                     concat("expected the ", size, " numbers of this random engine, found ", state.size())};
    }
    const Error impossible{ErrorCode::out_of_range, "the random engine can have no such state"};
    const auto is_result = [&](std::uint64_t number) { return number >= form.lowest && number <= form.highest; };
    if ((form.words != 0 && state[index_of_position(form)] > form.words - (is_twister(form) ? 0 : 1)) ||
        !std::ranges::all_of(std::span{state}.last(form.results), is_result)) {
        return impossible;
    }
    const std::size_t behind = streams_have_position || form.words == 0 ? 0 : to_standard_state(form, state);
    std::stringstream text;
    text.imbue(std::locale::classic());
    for (const std::uint64_t number : state) {
        text << number << ' ';
    }
    read(text);
    return text.fail() ? Result<std::size_t>{impossible} : behind;
}

} // namespace keepsake::detail
