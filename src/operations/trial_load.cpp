#include "operations/trial_load.hpp"

#include "snapshot/ranges.hpp"

#include <algorithm>

namespace keepsake::detail {

TrialLoad::TrialLoad(const CompiledSchema& schema, bool converters) {
    for (const StoredType& type : schema.types()) {
        if (type.has_validators || (converters && type.can_refuse)) {
            types_.push_back(&type);
        }
    }
}

const StoredType* TrialLoad::type_of(const Table& table) const noexcept {
    const auto found = std::ranges::find(types_, table.type, &StoredType::table);
    return found != types_.end() ? *found : nullptr;
}

bool TrialLoad::passes(const Table& table, ObjectReader::HandleOf handle_of, const ConverterScenes& scenes,
                       Problems& problems) const {
    // A validator sees a number after it was clamped. One that a range refuses has a warning of its own.
    std::optional<Table> clamped;
    if ((table.type->layout->content & has_ranges) != 0) {
        Problems unheard{{}};
        enforce_ranges(clamped.emplace(table), unheard);
        if (unheard.failed()) {
            return false;
        }
    }
    const Table& rows = clamped ? *clamped : table;
    const StoredType& type = *type_of(table);
    SharedArrival shared{scenes};
    ObjectReader reader{handle_of, shared, {}};
    bool passed = true;
    constexpr std::size_t batch = 256;
    for (std::size_t first = 0; first < rows.size() && !problems.stopped(); first += batch) {
        const std::size_t count = std::min(batch, rows.size() - first);
        const Objects objects = make_objects(*type.description, count);
        for (std::size_t i = 0; i < count; ++i) {
            if (!reader.read_row(*type.codec, rows.row(first + i),
                                 offset_by(objects.get(), i * type.description->binding->size))) {
                const auto& [error, path] = reader.fault();
                problems.warn({error.code, error.message + ", so a load will refuse this save"},
                              rows.place(first + i, path));
                passed = false;
            }
        }
    }
    return passed;
}

} // namespace keepsake::detail
