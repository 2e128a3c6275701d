#include "support/support.hpp"

#include <sys/stat.h>

#include <cstdlib>
#include <filesystem>
#include <optional>

namespace keepsake::test::storage_posix_test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;

TEST(PosixDirectory, NoNameLeadsOutOfTheFolder) {
    const TempFolder folder;
    DirectoryStorage inner = DirectoryStorage::open(folder / "saves").value();
    write_text(folder / "outside.keep", "untouched");

    fs::create_symlink("../outside.keep", folder / "saves/.keepsake.tmp");

    for (const std::string& name : {std::string{"../outside"}, (folder / "outside").string()}) {
        ASSERT_OK(inner.write(name, "new", {.backups = 1}));
        ASSERT_OK(inner.remove(name));
    }

    EXPECT_THAT(folder.names(), ElementsAre("outside.keep", "saves"));
    EXPECT_EQ(read_text(folder / "outside.keep"), "untouched");
}

TEST(PosixDirectory, ASlotThatIsALinkStaysOne) {
    const TempFolder folder;
    DirectoryStorage storage = DirectoryStorage::open(folder / "saves").value();
    fs::create_directory(folder / "cloud");
    fs::create_symlink("../cloud/slot.keep", folder / "saves/slot.keep");
    EXPECT_THAT(storage.read("slot", 0, {}), fails_with(ErrorCode::not_found));

    for (const char* content : {"first", "second", "third"}) {
        ASSERT_OK(storage.write("slot", std::string_view{content}, {.backups = 1}));
        EXPECT_TRUE(fs::is_symlink(folder / "saves/slot.keep"));
        EXPECT_EQ(read_text(folder / "cloud/slot.keep"), content);
    }
    EXPECT_EQ(ByteView{storage.read("slot", 1, {}).value().bytes}.text(), "second");
    EXPECT_EQ(std::distance(fs::directory_iterator{folder / "cloud"}, {}), 1);

    ASSERT_OK(storage.remove("slot"));
    EXPECT_THAT(storage.names().value(), testing::IsEmpty());
    EXPECT_EQ(read_text(folder / "cloud/slot.keep"), "third");
}

TEST(PosixDirectory, ALinkIntoAFolderThatIsGoneFailsTheSaveAndStays) {
    const TempFolder folder;
    DirectoryStorage storage = DirectoryStorage::open(folder.path()).value();
    fs::create_symlink("unmounted/slot.keep", folder / "slot.keep");

    EXPECT_THAT(storage.write("slot", "new", {}), fails_with(ErrorCode::io, "slot.keep"));
    EXPECT_TRUE(fs::is_symlink(folder / "slot.keep"));
}

TEST(PosixDirectory, FilesThatWindowsCouldNotNameAreNotSlotsAndAreLeftAlone) {
    const TempFolder folder;
    DirectoryStorage storage = DirectoryStorage::open(folder.path()).value();
    write_text(folder / "a.keep.", "");
    write_text(folder / "\xff.keep", "");
    EXPECT_THAT(storage.names().value(), testing::IsEmpty());

    ASSERT_OK(storage.write("a", "x", {}));
    ASSERT_OK(storage.remove("a"));

    EXPECT_THAT(folder.names(), ElementsAre(".keepsake.lock", "a.keep.", "\xff.keep"));
}

TEST(PosixDirectory, APipeInPlaceOfASlotIsAnErrorAndNoHang) {
    const TempFolder folder;
    DirectoryStorage storage = DirectoryStorage::open(folder.path()).value();
    ASSERT_EQ(mkfifo((folder / "quick.keep").c_str(), 0600), 0);

    EXPECT_THAT(storage.read("quick", 0, {}), fails_with(ErrorCode::io, "regular file"));
    EXPECT_THAT(storage.write("quick", "x", {.backups = 0, .damaged = Revision{1}}), fails_with(ErrorCode::io));
}

#ifdef __linux__

/// Sets an environment variable, or with null unsets it, while it lives.
class Variable {
public:
    Variable(const char* name, const char* value) : name_{name} {
        if (const char* old = std::getenv(name)) {
            old_ = old;
        }
        set(value);
    }
    Variable(const Variable&) = delete;
    Variable& operator=(const Variable&) = delete;
    ~Variable() { set(old_ ? old_->c_str() : nullptr); }

    void set(const char* value) const { value != nullptr ? setenv(name_, value, 1) : unsetenv(name_); }

private:
    const char* name_;
    std::optional<std::string> old_;
};

TEST(UserDirectory, FollowsTheXdgRules) {
    const Variable home{"HOME", "/home/player"};
    const Variable data{"XDG_DATA_HOME", "/data"};
    EXPECT_EQ(user_directory("Tide Pool", "Aquarium").value(), "/data/Tide Pool/Aquarium");

    for (const char* ignored : {"", "relative", static_cast<const char*>(nullptr)}) {
        data.set(ignored);
        EXPECT_EQ(user_directory("", "Aquarium").value(), "/home/player/.local/share/Aquarium");
    }
    home.set(nullptr);
    EXPECT_THAT(user_directory("Tide Pool", "Aquarium"), fails_with(ErrorCode::not_found, "HOME"));
}

TEST(UserDirectory, EachNameIsOneFolder) {
    const Variable data{"XDG_DATA_HOME", "/data"};

    EXPECT_EQ(user_directory("..", "/Deep: 海").value(), "/data/%2e%2e/%2fDeep%3a 海");
    EXPECT_THAT(user_directory("Tide Pool", ""), fails_with(ErrorCode::invalid_argument, "empty"));
}

#endif

} // namespace
} // namespace keepsake::test::storage_posix_test
