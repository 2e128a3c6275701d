#include "pond.hpp"

#include "opening.hpp"
#include "process.hpp"

namespace keepsake::test::pond {

void OpenPond::open(const char* world, bool with_schema, bool with_prefabs) {
    editor::Opening opening{{folder / world, with_schema ? folder / "schema.json" : "",
                             std::vector(with_prefabs ? 1 : 0, folder / "prefabs")}};
    ASSERT_TRUE(eventually([&] { return opening.is_done(); }));
    editor::Opening::Outcome outcome = opening.take();
    EXPECT_EQ(outcome.error, std::nullopt);
    for (const editor::Failure& failure : outcome.failures) {
        ADD_FAILURE() << failure.error.message;
    }
    project = std::move(outcome.project);
}

void OpenPond::save() {
    EXPECT_FALSE(space().failure) << space().failure->error.message;
    EXPECT_EQ(space().inspector.error(), std::nullopt);
    for (editor::OpenFile* file : project->files_to_save()) {
        EXPECT_OK(file->save());
    }
}

void OpenPond::set(Entity entity, const std::string& type, const std::function<void(Value&)>& change) const {
    Value fields = shown(entity, type);
    change(fields);
    EXPECT_OK(space().level.write(entity, type, fields, {}));
}

} // namespace keepsake::test::pond
