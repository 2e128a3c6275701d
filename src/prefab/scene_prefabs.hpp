#pragma once

#include "prefab/library.hpp"
#include "prefab/link.hpp"
#include "prefab/link_table.hpp"
#include "scene/short_form.hpp"

namespace keepsake::detail {

/// What one scene knows of prefabs: its library, the kinds of its links, and what its saves have found.
class ScenePrefabs final : public ShortForm {
public:
    explicit ScenePrefabs(SceneState& state);

    /// Null until the game gives one.
    std::shared_ptr<const PrefabLibrary> library;

    /// Null if there is no such prefab.
    [[nodiscard]] RevisionPtr find(std::string_view name) const { return library ? library->find(name) : nullptr; }
    [[nodiscard]] const Kinds& kinds() const noexcept { return kinds_.kinds(); }
    /// One without a base gets today's prefab, or a guess.
    std::uint32_t add(PartKind kind);
    /// Makes the link's kind one of the scene's, if a delta or a clone has given it another.
    std::uint32_t number_of(PrefabLink& link) {
        if (!kinds_.holds(link.kind.get())) [[unlikely]] {
            take_in(link);
        }
        return link.kind->number;
    }
    /// That of a part which overrides nothing.
    std::uint32_t plain_kind(const PrefabRevision& prefab, std::size_t part);
    [[nodiscard]] BasePtr guess(const PartKind& kind);
    /// A base that a save remembers, with rows of this scene's types.
    [[nodiscard]] BasePtr fitted(const PrefabBase& saved);

    /// Whether the world's links, if it has any, are in this scene's numbers.
    [[nodiscard]] bool has_numbered(const SnapshotData& world) const noexcept {
        return !world.shorthand || LinkShorthand::of(world)->scene == found_;
    }

    [[nodiscard]] const std::shared_ptr<FoundOverrides>& found() const noexcept { return found_; }
    /// The number of a new save, and the last one whose findings still hold.
    [[nodiscard]] std::pair<std::uint64_t, std::uint64_t> begin_save();
    [[nodiscard]] std::uint64_t last_save_that_holds() const noexcept { return forgets_after_; }
    /// The world has gone back to the capture that had this key, or with null to one that is not known.
    void go_back_to(const Shorthand* then) noexcept;

    [[nodiscard]] const StoredType& type() const noexcept override { return type_; }
    [[nodiscard]] const TableTypePtr& row_type() const noexcept override { return short_link_type(); }
    [[nodiscard]] std::shared_ptr<const Shorthand> shorthand() override;
    void write_rows(const void* objects, std::size_t count, const IdTable& ids, std::byte* rows) override;
    void read_rows(const Table& table, void* objects, FunctionRef<entt::entity(Id)> handle_of) const override;
    void overwrite(void* component, void* object) const override;

private:
    void take_in(PrefabLink& link);

    const CompiledSchema& schema_;
    const ConverterScenes& scenes_;
    const StoredType& type_ = *schema_.find(Role::component, prefab_type);
    KindTable kinds_;
    /// The kinds of which nothing is known, and the guess for each.
    KindTable unknown_;
    std::vector<BasePtr> guesses_;
    std::map<std::string, BasePtr> fitted_;
    std::shared_ptr<const LinkShorthand> shorthand_;
    std::shared_ptr<FoundOverrides> found_;
    std::uint64_t saves_ = 0;
    std::uint64_t forgets_after_ = UINT64_MAX;
};

} // namespace keepsake::detail
