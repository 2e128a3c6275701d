#include "model/failing_new.hpp"

#include <cstdlib>
#include <new>

keepsake::test::model::Allocations& keepsake::test::model::allocations() noexcept {
    thread_local Allocations counts;
    return counts;
}

using keepsake::test::model::allocations;

// NOLINTBEGIN(cppcoreguidelines-no-malloc,readability-inconsistent-declaration-parameter-name)
void* operator new(std::size_t size) {
    auto& counts = allocations();
    if (counts.until_failure == 0) {
        counts.has_failed = true;
        counts.until_failure = counts.keeps_failing ? 0 : -1;
        throw std::bad_alloc{};
    }
    counts.until_failure -= counts.until_failure > 0 ? 1 : 0;
    return operator new(size, std::nothrow);
}

void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
    ++allocations().alive;
    return std::malloc(size + (size == 0 ? 1 : 0));
}

void operator delete(void* memory) noexcept {
    allocations().alive -= memory != nullptr ? 1 : 0;
    std::free(memory);
}

void operator delete(void* memory, std::size_t /*size*/) noexcept {
    operator delete(memory);
}
void* operator new[](std::size_t size) {
    return operator new(size);
}
void operator delete[](void* memory) noexcept {
    operator delete(memory);
}
void operator delete[](void* memory, std::size_t /*size*/) noexcept {
    operator delete(memory);
}
// NOLINTEND(cppcoreguidelines-no-malloc,readability-inconsistent-declaration-parameter-name)
