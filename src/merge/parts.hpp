#pragma once

#include "merge/values.hpp"

namespace keepsake::detail {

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
[[nodiscard]] PartsById merge_parts(const Sides& sides, const IdMap& parents, ValueMerger& values,
                                    Conflicts& conflicts);

} // namespace keepsake::detail
