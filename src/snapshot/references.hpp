#pragma once

#include "snapshot/row_editor.hpp"
#include "snapshot/snapshot_data.hpp"

#include <functional>

namespace keepsake::detail {

/// Maps every reference. One that maps to `no_id` becomes null, with a warning.
class ReferenceMapper : public RowEditor {
public:
    template <class Map>
    ReferenceMapper(Map map, Problems& problems)
        : RowEditor{has_references}, map_{map}, problems_{problems},
          keeps_all_{[map](ByteView ids, std::size_t stride) {
              // One loop with the map inlined, so that the cache misses of its look-ups overlap.
              bool keeps = true;
              for (std::size_t at = 0; at < ids.size(); at += stride) {
                  const auto id = load_unaligned<Id>(ids.data() + at);
                  keeps = (id == no_id || map(id) == id) && keeps;
              }
              return keeps;
          }} {}

    /// All tables, and the values of the scene.
    void edit_all(SnapshotData& world);
    /// False if it is plain to see that edit() would change no reference.
    [[nodiscard]] bool may_change(const Table& table) const;

protected:
    /// What messages call the target.
    [[nodiscard]] virtual std::string name_target(Id id) const;

private:
    Id edit_reference(Id id) override;
    void check_keys(const Value& map_or_set) override;
    std::function<Id(Id)> map_;
    Problems& problems_;
    std::function<bool(ByteView, std::size_t)> keeps_all_;
};

/// The snapshot if it does not dangle, else a copy in `storage` whose dangling references are null.
/// `storage` may hold the snapshot already.
[[nodiscard]] const SnapshotData& without_dangling(const SnapshotData& world, std::optional<SnapshotData>& storage,
                                                   Problems& problems);

/// Nulls the references to entities that are not in `index`, if the snapshot may have any.
void drop_dangling(SnapshotData& world, const IdIndex& index, Problems& problems);

} // namespace keepsake::detail
