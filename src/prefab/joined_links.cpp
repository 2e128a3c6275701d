#include "prefab/joined_links.hpp"

#include "prefab/link_table.hpp"
#include "prefab/prefab_record.hpp"

#include <algorithm>

namespace keepsake::detail {

void JoinedLinks::add(SnapshotData& part, Problems& problems) {
    SavedPrefabs{}.take(part, problems);
    if (problems.failed() || !part.shorthand) {
        return;
    }
    std::vector<std::uint32_t> numbers;
    for (const KindPtr& saved : *LinkShorthand::of(part)->kinds) {
        PartKind kind = *saved;
        if (kind.base) {
            std::vector<BasePtr>& known = bases_[kind.name];
            const auto same = std::ranges::find_if(
                known, [&](const BasePtr& base) { return base == kind.base || base->record() == kind.base->record(); });
            kind.base = same != known.end() ? *same : known.emplace_back(kind.base);
        }
        numbers.push_back(kinds_.add(std::move(kind)));
    }
    Table& links = *find_short_links(part);
    std::vector<std::uint32_t> by_row(links.size());
    for (std::size_t row = 0; row < by_row.size(); ++row) {
        by_row[row] = numbers[ShortLink::at(links, row).kind];
    }
    set_kinds(links, by_row);
    part.shorthand = nullptr;
}

void JoinedLinks::write_record(SnapshotData& whole) const {
    if (!kinds_.kinds().empty()) {
        write_prefab_record(whole, kinds_.kinds(), true, std::nullopt);
    }
}

} // namespace keepsake::detail
