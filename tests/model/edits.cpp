#include "model/edits.hpp"

namespace keepsake::test::model {

namespace {

struct Edit {
    Player& player;
    Game& game;
    Entity one;
    Entity other;
    int number;

    template <class T>
    [[nodiscard]] T& need() const {
        return one.has<T>() ? one.get<T>() : one.add<T>();
    }
    [[nodiscard]] float real() const { return static_cast<float>(number % 9 - 3) / 2; }
    [[nodiscard]] bool has_room() const { return game.entity_count() < 24; }
    /// A reference, now and then a number.
    [[nodiscard]] Value something() const { return number % 3 == 0 ? Value{number} : Value{other.id()}; }
};

struct Kind {
    std::string_view name;
    void (*run)(const Edit&);
    bool is_known = true;
};

void paint_cells(const Edit& edit) {
    std::vector<int>& cells = edit.need<Stats>().cells;
    for (int i = 0; cells.size() < 300 && edit.number % 4 == 0; ++i) {
        cells.push_back(i * edit.number);
    }
    const auto at = cells.begin() + edit.number % (std::ssize(cells) + 1);
    if (at == cells.end() || edit.number % 5 == 0) {
        cells.insert(at, edit.number);
    } else if (edit.number % 5 == 1) {
        cells.erase(at);
    } else {
        *at = edit.number;
    }
}

void link(const Edit& edit) {
    Link& link = edit.need<Link>();
    switch (edit.number % 16) {
    case 0:
        link.friends.resize(140, edit.other.handle());
        return;
    case 1:
    case 2:
    case 3:
        link.friends.push_back(edit.other.handle());
        return;
    case 4:
    case 5:
    case 6:
        link.grudges[edit.other.handle()] = edit.number;
        return;
    default:
        link.target = edit.other.handle();
    }
}

void remove_one(const Edit& edit) {
    constexpr std::array types{"Place", "Pace", "Stats", "Link", "Note", "Shy", "Pinned", "Member", "Owner"};
    edit.one.remove(types[static_cast<std::size_t>(edit.number) % types.size()]);
}

void share_chest(const Edit& edit) {
    const auto* theirs = edit.other.try_get<Member>();
    std::shared_ptr<Chest> chest = theirs != nullptr && theirs->chest ? theirs->chest : std::make_shared<Chest>();
    chest->gold = edit.number;
    edit.need<Member>().chest = std::move(chest);
}

void set_property(const Edit& edit) {
    switch (edit.number % 4) {
    case 0:
        return edit.one.set_name("n" + std::to_string(edit.number % 5));
    case 1:
        return edit.one.set_tag(edit.number % 3);
    case 2:
        return edit.one.set_active(!edit.one.active());
    default:
        edit.one.set_guid(Guid::from_text(std::to_string(edit.player.next_serial())));
    }
}

constexpr std::array<Kind, Player::kinds> all_kinds{{
    {"create",
     [](const Edit& edit) {
         if (edit.has_room()) {
             edit.player.enrol(edit.game.create());
         }
     }},
    {"spawn",
     [](const Edit& edit) {
         if (edit.has_room()) {
             edit.player.enrol(
                 edit.game.spawn(std::array{"Orc", "Chief", "Camp"}[static_cast<std::size_t>(edit.number % 3)])
                     .value());
         }
     }},
    {"clone",
     [](const Edit& edit) {
         if (edit.has_room()) {
             edit.player.enrol(edit.one.clone().value());
         }
     }},
    {"destroy", [](const Edit& edit) { edit.one.destroy(); }},
    {"destroy alone", [](const Edit& edit) { edit.game.registry().destroy(edit.one.handle()); }},
    {"set parent",
     [](const Edit& edit) {
         edit.one.set_parent(edit.number % 4 == 0 ? Entity{} : edit.other, static_cast<std::size_t>(edit.number % 3));
     }},
    {"set property", set_property},
    {"move", [](const Edit& edit) { edit.need<Place>().x = edit.real(); }},
    {"pace", [](const Edit& edit) { edit.need<Pace>().speed = edit.real(); }},
    {"tags",
     [](const Edit& edit) {
         edit.number % 2 == 0 ? edit.one.add<Shy>() : void(edit.need<Pinned>().nail = edit.number);
     }},
    {"wound",
     [](const Edit& edit) {
         (edit.number % 2 == 0 ? edit.need<Stats>().hp : edit.need<Stats>().tint) = edit.number % 60;
     }},
    {"pack", [](const Edit& edit) { edit.need<Stats>().bag["item" + std::to_string(edit.number % 3)] = edit.number; }},
    {"learn", [](const Edit& edit) { edit.need<Stats>().spell = static_cast<Spell>(edit.number % 3); }},
    {"paint", paint_cells},
    {"link", link},
    {"note", [](const Edit& edit) { edit.need<Note>().any["about"] = edit.something(); }},
    {"own", [](const Edit& edit) { edit.need<Owner>().owned.push_back(edit.other.handle()); }},
    {"share", share_chest},
    {"remove", remove_one},
    {"scene data",
     [](const Edit& edit) { edit.game.data()["key" + std::to_string(edit.number % 2)] = edit.something(); }},
    {"clock", [](const Edit& edit) { edit.game.registry().ctx().emplace<Clock>().hour = edit.number; }},
    {"unknown type",
     [](const Edit& edit) {
         edit.number % 4 == 0 ? void(edit.one.remove("Mod"))
                              : void(edit.one.write("Mod", Value::Object{{"aim", edit.something()}}).value());
     },
     false},
    {"unknown field",
     [](const Edit& edit) { edit.one.write("Pace", Value::Object{{"speed", 1}, {"extra", edit.something()}}).value(); },
     false},
    {"transient",
     [](const Edit& edit) {
         const auto transients = edit.game.registry().view<Transient>();
         transients.size() > 1 ? void(edit.game.registry().destroy(transients.front()))
                               : edit.game.create("Camera").add<Transient>();
     },
     false},
}};

} // namespace

std::string_view Player::name_of(std::uint32_t kind) {
    return all_kinds[kind].name;
}

void Player::enrol(Entity root) {
    root.add<Serial>(next_serial());
    for (const Entity child : root.children()) {
        enrol(child);
    }
}

void Player::edit(Game& game, const Step& step, bool only_known) {
    const std::vector<Entity> cast = game.cast();
    if (cast.empty()) {
        return enrol(game.create());
    }
    if (const Kind& kind = all_kinds[step.kind % kinds]; kind.is_known || !only_known) {
        kind.run({*this, game, cast[step.a % cast.size()], cast[step.b % cast.size()], static_cast<int>(step.c)});
    }
}

} // namespace keepsake::test::model
