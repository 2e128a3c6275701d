#include "net/interest/survey.hpp"

#include "base/text.hpp"
#include "net/interest/intake.hpp"
#include "net/shared_world.hpp"
#include "prefab/prefab.hpp"

namespace keepsake::detail {
namespace {

std::function<void(SnapshotData&)> concealer(const CompiledSchema& schema, const ReplicationServerOptions& options) {
    // An instance's overrides go to all who see it.
    std::vector<std::string> unnamed = private_types(schema);
    std::ranges::copy(options.server_only, std::back_inserter(unnamed));
    return [&options, unnamed](SnapshotData& world) {
        keep_shared(world, options.server_only, options.server_only_data);
        hide_overrides(world, unnamed);
    };
}

template <class Parts>
void advance_living(Parts& parts) {
    std::erase_if(parts, [](const auto& entry) {
        const auto part = entry.second.lock();
        return !part || (part->advance(), false);
    });
}

} // namespace

Survey::Survey(SceneState& state, const ReplicationServerOptions& options, const Ownership& ownership)
    : ownership_{ownership},
      baseline_{
          state,
          {.tracking = {.limits = options.limits}, .conceal = concealer(state.schema, options), .is_for_peers = true}},
      world_{state} {}

Result<void> Survey::advance(const Moment& now, const std::function<bool(Entity)>& is_seen,
                             std::span<const Id> unpaced) {
    if (Result<void> looked = baseline_.look() ? Result<void>{} : baseline_.look(is_seen); !looked) {
        return looked;
    }
    // Each table may need two numbers: one for its rows with unknown fields.
    if (world_.types().size() > most_wire_types || 2 * baseline_.live().tables.size() > most_wire_types) {
        return Error{ErrorCode::limit_exceeded,
                     concat("the world has more than ", most_wire_types / 2, " types of components and resources")};
    }
    now_ = now;
    world_.begin();
    take_in(baseline_, world_);
    take_owners();
    world_.finish(unpaced);
    baseline_.advance();

    newly_shown_.clear();
    if (groups_) {
        groups_->advance();
        shown_.advance(ownership_.shown(), world_, *groups_, newly_shown_);
    }
    advance_living(grids_);
    advance_living(interests_);
    return {};
}

/// Anew in each tick, since a load can give an id to another handle.
void Survey::take_owners() {
    std::vector<Slot> owned;
    for (const auto& [client, roll] : ownership_.owned()) {
        for (const entt::entity handle : roll.handles) {
            if (const Slot slot = world_.slot_of(handle); slot != no_slot) {
                world_.set_owner(owned.emplace_back(slot), client);
            }
        }
    }
    std::ranges::sort(owned);
    for (const Slot slot : owned_) {
        if (world_.has_entity(slot) && !std::ranges::binary_search(owned, slot)) {
            world_.set_owner(slot, {});
        }
    }
    owned_ = std::move(owned);
}

const Groups& Survey::groups() {
    if (!groups_) {
        shown_.advance(ownership_.shown(), world_, groups_.emplace(world_), newly_shown_);
    }
    return *groups_;
}

std::shared_ptr<const Interest> Survey::interest_of(const ClientView& view) {
    const ViewRule* rule = ViewRule::of(view);
    std::shared_ptr<Interest> interest = interests_[rule].lock();
    if (interest) {
        return interest;
    }
    if (!ViewRule::is_by_group(view)) {
        interest = make_filter_interest(view, world_);
    } else if (rule->roll) {
        interest = make_set_interest(view, world_, groups());
    } else {
        require(rule->grid->scene == &world_.state().scene, "the InterestGrid of a view is of another scene");
        std::shared_ptr<Grid> grid = grids_[rule->grid.get()].lock();
        grids_[rule->grid.get()] = grid = grid ? grid : std::make_shared<Grid>(rule->grid, world_, groups());
        interest = make_grid_interest(view, world_, groups(), std::move(grid));
    }
    interests_[rule] = interest;
    return interest;
}

} // namespace keepsake::detail
