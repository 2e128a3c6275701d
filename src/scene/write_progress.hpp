#pragma once

#include <cstdint>
#include <utility>

namespace keepsake::detail {

/// How far loads, restores and deltas have got with a scene. After an exception, a copy from before the call tells what
/// became of it.
class WriteProgress {
public:
    /// Before the first change.
    void begin() noexcept {
        ++begun_;
        was_half_written_ = std::exchange(is_half_written, true);
    }
    /// Once all that a save would hold is written. Only hooks, and what is unsaved, are still to come.
    void end(bool has_replaced_the_world) noexcept {
        ++ended_;
        is_half_written = was_half_written_ && !has_replaced_the_world;
    }
    /// Something that a save would hold was not written after all.
    void take_back_end() noexcept {
        --ended_;
        is_half_written = true;
    }

    [[nodiscard]] bool has_begun_since(const WriteProgress& earlier) const noexcept { return begun_ != earlier.begun_; }
    [[nodiscard]] bool has_ended_since(const WriteProgress& earlier) const noexcept { return ended_ != earlier.ended_; }

    bool is_half_written = false;

private:
    bool was_half_written_ = false;
    std::uint64_t begun_ = 0;
    std::uint64_t ended_ = 0;
};

} // namespace keepsake::detail
