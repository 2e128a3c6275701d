#pragma once

#include "base/path.hpp"

#include <keepsake/result.hpp>
#include <keepsake/value.hpp>

#include <optional>
#include <span>

// Paths as people type them: `Hero/Inventory.items[0]."odd key"`.

namespace keepsake::detail {

struct TextPath {
    enum class Owner : std::uint8_t { named_entity, numbered_entity, scene_data };

    Owner owner = Owner::named_entity;
    std::string name = {};
    Id id = no_id;
    /// Never empty, and the first is a key.
    Path steps = {};
};

Result<TextPath> parse_text_path(std::string_view text);
/// What follows the slash.
Result<Path> parse_steps(std::string_view text);

/// Names such as `ks.Placed` have dots in them. This gives the most keys at the start of `steps` that make a name for
/// which `exists` is true, as that name and their count. The count is 0 if there is none.
template <class Exists>
[[nodiscard]] std::pair<std::string, std::size_t> longest_name(std::span<const PathStep> steps, Exists exists) {
    std::pair<std::string, std::size_t> longest;
    std::string name;
    for (std::size_t i = 0; i < steps.size() && std::holds_alternative<std::string>(steps[i]); ++i) {
        name.append(i == 0 ? "" : ".").append(*std::get_if<std::string>(&steps[i]));
        if (exists(name)) {
            longest = {name, i + 1};
        }
    }
    return longest;
}

/// How far steps lead into a value.
struct Reached {
    Value* value = nullptr;
    /// Empty if they all did.
    std::span<const PathStep> rest;
};

[[nodiscard]] Reached follow_steps(Value& value, std::span<const PathStep> steps);
/// Why the rest leads nowhere.
[[nodiscard]] Error dead_end(const Reached& reached);

} // namespace keepsake::detail
