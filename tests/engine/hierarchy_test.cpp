#include "support/support.hpp"

#include <keepsake/reflect.hpp>

#include <entt/entity/handle.hpp>

namespace keepsake::test::hierarchy_test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// Each form has the engine's own ways to attach, and to list children.

struct OnlyParent {
    struct Parent {
        entt::entity entity;
    };

    static void describe(Schema& schema) { schema.hierarchy(&Parent::entity); }
    static void attach(entt::registry& registry, entt::entity child, entt::entity parent) {
        registry.emplace_or_replace<Parent>(child, parent);
    }
    static std::vector<entt::entity> children(entt::registry& registry, entt::entity parent) {
        std::vector<entt::entity> found;
        for (const auto [child, link] : registry.view<Parent>().each()) {
            if (link.entity == parent) {
                found.push_back(child);
            }
        }
        std::ranges::sort(found, {}, [&](entt::entity child) { return registry.get<Name>(child).value; });
        return found;
    }
};

struct InASavedComponent {
    struct Node {
        float x = 0;
        entt::handle parent;
        std::vector<entt::handle> children;
    };

    static void describe(Schema& schema) {
        schema.component<Node>("Node").all_fields();
        schema.hierarchy(&Node::parent, &Node::children);
    }
    static void attach(entt::registry& registry, entt::entity child, entt::entity parent) {
        if (const entt::handle former =
                std::exchange(registry.get_or_emplace<Node>(child).parent, {registry, parent})) {
            std::erase(former.get<Node>().children, entt::handle{registry, child});
        }
        registry.get_or_emplace<Node>(parent).children.emplace_back(registry, child);
    }
    static std::vector<entt::entity> children(entt::registry& registry, entt::entity parent) {
        std::vector<entt::entity> found;
        if (const auto* node = registry.try_get<Node>(parent)) {
            for (const entt::handle child : node->children) {
                EXPECT_EQ(child.get<Node>().parent, (entt::handle{registry, parent}));
                found.push_back(child.entity());
            }
        }
        return found;
    }
};

struct LinkedList {
    struct Links {
        entt::entity parent = entt::null;
        entt::entity first = entt::null;
        entt::entity next = entt::null;
    };

    static void describe(Schema& schema) {
        schema.runtime<Links>();
        schema.hierarchy<Links>({.parent = [](Entity entity) { return entity.get<Links>().parent; },
                                 .children =
                                     [](Entity entity, std::vector<entt::entity>& out) {
                                         out = children(entity.scene().registry(), entity.handle());
                                     },
                                 .link =
                                     [](Entity entity, entt::entity parent, std::span<const entt::entity> below) {
                                         entt::registry& registry = entity.scene().registry();
                                         registry.get_or_emplace<Links>(entity.handle()).parent = parent;
                                         entt::entity* place = &entity.get<Links>().first;
                                         for (const entt::entity child : below) {
                                             place = &registry.get_or_emplace<Links>(*place = child).next;
                                         }
                                         *place = entt::null;
                                     }});
    }
    static entt::entity& place_of(entt::registry& registry, entt::entity child, entt::entity parent) {
        entt::entity* place = &registry.get_or_emplace<Links>(parent).first;
        while (*place != child) {
            place = &registry.get<Links>(*place).next;
        }
        return *place;
    }
    static void attach(entt::registry& registry, entt::entity child, entt::entity parent) {
        Links& own = registry.get_or_emplace<Links>(child);
        if (own.parent != entt::null) {
            place_of(registry, child, own.parent) = own.next;
        }
        own.parent = parent;
        own.next = entt::null;
        place_of(registry, entt::null, parent) = child;
    }
    static std::vector<entt::entity> children(entt::registry& registry, entt::entity parent) {
        std::vector<entt::entity> found;
        for (entt::entity child = registry.all_of<Links>(parent) ? registry.get<Links>(parent).first : entt::null;
             child != entt::null; child = registry.get<Links>(child).next) {
            EXPECT_EQ(registry.get<Links>(child).parent, parent);
            found.push_back(child);
        }
        return found;
    }
};

struct EngineForm {
    const char* name;
    void (*describe)(Schema&);
    void (*attach)(entt::registry&, entt::entity, entt::entity);
    std::vector<entt::entity> (*children)(entt::registry&, entt::entity);

    template <class Form>
    static EngineForm of(const char* name) {
        return {name, Form::describe, Form::attach, Form::children};
    }
    friend std::ostream& operator<<(std::ostream& out, const EngineForm& form) { return out << form.name; }
};

class EngineHierarchy : public testing::TestWithParam<EngineForm> {
protected:
    EngineHierarchy() {
        attach(deck, ship);
        attach(mast, ship);
        attach(flag, mast);
    }

    static Schema described() {
        Schema types;
        GetParam().describe(types);
        return types;
    }
    static void attach(Entity child, Entity parent) {
        GetParam().attach(child.scene().registry(), child.handle(), parent.handle());
    }
    /// As the engine sees it.
    static std::string tree(Entity top) {
        std::string text;
        for (const entt::entity child : GetParam().children(top.scene().registry(), top.handle())) {
            text += (text.empty() ? "(" : " ") + tree(top.scene().entity(child));
        }
        return std::string{top.name()} + text + (text.empty() ? "" : ")");
    }

    Schema schema = described();
    Scene scene{schema};
    Entity ship = scene.create("Ship");
    Entity deck = scene.create("Deck");
    Entity mast = scene.create("Mast");
    Entity flag = scene.create("Flag");
};

INSTANTIATE_TEST_SUITE_P(, EngineHierarchy,
                         testing::Values(EngineForm::of<OnlyParent>("only_parent"),
                                         EngineForm::of<InASavedComponent>("saved_component"),
                                         EngineForm::of<LinkedList>("linked_list")),
                         testing::PrintToStringParamName());

TEST_P(EngineHierarchy, IsWhatEntitiesTell) {
    EXPECT_EQ(flag.parent(), mast);
    EXPECT_THAT(ship.children(), ElementsAre(deck, mast));
    attach(flag, deck);
    EXPECT_EQ(flag.parent(), deck);
    EXPECT_THAT(mast.children(), IsEmpty());
    EXPECT_THAT(scene.roots(), ElementsAre(ship));
    EXPECT_THAT(scene.audit(), IsEmpty());
}

TEST_P(EngineHierarchy, TakesWhatKeepsakeChanges) {
    EXPECT_FALSE(ship.set_parent(flag));
    EXPECT_TRUE(flag.set_parent(deck));
    EXPECT_EQ(tree(ship), "Ship(Deck(Flag) Mast)");
    EXPECT_TRUE(mast.set_parent({}));
    deck.destroy();
    EXPECT_EQ(tree(ship), "Ship");
    EXPECT_FALSE(flag);
    EXPECT_THAT(scene.roots(), ElementsAre(ship, mast));
}

TEST_P(EngineHierarchy, FollowsTwoThatChangePlaces) {
    static_cast<void>(scene.roots());
    attach(flag, ship);
    attach(mast, flag);
    EXPECT_EQ(tree(flag.clone().value()), "Flag(Mast)");
}

TEST_P(EngineHierarchy, IsClonedBesideItsSource) {
    ASSERT_OK(mast.clone());
    EXPECT_EQ(tree(ship), "Ship(Deck Mast(Flag) Mast(Flag))");
    const Entity loose = mast.clone({.parent = Entity{}}).value();
    EXPECT_EQ(tree(loose), "Mast(Flag)");
    EXPECT_THAT(scene.roots(), ElementsAre(ship, loose));
}

TEST_P(EngineHierarchy, IsInFilesOnceAndAsAnyOther) {
    const Schema plain = Schema::verbatim();
    Scene editor{plain};
    ASSERT_OK(editor.load(saved_json(scene)));
    EXPECT_EQ(editor.find("Flag").parent(), editor.find("Mast"));
    editor.find("Flag").set_parent(editor.find("Deck"));
    editor.find("Mast").set_parent({});
    ASSERT_OK(scene.load(saved_json(editor), {.strict = true}));
    EXPECT_EQ(tree(scene.find("Ship")), "Ship(Deck(Flag))");
    EXPECT_EQ(scene.roots().size(), 2U);
}

TEST_P(EngineHierarchy, IsFollowedByFiltersAndMerges) {
    const Bytes bytes = saved(scene, {.entities = [&](Entity entity) { return entity != deck; }, .strict = true});
    const Result<LoadReport> merged =
        scene.load(bytes, {.strategy = Strategy::merge,
                           .entities = [&](const SavedEntity& entity) { return entity.parent != mast.id(); }});
    ASSERT_OK(merged);
    EXPECT_EQ(tree(merged->find(ship.id())), "Ship(Mast)");
    EXPECT_EQ(tree(ship), "Ship(Deck Mast(Flag))");
}

TEST_P(EngineHierarchy, ComesWithPrefabs) {
    Prefabs prefabs{schema};
    ASSERT_OK(prefabs.add("Mast", mast));
    scene.use_prefabs(prefabs);
    const Entity second = scene.spawn("Mast").value();
    attach(second, deck);
    const Entity third = scene.spawn("Mast").value();
    const Id freed = third.children().front().id();
    scene.find(freed).set_parent({});
    ASSERT_OK(scene.load(saved(scene), {.strict = true}));
    EXPECT_EQ(tree(scene.find("Ship")), "Ship(Deck(Mast(Flag)) Mast(Flag))");
    EXPECT_EQ(scene.find(freed).parent(), Entity{});
    EXPECT_EQ(scene.roots().size(), 3U);
}

TEST_P(EngineHierarchy, IsUndoneAndRestored) {
    History history{scene};
    const Snapshot first = scene.capture().value();
    attach(flag, deck);
    attach(scene.create("Sail"), mast);
    ASSERT_OK(history.commit("Rig"));
    ASSERT_OK(history.undo());
    EXPECT_EQ(tree(ship), "Ship(Deck Mast(Flag))");
    ASSERT_OK(history.redo());
    EXPECT_EQ(tree(ship), "Ship(Deck(Flag) Mast(Sail))");
    ASSERT_OK(scene.restore(first));
    EXPECT_EQ(tree(ship), "Ship(Deck Mast(Flag))");
}

TEST_P(EngineHierarchy, OfALevelComesBackAsItWasSaved) {
    for (const Entity entity : {ship, deck, mast, flag}) {
        entity.add<Placed>(std::string{entity.name()});
    }
    ASSERT_OK(scene.keep_level());
    flag.set_parent({});
    const Bytes bytes = saved(scene);
    flag.destroy();
    attach(deck, mast);
    ASSERT_OK(scene.load(bytes, {.strict = true}));
    EXPECT_EQ(tree(ship), "Ship(Deck Mast)");
    EXPECT_EQ(scene.find("Flag").parent(), Entity{});
}

TEST_P(EngineHierarchy, IsReadOnceWhileItIsHeld) {
    const HierarchyHold hold{scene};
    EXPECT_THAT(ship.children(), ElementsAre(deck, mast));
    flag.set_parent(deck);
    EXPECT_THAT(deck.children(), ElementsAre(flag));
    EXPECT_EQ(tree(ship), "Ship(Deck(Flag) Mast)");
}

TEST_P(EngineHierarchy, WithACycleIsSavedWithAWarning) {
    attach(ship, flag);
    Bytes bytes;
    EXPECT_THAT(scene.save(bytes).value().warnings, ElementsAre(problem(ErrorCode::cycle, "its own ancestor")));
    EXPECT_OK(scene.load(bytes));
}

struct Relation {
    entt::entity parent = entt::null;
    std::vector<entt::entity> children;
};

TEST(EngineLinks, AreTakenFromTheFieldsOfOlderSaves) {
    Schema older;
    older.component<Relation>("Relation").all_fields();
    Scene from{older};
    const Entity ship = from.create("Ship");
    const Entity deck = from.create("Deck");
    const Entity mast = from.create("Mast");
    deck.add<Relation>().parent = mast.add<Relation>().parent = ship.handle();
    ship.add<Relation>().children = {deck.handle(), mast.handle()};

    Schema newer;
    newer.component<Relation>("Relation").field<&Relation::parent>("parent").field<&Relation::children>("children");
    newer.hierarchy(&Relation::parent, &Relation::children);
    Scene to{newer};
    ASSERT_OK(to.load(saved(from), {.strict = true}));
    EXPECT_THAT(to.find("Ship").children(), ElementsAre(to.find("Deck"), to.find("Mast")));
}

void cascade(entt::registry& registry, entt::entity entity) {
    for (const entt::entity child : std::vector{registry.get<Relation>(entity).children}) {
        registry.destroy(child);
    }
}

TEST(EngineLinks, AreCutBeforeAListenerCouldDestroyWhatStays) {
    Schema schema;
    schema.hierarchy(&Relation::parent, &Relation::children);
    Scene scene{schema};
    scene.registry().on_destroy<Relation>().connect<cascade>();
    const Entity crate = scene.create("Crate");
    crate.add<int>(7);
    History history{scene};
    crate.set_parent(scene.create("Cart"));
    ASSERT_OK(history.commit("Load the cart"));
    EXPECT_THAT(history.undo().value().warnings, IsEmpty());
    EXPECT_TRUE(crate.has<int>());
    EXPECT_EQ(crate.parent(), Entity{});
}

TEST(EngineLinks, ListedAsFieldsDoNotUndoAnEditOfTheFile) {
    Schema schema;
    schema.component<Relation>("Relation").field<&Relation::parent>("parent").field<&Relation::children>("children");
    schema.hierarchy(&Relation::parent, &Relation::children);
    Scene scene{schema};
    scene.create("Deck").set_parent(scene.create("Ship"));
    const Schema verbatim = Schema::verbatim();
    Scene tool{verbatim};
    ASSERT_OK(tool.load(saved(scene)));
    tool.find("Deck").set_parent({});
    ASSERT_OK(scene.load(saved(tool)));
    EXPECT_EQ(scene.find("Deck").parent(), Entity{});
}

void refuse(entt::registry& /*registry*/, entt::entity /*entity*/) {
    throw std::runtime_error{"no room"};
}

TEST(EngineLinks, ThatAnExceptionLeftUnwrittenStopTheNextSave) {
    Schema schema;
    schema.hierarchy(&Relation::parent, &Relation::children);
    Scene scene{schema};
    scene.create("Deck").set_parent(scene.create("Ship"));
    const Bytes save = saved(scene);
    scene.registry().on_construct<Relation>().connect<refuse>();
    EXPECT_THROW(static_cast<void>(scene.load(save)), std::runtime_error);
    EXPECT_TRUE(scene.is_half_written());
    scene.registry().on_construct<Relation>().disconnect<refuse>();
    ASSERT_OK(scene.load(save));
    EXPECT_EQ(scene.find("Deck").parent(), scene.find("Ship"));
}

TEST(EngineLinks, AreAuditedForWhatASaveOrACloneWouldMiss) {
    Schema schema;
    schema.hierarchy(&Relation::parent, &Relation::children);
    Scene scene{schema};
    const Entity ship = scene.create("Ship");
    ship.add<Relation>();
    EXPECT_THAT(scene.audit(), ElementsAre(problem(ErrorCode::not_saved, "neither parent nor children")));
    EXPECT_TRUE(ship.clone().value().has<Relation>());
    scene.create("Deck").add<Relation>(ship.handle());
    EXPECT_THAT(scene.audit(), testing::Contains(problem(ErrorCode::not_saved, "does not list it")));
}

TEST(EngineLinks, WithAMemberInWhatLooksLikePaddingKeepIt) {
    struct Node {
        entt::entity parent = entt::null;
        bool is_dirty = false;
        std::vector<entt::entity> children;
    };
    Schema schema;
    schema.hierarchy(&Node::parent, &Node::children);
    Scene scene{schema};
    const Entity deck = scene.create("Deck");
    deck.set_parent(scene.create("Ship"));
    deck.get<Node>().is_dirty = true;
    EXPECT_TRUE(deck.clone().value().get<Node>().is_dirty);
    EXPECT_THAT(scene.audit(), ElementsAre(problem(ErrorCode::not_saved, "Node", "is not saved")));
}

} // namespace
} // namespace keepsake::test::hierarchy_test
