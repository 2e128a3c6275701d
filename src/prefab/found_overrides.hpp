#pragma once

#include "prefab/instances.hpp"

#include <mutex>

namespace keepsake::detail {

/// What a scene's saves have found to be overridden since its instances were loaded, so that it stays an override when
/// the two values meet again. It is kept beside the links, because a save is no change to the world and may be on a
/// worker.
class FoundOverrides {
public:
    /// Held by a save from recall() to remember().
    std::mutex mutex;

    /// Forgets what saves after this one have found.
    void forget_after(std::uint64_t save);
    /// Forgets those that are gone, once they are many. These must be all the scene's instances.
    void forget_others(const IdColumn& instances);

    /// Forgets these, whose links have taken their overrides in. Saves before `save` may no longer add any.
    void forget(const IdColumn& entities, std::uint64_t save);

    /// Its own kinds, which states count on from the scene's.
    [[nodiscard]] const Kinds& kinds() const noexcept { return kinds_.kinds(); }
    /// The state that each entity starts in.
    [[nodiscard]] std::vector<OverrideEditor::State> recall(const IdColumn& ids, const Instances& instances,
                                                            std::size_t scene_kinds) const;
    /// Takes note of the entities whose state has changed.
    void remember(std::uint64_t save, const IdColumn& ids, const Instances& instances, const OverrideEditor& editor,
                  std::span<const OverrideEditor::State> before, std::span<const OverrideEditor::State> after);

private:
    struct Entry {
        Id id = no_id;
        /// The link's. With another, it is no longer that entity, or has been loaded since.
        std::uint32_t scene_kind = 0;
        std::uint32_t kind = 0;
        std::uint64_t save = 0;
    };

    void keep_entries(FunctionRef<bool(const Entry&)> keep);

    KindTable kinds_;
    std::vector<Entry> entries_;
    NumberMap by_id_;
    std::uint64_t last_save_ = 0;
};

} // namespace keepsake::detail
