// The audit of a game that does not include <keepsake/reflect.hpp>. The tests under engine/ do.

#include "support/support.hpp"

namespace keepsake::test::audit_test {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;

struct Health {
    int current = 0;
    int max = 0;
    int shield = 0;
};

struct Padded {
    bool is_lit = false;
    bool is_warm = false;
    int fuel = 0;
};

auto says(const char* text) {
    return Field(&Warning::message, HasSubstr(text));
}

TEST(AuditWithoutNames, FindsAForgottenMemberByItsBytes) {
    Schema schema;
    schema.component<Health>("Health").field<&Health::current>("current").field<&Health::shield>("shield");
    EXPECT_THAT(Scene{schema}.audit(), ElementsAre(says("Health has a member in bytes 4 to 7 that is not saved")));
}

TEST(AuditWithoutNames, DoesNotPassAMemberThatCouldBePadding) {
    Schema schema;
    schema.component<Padded>("Padded").field<&Padded::is_lit>("isLit").field<&Padded::fuel>("fuel");
    EXPECT_THAT(Scene{schema}.audit(), ElementsAre(says("Padded may have a member that is not saved")));
}

TEST(AuditWithoutNames, PassesATypeWhoseMembersAreAllListed) {
    Schema schema;
    schema.component<Health>("Health")
        .field<&Health::current>("current")
        .field<&Health::max>("max")
        .field<&Health::shield>("shield", unsaved);
    EXPECT_THAT(Scene{schema}.audit(), IsEmpty());
}

} // namespace keepsake::test::audit_test
