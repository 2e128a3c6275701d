#pragma once

#include "delta/delta_data.hpp"
#include "level/losses.hpp"

namespace keepsake::detail {

inline constexpr std::string_view level_record_type = "ks.Level";

/// The resource `ks.Level` of a save: what became of the level.
struct LevelRecord {
    LostKeysPtr destroyed = LostKeys::make();
    /// The component types that the saving program had; nothing for a file without a record.
    std::optional<LevelKeys> types;
    /// Else a clone had the key of its original.
    bool copies_have_keys = false;
    /// The stages of AuthoredInstances; none if the saving program did not know them.
    std::vector<Bytes> instances;

    /// Takes it out of the world.
    [[nodiscard]] static LevelRecord take(SnapshotData& world, const Catalog& catalog, Problems& problems);
};

/// The level of one save.
class LevelSave {
public:
    /// On the game's thread. `left_out` are the entities that the save lacks.
    void begin(SceneState& state, const SaveOptions& options, const entt::sparse_set& left_out, Problems& problems);
    /// On any thread. It gives the world its record, if the scene has a level.
    void finish(SnapshotData& world);

private:
    /// Null if there is to be no record.
    LostKeysPtr destroyed_;
    LevelKeys types_;
    AuthoredInstancesPtr instances_;
};

/// The component types of the game, as a record lists them.
[[nodiscard]] LevelKeys types_for_record(const Catalog& catalog);
/// Of the keys, it lists those that the world lacks.
void write_level_record(SnapshotData& world, LevelKeys destroyed, const LevelKeys& types,
                        std::span<const Bytes> instances);

/// Makes the save's record say that its program lacked these types, so that Placed entities keep what the level gave
/// them.
void leave_to_level(SnapshotData& world, std::span<const std::string> types);

/// The keys that a record lists, as far as it is sound.
[[nodiscard]] LevelKeys destroyed_in(const Value& record);

/// Adds keys to the world's record. A new one is marked as `captured`, which says that it is no part of the world.
void write_captured_record(SnapshotData& world, LevelKeys destroyed);
/// The reverse, for a world that was just read. A save's record stays, and what is lost later will be added to it.
void read_captured_record(SnapshotData& world);
/// Null unless the world has a record with that mark.
[[nodiscard]] Value find_captured_record(const SnapshotData& world);

/// A delta between two saves may change their record, which a scene does not hold as data. This gives the delta without
/// that change, and the keys in it; nothing for any other delta.
[[nodiscard]] std::optional<DeltaData> without_level_record(const DeltaData& delta, LevelKeys& destroyed);

} // namespace keepsake::detail
