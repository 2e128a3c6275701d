#pragma once

#include "clone/clone_map.hpp"

#include <optional>
#include <span>
#include <vector>

namespace keepsake::detail {

/// A pool that some of the sources are in.
struct SourcePool {
    entt::id_type name = 0;
    const entt::sparse_set* pool = nullptr;
    /// As the target's schema has it, else as the source's; null if neither does.
    const TypeDescription* type = nullptr;
};

/// These hold no data of the game's: links, guids and their spelling, what loads carried, a client's marks, and
/// EnTT's observers.
[[nodiscard]] bool is_bookkeeping(entt::id_type name, const entt::sparse_set& pool);

/// Components on their way from some entities to others. stage() may fail and changes nothing, so the targets need
/// not exist before write(). The hierarchy and the entities' own guids are the caller's to give.
class ComponentCloner {
public:
    struct Options {
        /// A component that cannot be copied is a warning, not an error.
        bool skip_uncopyable = false;
        /// The targets have no components before write().
        bool targets_are_new = false;
        /// A described component that a target has keeps its saved fields, and takes only its other members; any
        /// other stays as it is. Otherwise the copy replaces it.
        bool keep_saved = false;
    };

    /// Whether to copy a pool's component from the source at this position.
    using Wanted = FunctionRef<bool(const SourcePool& pool, std::size_t source)>;

    /// `pairs`, all that it refers to and `problems` must outlive the cloner. Places name entities of `pairs.from`.
    ComponentCloner(const ClonePairs& pairs, const Options& options, Problems& problems);

    void stage(Wanted wanted);
    /// What the sources carry from loads.
    void stage_unknown();
    /// These pass each staged copy of one type, round by round: a described component, or one row of an unknown one.
    void edit_staged(entt::id_type pool, FunctionRef<void(entt::entity target, void* component)> edit);
    void edit_unknown(std::string_view type, FunctionRef<void(Table&)> edit);
    /// Runs listeners. It can fail only on a move-only type that neither schema knows: EnTT tells no sooner.
    void write();
    void run_hooks();

private:
    /// A handle in a column's first round that names one of the sources.
    struct Relink {
        /// In bytes, from the round's first value.
        std::size_t offset = 0;
        std::size_t source = 0;
    };

    struct Column {
        SourcePool source;
        /// Null unless the type is described.
        const ClonePlan* plan = nullptr;
        /// For keep_saved.
        const Codec* codec = nullptr;
        /// The positions of the sources that have the component.
        std::vector<std::size_t> rows;
        /// For each row of each round; null where nothing is to be written.
        std::vector<entt::entity> targets;
        bool has_holes = false;
        /// One for each target, or if `repeats` for each row.
        Objects values{nullptr, nullptr};
        bool repeats = false;
        /// Set if later rounds are the bytes of the first, but for these.
        std::optional<std::vector<Relink>> relinks;
        entt::sparse_set* pool = nullptr;

        [[nodiscard]] std::string_view type_name() const noexcept;
        [[nodiscard]] void* value(std::size_t index) const noexcept;
    };

    struct UnknownCopy {
        UnknownData::UnknownPart part;
        entt::entity target = entt::null;
    };

    void add_column(entt::id_type name, const entt::sparse_set& pool, Wanted wanted);
    [[nodiscard]] std::optional<std::vector<Relink>> find_relinks(const Column& column) const;
    void stage_round(Column& column, std::size_t round);
    void relink_round(const Column& column, std::span<const Relink> relinks, std::size_t round) const;
    bool fit_unknown(UnknownData::UnknownPart& part);
    void report(Error error, Path path = {});

    void write_described(const Column& column, bool undisturbed);
    void write_undescribed(Column& column);

    const ClonePairs& pairs_;
    Options options_;
    Problems& problems_;
    CloneMap map_;
    ObjectCloner objects_;
    std::vector<Column> columns_;
    std::vector<UnknownCopy> unknown_;
};

} // namespace keepsake::detail
