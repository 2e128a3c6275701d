#pragma once

#include "base/byte_io.hpp"
#include "layout/table_type.hpp"

#include <keepsake/limits.hpp>

namespace keepsake::detail {

/// For one who reads many small saves under the same limits: most have the same types, and those are decoded once.
class KnownTypes {
public:
    /// As read_type().
    [[nodiscard]] TableTypePtr read(ByteReader& in, const Limits& limits);

private:
    struct Known {
        Bytes description;
        TableTypePtr type;
    };

    std::vector<Known> known_;
    /// After the last that was found, since saves list their types in one order.
    std::size_t next_ = 0;
};

} // namespace keepsake::detail
