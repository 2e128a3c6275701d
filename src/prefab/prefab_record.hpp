#pragma once

#include "prefab/kind.hpp"
#include "snapshot/snapshot_data.hpp"

// The resource `ks.Prefabs` of a save: each prefab that it uses, once, as it was.

namespace keepsake::detail {

inline constexpr std::string_view prefab_record_type = "ks.Prefabs";

/// Gives the world the record, with the kinds themselves if the links stay short. Returns the kinds as a file spells
/// them. With `limits`, a prefab that is nested too deeply for them is left out.
Kinds write_prefab_record(SnapshotData& world, const Kinds& kinds, bool with_kinds,
                          const std::optional<Limits>& limits);

/// The prefabs that a file remembers.
class SavedPrefabs {
public:
    /// Takes the record out of the world. If the links are short, it gives the world their key. After an error the
    /// world has no short links.
    void take(SnapshotData& world, Problems& problems);

    /// The kind with its base, if the file has that.
    [[nodiscard]] PartKind with_base(PartKind kind) const;

private:
    [[nodiscard]] bool read_bases(Value prefabs);
    [[nodiscard]] bool read_kinds(const Value& entries, SnapshotData& world) const;

    std::map<std::string, std::vector<BasePtr>, std::less<>> bases_;
};

} // namespace keepsake::detail
