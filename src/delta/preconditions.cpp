#include "delta/preconditions.hpp"

namespace keepsake::detail {

namespace {

constexpr const char* another_old_value = "it has another old value";

} // namespace

void Preconditions::report_missing(Id entity) const {
    problems_.fail(wrong_base("there is no such entity"), {nowhere, entity});
}

void Preconditions::report_added_again(Id entity) const {
    problems_.fail(wrong_base("it adds an entity that is there already"), {nowhere, entity});
}

bool Preconditions::check_row(const RowChanges& changes, std::size_t row, bool is_there,
                              FunctionRef<LooseRow()> present) {
    if (problems_.failed()) {
        return false;
    }
    // A property at its default has no row.
    const bool minds_presence = strict_ && changes.type().role != Role::property;
    const char* finding = nullptr;
    if (is_there && changes.operation == RowOperation::added) {
        finding = minds_presence ? "it is there already" : nullptr;
    } else if (!is_there && changes.operation != RowOperation::added) {
        finding = minds_presence || changes.sparse ? "it is not there" : nullptr;
    } else if (is_there && strict_ && changes.before.type) {
        const LooseRow now = present();
        finding = !now.type || mixer_.agrees(now, loose_change(changes, row)) ? nullptr : another_old_value;
    }
    if (finding != nullptr) {
        problems_.fail(wrong_base(finding), changes.after.place(row));
    }
    return !problems_.failed();
}

void Preconditions::check_value(const Value* present, const ValueChange& change) const {
    if (!strict_ || !delta_.has_old_values) {
        return;
    }
    const bool agrees = present == nullptr || !change.before
                            ? (present != nullptr) == change.before.has_value()
                            : *present == *change.before || has_reference(*present) || has_reference(*change.before);
    if (!agrees) {
        problems_.fail(wrong_base(another_old_value),
                       {.subject = std::string{name_of(change.section)}, .path = {change.key}});
    }
}

} // namespace keepsake::detail
