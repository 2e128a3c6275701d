#include "scene/commit/row_edits.hpp"

#include "schema/object_row.hpp"
#include "snapshot/whole_row.hpp"

namespace keepsake::detail {

bool RowEdits::are_worth_it(const StoredType& type) noexcept {
    const PoolOps* pool = type.description->pool;
    return has_fields_to_change(*type.codec) && !type.codec->only_runs &&
           (pool == nullptr || (pool->page_size != 0 && (!pool->is_trivial || type.can_refuse)));
}

std::optional<ByteView> RowEdits::row_of(const void* live, ObjectReader::HandleOf handle_of) {
    // An id that is about to name another entity must not pass for the same.
    const auto id_of = [&](entt::entity handle) {
        const Id id = ids_->id_of(handle);
        return handle_of(id) == handle ? id : Id{~bits_of(id) - 1};
    };
    ByteWriter out{scratch_};
    return write_object_row(*type_, live, id_of, shared_->keys(), {}, out) ? std::nullopt : std::optional{out.since(0)};
}

bool RowEdits::build(std::size_t row, const void* live, void* object, ObjectReader& reader,
                     ObjectReader::HandleOf handle_of, bool run_validators) {
    Row& edit = rows_[row];
    edit.wanted = table_->row(row);
    if (table_->partial) {
        ByteReader in{edit.wanted};
        if (ByteWriter out{whole_rows_.emplace_back()}; !write_whole_row(*type_->table->layout, in, out)) {
            return false;
        }
        edit.wanted = whole_rows_.back();
    }
    const std::optional<ByteView> present = row_of(live, handle_of);
    if (!present) {
        return false;
    }
    edit.first = changes_.size();
    const bool is_validated = find_changed_fields(*type_->codec, *present, edit.wanted, changes_);
    edit.count = changes_.size() - edit.first;
    edit.is_edit = true;

    return !(is_validated && run_validators) && read_changed_fields(
                                                    FieldChanges{changes_}.subspan(edit.first, edit.count), reader,
                                                    [&](entt::entity handle) { return ids_->id_of(handle); }, object);
}

bool RowEdits::build_whole(std::size_t row, void* object) const {
    const auto handle_of = [&](Id id) { return ids_->handle_of(id); };
    return ObjectReader{handle_of, *shared_, {.run_validators = false}}.read_row(*type_->codec, rows_[row].wanted,
                                                                                 object);
}

void RowEdits::write(std::size_t row, void* live, void* object) {
    Row& edit = rows_[row];
    if (std::exchange(edit.is_written, true) ||
        move_changed_fields(FieldChanges{changes_}.subspan(edit.first, edit.count), live, object)) {
        mend(row, live);
    }
}

void RowEdits::mend(std::size_t row, void* live) {
    const auto differences = [&] {
        std::vector<FieldChange> found;
        if (const std::optional<ByteView> present = row_of(live, [&](Id id) { return ids_->handle_of(id); })) {
            find_changed_fields(*type_->codec, *present, rows_[row].wanted, found);
        }
        return found;
    };
    const auto with_whole = [&](auto use) {
        if (const Objects whole = make_objects(*type_->description, 1); build_whole(row, whole.get())) {
            use(whole.get());
        }
    };
    bool has_run_setter = false;
    if (const std::vector<FieldChange> changes = differences(); !changes.empty()) {
        with_whole([&](void* whole) { has_run_setter = move_changed_fields(changes, live, whole); });
    }
    if (has_run_setter && !differences().empty()) {
        with_whole([&](void* whole) { move_described(*type_->codec, live, whole); });
    }
}

} // namespace keepsake::detail
