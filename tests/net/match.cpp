#include "net/match.hpp"

#include <keepsake/schema.hpp>

#include <cmath>

namespace keepsake::test {
namespace {

/// One side's entity as text, as far as the client may know it.
std::string portrait(Entity entity, const std::function<bool(Entity)>& is_seen, bool has_purse, bool has_mood) {
    std::ostringstream out;
    const auto name = [&](entt::entity handle) {
        const Entity other = entity.scene().entity(handle);
        return other && is_seen(other) ? std::to_string(static_cast<std::uint64_t>(other.id())) : "";
    };
    out << entity.name() << " under " << name(entity.parent().handle()) << " over";
    for (const Entity child : entity.children()) {
        out << (is_seen(child) ? " " + name(child.handle()) : "");
    }
    if (const auto* spot = entity.try_get<Spot>()) {
        for (const float along : {spot->x, spot->y, spot->z}) {
            out << " at " << std::lround(along / spot_step);
        }
    }
    if (const auto* purse = entity.try_get<Purse>(); purse != nullptr && has_purse) {
        out << " purse " << purse->gold << purse->password << " of " << name(purse->banker);
    }
    if (const auto* mood = entity.try_get<Mood>()) {
        out << " mood " << (has_mood ? mood->level : 0);
    }
    if (const auto* bag = entity.try_get<Bag>()) {
        out << " bag " << testing::PrintToString(std::set<int>{bag->items.begin(), bag->items.end()}.size()) << " "
            << std::hash<std::string_view>{}(ByteView{bag->items.data(), bag->items.size() * sizeof(int)}.text());
    }
    if (const auto* follower = entity.try_get<Follower>()) {
        out << " follows " << name(follower->target);
    }
    if (const auto* grudges = entity.try_get<Grudges>()) {
        std::map<std::string, int> by_id;
        std::ranges::for_each(grudges->against, [&](const auto& entry) { by_id[name(entry.first)] = entry.second; });
        by_id.erase("");
        out << " grudges " << testing::PrintToString(by_id);
    }
    out << (entity.has<Hidden>() ? " hidden" : "");
    return out.str();
}

} // namespace

const Schema& match_schema() {
    static const Schema described = [] {
        constexpr auto step = quantised(double{spot_step});
        Schema schema;
        schema.component<Spot>("Spot").field<&Spot::x>("x", step).field<&Spot::y>("y", step).field<&Spot::z>("z", step);
        schema.component<Purse>("Purse")
            .replicate({.to = Audience::owner})
            .replicate({.every = 1})
            .field<&Purse::gold>("gold")
            .field<&Purse::password>("password")
            .field<&Purse::banker>("banker");
        schema.component<Mood>("Mood").replicate({.every = 4}).field<&Mood::level>("level");
        schema.component<Bag>("Bag").field<&Bag::items>("items");
        schema.component<Follower>("Follower").field<&Follower::target>("target");
        schema.component<Grudges>("Grudges").field<&Grudges::against>("against");
        schema.component<Hidden>("Hidden");
        schema.message<Fire>("Fire")
            .field<&Fire::target>("target")
            .field<&Fire::power>("power", range(0, 100))
            .validate([](const Fire& fire) { return fire.power != 13 ? Result<void>{} : reject("unlucky"); });
        schema.message<Hit>("Hit").field<&Hit::victim>("victim").field<&Hit::cry>("cry");
        schema.message<Stride>("Stride").field<&Stride::x>("x");
        return schema;
    }();
    return described;
}

const Prefabs& match_prefabs() {
    static const Prefabs built = [] {
        Prefabs prefabs{match_schema()};
        const auto build = [](Entity cart) {
            cart.add<Spot>();
            cart.add<Purse>();
            for (const char* name : {"Left", "Right"}) {
                const Entity wheel = cart.scene().create(name);
                wheel.add<Spot>(1.0F);
                wheel.set_parent(cart);
            }
        };
        prefabs.add("Cart", build).value();
        return prefabs;
    }();
    return built;
}

Match::Match(ReplicationServerOptions options, InterestGridOptions cells)
    : grid{scene, [](const Spot& spot) { return Point{spot.x, spot.y, spot.z}; }, cells},
      server{scene, std::move(options)} {
    scene.use_prefabs(match_prefabs());
}

Entity Match::place(std::string_view name, float x, float y, float z) {
    const Entity entity = scene.create(std::string{name});
    entity.add<Spot>(x, y, z);
    return entity;
}

Guest& Match::join(const ClientView& view, ReplicationClientOptions options) {
    Guest& guest = guests.emplace_back(server, std::move(options), view, match_schema());
    tick();
    return guest;
}

void Match::tick(int times) {
    for (; times > 0; --times) {
        for (Guest& guest : guests) {
            EXPECT_OK(guest.client.flush());
            guest.speak();
        }
        EXPECT_OK(server.flush());
        std::ranges::for_each(guests, [](Guest& guest) { guest.listen(); });
    }
}

testing::AssertionResult Match::is_shown(const Guest& guest, bool compares_moods) const {
    const auto is_sent = [&](Entity entity) { return server.sees(guest.id, entity); };
    const auto is_replicated = [](Entity entity) { return entity.has<Replicated>(); };
    std::size_t count = 0;
    for (const auto [handle] : scene.registry().storage<entt::entity>()->each()) {
        const Entity real = scene.entity(handle);
        if (!is_sent(real)) {
            continue;
        }
        ++count;
        const Entity copy = guest.scene.find(real.id());
        const std::string expected = portrait(real, is_sent, server.owner(real) == guest.id, compares_moods);
        if (const std::string found = copy ? portrait(copy, is_replicated, true, compares_moods) : "nothing";
            found != expected) {
            return testing::AssertionFailure() << "expected " << expected << "\nfound    " << found;
        }
    }
    return testing::AssertionResult{count == names_seen(guest).size()} << "the replica has more";
}

std::vector<std::string> names_seen(const Guest& guest) {
    std::vector<std::string> names;
    for (const entt::entity handle : guest.scene.registry().view<const Replicated>()) {
        names.emplace_back(guest.scene.entity(handle).name());
    }
    std::ranges::sort(names);
    return names;
}

} // namespace keepsake::test
