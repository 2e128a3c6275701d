#include "prefab/present_rows.hpp"

#include <algorithm>

namespace keepsake::detail {

PresentRows::PresentRows(const Instances& instances)
    : first_rows_(instances.size() + 1), present_(instances.row_count()) {
    for (std::size_t link = 0; link < instances.size(); ++link) {
        first_rows_[link + 1] = first_rows_[link] + instances.row_count(link);
    }
}

void PresentRows::for_each_absent(FunctionRef<void(std::size_t, std::size_t)> visit) const {
    std::size_t link = 0;
    for (auto absent = present_.begin(); (absent = std::find(absent, present_.end(), 0)) != present_.end(); ++absent) {
        const auto position = static_cast<std::size_t>(absent - present_.begin());
        while (first_rows_[link + 1] <= position) {
            ++link;
        }
        visit(link, position - first_rows_[link]);
    }
}

} // namespace keepsake::detail
