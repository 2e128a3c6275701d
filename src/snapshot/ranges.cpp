#include "snapshot/ranges.hpp"

#include "base/number.hpp"
#include "base/text.hpp"
#include "base/value_tools.hpp"
#include "snapshot/row_editor.hpp"

namespace keepsake::detail {
namespace {

std::string outside(const Range& range, const Value& number) {
    return concat(describe(number), " is outside the range ", describe(range.min), " to ", describe(range.max));
}

/// Whether the numbers at every `stride` bytes are all in range.
bool all_inside(const Range& range, Kind kind, ByteView numbers, std::size_t stride) {
    return with_number_type(kind, [&]<class T>(T) {
        const T min = *range.min.as<T>();
        const T max = *range.max.as<T>();
        bool inside = true;
        for (std::size_t at = 0; at < numbers.size(); at += stride) {
            const auto number = load_unaligned<T>(numbers.data() + at);
            inside = number >= min && number <= max && inside;
        }
        return inside;
    });
}

class RangeChecker final : public RowEditor {
public:
    RangeChecker(Problems& problems, bool enforce) : RowEditor{has_ranges}, problems_{problems}, enforce_{enforce} {}

    /// False if a number is outside a range that does not clamp.
    bool check(Table& table) {
        bool all_fine = table.has_fixed_rows();
        if (all_fine && table.size() != 0) {
            for_each_site(*table.type->layout, has_ranges, [&](const Site& site) {
                all_fine = all_fine && all_inside(*site.range, site.kind, table.rows().subspan(site.offset),
                                                  table.type->row_size());
            });
        }
        if (!all_fine) {
            edit(table);
        }
        return !refuses_;
    }

private:
    void edit_number(const Range& range, Kind kind, std::span<std::byte> bytes) override {
        if (is_inside(range, kind, bytes)) {
            return;
        }
        refuses_ = refuses_ || !range.clamp;
        ByteReader in{bytes};
        const Value number = read_number(kind, in);
        if (!enforce_) {
            problems_.warn({ErrorCode::out_of_range, concat(outside(range, number), ", so a load will ",
                                                            range.clamp ? "clamp it" : "refuse this save")},
                           place());
        } else if (range.clamp) {
            with_number_type(kind,
                             [&]<class T>(T) { store_unaligned(bytes.data(), *nearest_bound(range, number).as<T>()); });
            problems_.warn(range_problem(range, number), place());
        } else {
            problems_.fail(range_problem(range, number), place());
        }
    }

    Problems& problems_;
    bool enforce_;
    bool refuses_ = false;
};

} // namespace

const Value& nearest_bound(const Range& range, const Value& number) {
    return !is_nan(*number.as<double>()) && std::is_gt(compare(number, range.max)) ? range.max : range.min;
}

bool is_inside(const Range& range, Kind kind, ByteView number) {
    return all_inside(range, kind, number, number.size());
}

Error range_problem(const Range& range, const Value& number) {
    if (!range.clamp) {
        return {ErrorCode::out_of_range, outside(range, number)};
    }
    return {ErrorCode::clamped,
            concat(outside(range, number), " and was clamped to ", describe(nearest_bound(range, number)))};
}

void enforce_ranges(Table& table, Problems& problems) {
    if (!table.partial) {
        RangeChecker{problems, true}.check(table);
    }
}

bool warn_of_ranges(Table& table, Problems& problems) {
    return RangeChecker{problems, false}.check(table);
}

} // namespace keepsake::detail
