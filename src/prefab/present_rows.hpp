#pragma once

#include "prefab/instances.hpp"

namespace keepsake::detail {

/// Which of the rows of its part each entity of an instance has.
class PresentRows {
public:
    explicit PresentRows(const Instances& instances);

    /// `base_row` is a position among the rows of the link's part.
    void note(std::size_t link, std::size_t base_row) noexcept { present_[first_rows_[link] + base_row] = 1; }
    /// Calls `visit(link, base_row)` for each that was not noted.
    void for_each_absent(FunctionRef<void(std::size_t, std::size_t)> visit) const;

private:
    /// Where each link's flags start in `present_`.
    std::vector<std::size_t> first_rows_;
    std::vector<std::uint8_t> present_;
};

} // namespace keepsake::detail
