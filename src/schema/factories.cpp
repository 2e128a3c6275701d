#include "base/unwind.hpp"
#include "schema/same_type.hpp"

#include <algorithm>
#include <new>

namespace keepsake::detail {
namespace {

/// It lies right before the first object.
struct BlankHeader {
    const BlankOps* ops = nullptr;
    std::size_t count = 0;
};

/// Also the room before the first object.
std::size_t alignment_of_blanks(const BlankOps& ops) {
    return std::max(ops.alignment, sizeof(BlankHeader));
}

} // namespace

void Factories::add(const Binding* type, std::shared_ptr<const Factory> factory) {
    all_.emplace_back(type, std::move(factory));
}

const Factory* Factories::find(const Binding* type) const noexcept {
    const auto found = find_same_type(all_, type, [](const auto& entry) { return entry.first; });
    return found != all_.end() ? found->second.get() : nullptr;
}

bool Factories::can_make(const Binding* type) const noexcept {
    if (type->has_default || find(type) != nullptr) {
        return true;
    }
    const bool is_made_of_parts =
        type->shape == Shape::array || type->shape == Shape::tuple || type->shape == Shape::variant;
    return is_made_of_parts && std::ranges::all_of(type->shape == Shape::variant ? type->parts.first(1) : type->parts,
                                                   [this](const Binding* part) { return can_make(part); });
}

void* make_blanks(const BlankOps& ops, std::size_t count, const Factories* factories) {
    const std::size_t lead = alignment_of_blanks(ops);
    const std::size_t size = count <= (SIZE_MAX - lead) / ops.size ? lead + count * ops.size : SIZE_MAX / 2;
    std::byte* first = static_cast<std::byte*>(::operator new(size, std::align_val_t{lead})) + lead;
    auto* header = ::new (first - sizeof(BlankHeader)) BlankHeader{&ops};
    const auto construct = [&] {
        for (; header->count < count; ++header->count) {
            ops.construct(first + header->count * ops.size, factories);
        }
    };
    on_exception(construct, [&] { free_blanks(first); });
    return first;
}

void free_blanks(void* first) {
    auto* bytes = static_cast<std::byte*>(first);
    const auto [ops, count] = *std::launder(reinterpret_cast<BlankHeader*>(bytes - sizeof(BlankHeader)));
    for (std::size_t index = 0; index < count; ++index) {
        ops->destroy(bytes + index * ops->size);
    }
    const std::size_t lead = alignment_of_blanks(*ops);
    ::operator delete(bytes - lead, std::align_val_t{lead});
}

} // namespace keepsake::detail
