#pragma once

#include "base/number_map.hpp"
#include "prefab/base.hpp"
#include "prefab/override_paths.hpp"

#include <map>

namespace keepsake::detail {

inline constexpr std::uint32_t no_kind = UINT32_MAX;

/// What the links of many entities have in common: which part of which prefab they are, and what they override.
struct PartKind {
    std::string name;
    /// The part's path.
    std::string part;
    /// As of the last load.
    Overrides overrides = {};
    /// The entity has its data as it is to be. Else this is a save's, and all but the overrides follow the prefab.
    bool whole = false;
    /// The prefab as it was when it made the entity, and the part's place in it. Null until the scene has looked it up.
    BasePtr base = {};
    std::size_t index = 0;
    /// In a save: the entity has every row of `base` that it does not override.
    bool is_complete = false;
    /// Its place in the KindTable that holds it.
    std::uint32_t number = no_kind;

    [[nodiscard]] const BasePart& base_part() const noexcept { return base->parts()[index]; }
};

using KindPtr = std::shared_ptr<const PartKind>;
using Kinds = std::vector<KindPtr>;

/// Numbers kinds, and holds each once. It only grows, so a number keeps its meaning.
class KindTable {
public:
    [[nodiscard]] const Kinds& kinds() const noexcept { return kinds_; }
    [[nodiscard]] bool holds(const PartKind* kind) const noexcept {
        return kind != nullptr && kind->number < kinds_.size() && kinds_[kind->number].get() == kind;
    }
    std::uint32_t add(PartKind kind);

private:
    struct ByContent {
        bool operator()(const PartKind* left, const PartKind* right) const;
    };

    Kinds kinds_;
    std::set<const PartKind*, ByContent> sorted_;
};

/// Changes the overrides of many entities without a string for any. An entity has a state, which starts as the number
/// of its kind. Entities that take the same steps share their states, and only the last ones are made into kinds.
class OverrideEditor {
public:
    using State = std::uint32_t;
    using Step = std::uint32_t;

    explicit OverrideEditor(Kinds kinds) : kinds_{std::move(kinds)} {}

    [[nodiscard]] const Kinds& kinds() const noexcept { return kinds_; }
    [[nodiscard]] Step adding(std::string path) { return step_for(std::move(path), true); }
    [[nodiscard]] Step removing(std::string path) { return step_for(std::move(path), false); }
    void take(State& state, Step step);
    [[nodiscard]] PartKind kind_at(State state) const;

    /// The number that `add` gives each state's kind. It is asked once for each distinct state.
    [[nodiscard]] std::vector<std::uint32_t> number_all(std::span<const State> states,
                                                        FunctionRef<std::uint32_t(PartKind)> add) const;

private:
    using Change = std::pair<std::string, bool>;

    [[nodiscard]] Step step_for(std::string path, bool adds);

    Kinds kinds_;
    std::map<Change, Step> steps_;
    std::vector<const Change*> changes_;
    /// For each state after the kinds', the one before it and the step from there.
    std::vector<std::pair<State, Step>> ways_;
    NumberMap next_;
};

} // namespace keepsake::detail
