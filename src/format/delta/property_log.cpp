#include "format/delta/property_log.hpp"

#include <algorithm>

namespace keepsake::detail {

void PropertyLog::note(Property property, Id id, RowOperation operation, const LooseRow& after,
                       const LooseRow& before) {
    notes_[static_cast<std::size_t>(property)].push_back({id, out_.size(),
                                                          static_cast<IdIndex::Position>(delta_.added.size()),
                                                          static_cast<IdIndex::Position>(delta_.removed.size())});
    out_.put(operation);
    out_.put(before.type != nullptr);
    out_.put_string(after.bytes);
    out_.put_string(before.bytes);
}

void PropertyLog::finish(const IdIndex& added, const IdIndex& removed, RowChangesBuilder& rows) {
    const auto subject = [&](const Note& note) {
        const bool goes_with_entity = removed.find(note.id) < note.removed && added.find(note.id) >= note.added;
        return std::pair{note.id, goes_with_entity};
    };
    for (std::size_t property = 0; property < property_count; ++property) {
        std::deque<Note>& notes = notes_[property];
        if (notes.empty()) {
            continue;
        }
        std::ranges::sort(notes, [&](const Note& left, const Note& right) {
            return left.id != right.id
                       ? left.id < right.id
                       : std::pair{subject(left), left.offset} < std::pair{subject(right), right.offset};
        });
        const TableTypePtr& type = property_type(static_cast<Property>(property));
        const TableTypePtr removal = removal_type(Role::property, type->name);
        const TableTypePtr none;
        for (; !notes.empty(); notes.pop_front()) {
            const Note& note = notes.front();
            if (notes.size() > 1 && subject(note) == subject(notes[1])) {
                continue;
            }
            ByteReader in{out_.since(note.offset)};
            const auto operation = in.get<RowOperation>();
            RowChangesBuilder::Group& group = rows.group(
                {operation}, operation == RowOperation::removed ? removal : type, in.get<bool>() ? type : none);
            group.after.add_row(in.string(), note.id);
            if (group.before) {
                group.before->add_row(in.string(), note.id);
            }
        }
    }
}

} // namespace keepsake::detail
