// Tries write_everyday_float on all 2^32 floats. It takes too long for CI; see base/everyday_float.hpp.

#include "base/everyday_float.hpp"

#include <charconv>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <string_view>

int main() {
    std::uint64_t compared = 0;
    for (std::uint64_t bits = 0; bits <= UINT32_MAX; ++bits) {
        const auto number = std::bit_cast<float>(static_cast<std::uint32_t>(bits));
        const bool is_in_range =
            std::abs(number) >= 0.125F && std::abs(number) < 65'536 && std::trunc(number) != number;
        std::array<char, 32> ours;
        const char* end = keepsake::detail::write_everyday_float(ours.data(), number);
        if (end == nullptr && !is_in_range) {
            continue;
        }
        std::array<char, 32> standard;
        const std::string_view expected{standard.data(),
                                        std::to_chars(standard.data(), standard.data() + standard.size(), number).ptr};
        const std::string_view found = end != nullptr ? std::string_view{ours.data(), end} : "nothing";
        if (!is_in_range || found != expected) {
            std::cerr << "For " << expected << (is_in_range ? "" : ", which is out of range,") << " it wrote " << found
                      << '\n';
            return EXIT_FAILURE;
        }
        ++compared;
    }
    std::cout << "All " << compared << " floats in range are written as std::to_chars writes them, and no other is.\n";
}
