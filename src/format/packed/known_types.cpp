#include "format/packed/known_types.hpp"

#include "format/packed/header.hpp"

namespace keepsake::detail {

TableTypePtr KnownTypes::read(ByteReader& in, const Limits& limits) {
    for (std::size_t tried = 0; tried < known_.size(); ++tried) {
        const auto& [description, type] = known_[next_ %= known_.size()];
        ++next_;
        // No description is the start of another.
        if (in.left() >= description.size() && same_bytes({in.position(), description.size()}, description)) {
            in.bytes(description.size());
            return type;
        }
    }
    const std::byte* start = in.position();
    TableTypePtr type = read_type(in, limits);
    if (constexpr std::size_t most = 1024; known_.size() == most) {
        known_.clear();
    }
    if (type && in.ok()) {
        known_.push_back({to_bytes(in.since(start)), type});
    }
    return type;
}

} // namespace keepsake::detail
