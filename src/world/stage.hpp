#pragma once

#include "operations/level_stage.hpp"

#include <mutex>

// A patch of a level can reach an instance only if its save tells how it was authored before. A region has that stage
// whole for its own level. An instance that has walked away takes along its part of the stage that it last met.

namespace keepsake::detail {

/// How the instances of one region's level were authored. For any thread.
class Stage {
public:
    explicit Stage(Bytes bytes) noexcept : bytes_{std::move(bytes)} {}

    [[nodiscard]] const Bytes& bytes() const noexcept { return bytes_; }
    /// As narrow_stage(). Each commit asks again, so it remembers the last answer for each region.
    [[nodiscard]] Bytes narrowed(const std::string& region, const LevelKeys& keys, const Limits& limits) const {
        const std::scoped_lock lock{mutex_};
        auto& [last_keys, answer] = answers_[region];
        if (last_keys != keys) {
            answer = narrow_stage(bytes_, keys, limits);
            last_keys = keys;
        }
        return answer;
    }

private:
    Bytes bytes_;
    mutable std::mutex mutex_;
    mutable std::map<std::string, std::pair<LevelKeys, Bytes>> answers_;
};

using StagePtr = std::shared_ptr<const Stage>;
using StagesByKey = std::map<std::string, StagePtr, std::less<>>;

/// Each stage with its keys, in the order of the first of those, which is the same in every run.
[[nodiscard]] std::vector<std::pair<StagePtr, LevelKeys>> group_by_stage(const StagesByKey& stages);

/// The stages of a level's record.
struct RecordedStages {
    RecordedStages(std::span<const Bytes> stages, const Limits& limits);

    StagesByKey by_key;
    /// The one that is not narrowed, or null.
    StagePtr whole;
};

} // namespace keepsake::detail
