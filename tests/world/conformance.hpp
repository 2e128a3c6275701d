#pragma once

#include "support/support.hpp"
#include "world/game.hpp"

namespace keepsake::test::world {

/// An empty database of one kind, for one test.
class Backend {
public:
    Backend() = default;
    Backend(const Backend&) = delete;
    Backend& operator=(const Backend&) = delete;
    virtual ~Backend() = default;

    [[nodiscard]] virtual WorldDatabase connect() = 0;
    /// Goes around the library.
    virtual void run(const std::string& sql) = 0;
};

using MakeBackend = std::unique_ptr<Backend> (*)();

/// One run of a game.
struct Server {
    explicit Server(Backend& backend, WorldStoreOptions options = {}, const Schema& schema = game_schema());

    /// Fails the test on an error or a warning.
    void load(std::initializer_list<std::string_view> regions);
    /// Commits, and waits.
    void save();
    /// Calls update() until `done`, which fails the test if it takes a minute. Returns all that it has told.
    WorldUpdate update_until(const std::function<bool(const WorldUpdate&)>& done);
    [[nodiscard]] Entity operator[](std::string_view name) const { return scene.find(name); }

    Scene scene;
    WorldStore store;
};

class World : public testing::TestWithParam<MakeBackend> {
protected:
    std::unique_ptr<Backend> database = GetParam()();
};

} // namespace keepsake::test::world
