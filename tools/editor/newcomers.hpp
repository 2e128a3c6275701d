#pragma once

#include <keepsake/entity.hpp>

#include <span>

namespace ks = keepsake;

namespace editor {

/// Gives new entities, and all below them, what tells them from the others: a guid, a name such as "Kelp 11", and a
/// Placed key that no entity has ever had. With `places_all` each gets a key; without, only those that came with one.
/// The inner parts of an instance keep their names, and go by their root's key.
ks::Result<void> give_identities(std::span<const ks::Entity> tops, bool places_all);

} // namespace editor
