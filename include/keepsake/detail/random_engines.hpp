#pragma once

#include <keepsake/detail/function_ref.hpp>
#include <keepsake/result.hpp>

#include <cstdint>
#include <cstring>
#include <istream>
#include <ostream>
#include <vector>

// Only streams reach the state of a standard random engine, and libraries differ in what they write. Files hold
// libstdc++'s numbers: the standard's, with a position after the words of a twister or a subtract_with_carry_engine.

namespace keepsake::detail {

using EngineState = std::vector<std::uint64_t>;

template <class Engine>
concept RandomEngine = requires(Engine engine, std::ostream& out, std::istream& in) {
    typename Engine::result_type;
    (Engine::min)();
    engine();
    engine.discard(0ULL);
    out << engine;
    in >> engine;
} && std::is_default_constructible_v<Engine> && std::is_copy_assignable_v<Engine>;

struct EngineForm {
    /// Of the engine inside any adaptors; 0 if it has no position.
    std::size_t words = 0;
    /// These four are a twister's m, w, r and a.
    std::size_t shift = 0;
    std::size_t word_bits = 0;
    std::size_t mask_bits = 0;
    std::uint64_t xor_mask = 0;
    bool is_adapted = false;
    /// The state ends with so many earlier results, which index a table and so must be in range.
    std::size_t results = 0;
    std::uint64_t lowest = 0;
    std::uint64_t highest = 0;
};

template <class Engine>
constexpr EngineForm form_of_engine() {
    EngineForm form;
    if constexpr (requires(Engine engine) { engine.base(); }) {
        form = form_of_engine<std::remove_cvref_t<decltype(std::declval<Engine>().base())>>();
        form.is_adapted = true;
    } else if constexpr (requires { Engine::xor_mask; }) {
        form = {Engine::state_size, Engine::shift_size, Engine::word_size, Engine::mask_bits, Engine::xor_mask};
    } else if constexpr (requires { Engine::long_lag; }) {
        form.words = Engine::long_lag;
    }
    if constexpr (requires { Engine::table_size; }) {
        form.results = Engine::table_size + 1;
        form.lowest = (Engine::min)();
        form.highest = (Engine::max)();
    }
    return form;
}

/// `skipped` is how far a twister was run on, to the end of its block, before `write`.
[[nodiscard]] Result<EngineState> write_engine(const EngineForm& form, std::size_t skipped,
                                               FunctionRef<void(std::ostream&)> write);
/// Returns how many numbers the engine must then discard.
[[nodiscard]] Result<std::size_t> read_engine(const EngineForm& form, EngineState state, std::size_t size,
                                              FunctionRef<void(std::istream&)> read);

template <class Engine>
Result<EngineState> state_of_engine(Engine engine) {
    std::size_t skipped = 0;
#ifdef _LIBCPP_VERSION
    // Any position gives the same sequence. The true one, libc++'s last member, also gives equal bytes and checksums.
    if constexpr (requires { Engine::xor_mask; }) {
        std::memcpy(&skipped,
                    reinterpret_cast<const char*>(&engine) + sizeof(typename Engine::result_type) * Engine::state_size,
                    sizeof skipped);
        skipped = (Engine::state_size - skipped % Engine::state_size) % Engine::state_size;
        engine.discard(skipped);
    }
#endif
    return write_engine(form_of_engine<Engine>(), skipped, [&](std::ostream& out) { out << engine; });
}

template <class Engine>
Result<Engine> engine_of_state(EngineState state) {
    static const std::size_t size = state_of_engine(Engine{}).value_or({}).size();
    Engine engine;
    const Result<std::size_t> behind =
        read_engine(form_of_engine<Engine>(), std::move(state), size, [&](std::istream& in) { in >> engine; });
    if (!behind) {
        return behind.error();
    }
    engine.discard(*behind);
    return engine;
}

} // namespace keepsake::detail
