#pragma once

#include "model/game.hpp"

#include <array>
#include <string_view>

namespace keepsake::test::model {

/// Any numbers make a step, in any world, so a run can lose steps and still be one.
struct Step {
    std::uint32_t kind = 0;
    std::uint32_t a = 0;
    std::uint32_t b = 0;
    std::uint32_t c = 0;
};

/// What a game does to its world.
class Player {
public:
    static constexpr std::uint32_t kinds = 24;
    [[nodiscard]] static std::string_view name_of(std::uint32_t kind);

    /// With `only_known`, nothing that the schema lacks, and nothing unsaved.
    void edit(Game& game, const Step& step, bool only_known = false);
    /// Gives new serials to the entity and all below it.
    void enrol(Entity root);
    [[nodiscard]] int next_serial() noexcept { return ++serial_; }

private:
    int serial_ = 100;
};

} // namespace keepsake::test::model
