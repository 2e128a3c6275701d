#pragma once

#include "merge/values.hpp"

#include <list>

namespace keepsake::detail {

/// The parts of the result: ours, but for those that are put in their place. Parts that are put must outlive this.
class MergedParts {
public:
    explicit MergedParts(const Side& ours) noexcept : ours_{&ours} {}

    /// Null for no part. It does not know which entities are left.
    [[nodiscard]] const Part* find(Id id, const PartKey& key) const;
    void put(Id id, const PartKey& key, const Part* part);
    /// A part that neither side has, for put().
    [[nodiscard]] const Part* keep(const Part& like, std::optional<Value> content);

private:
    const Side* ours_;
    std::map<std::pair<Id, PartKey>, const Part*> changed_;
    std::list<std::pair<Part, std::optional<Value>>> made_;
};

/// Three parts as Values. A property that is not set has the value that this stands for.
class PartValues {
public:
    PartValues(const PartKey& key, const Three<const Part*>& parts);

    [[nodiscard]] Fields fields() const noexcept {
        const auto field = [](const std::optional<Value>& value) { return value ? &*value : nullptr; };
        return {field(values_.base), field(values_.ours), field(values_.theirs)};
    }

private:
    Three<std::optional<Value>> values_;
};

/// For conflicts: a number, or with nested types an object of numbers. Null for scene data.
[[nodiscard]] Value versions_of(const Part& part);

/// The parts of the scene, and of each entity in `parents`.
[[nodiscard]] MergedParts merge_parts(const Sides& sides, const IdMap& parents, ValueMerger& values,
                                      Conflicts& conflicts);

} // namespace keepsake::detail
