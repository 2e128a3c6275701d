#pragma once

#include "level/copy_keys.hpp"
#include "level/lost_keys.hpp"
#include "level/names.hpp"
#include "scene/scene_state.hpp"

namespace keepsake::detail {

/// A level's instances as they were authored.
struct AuthoredInstances {
    /// Packed saves. A level may be built in stages, as from a file and then in code; the first to have an entity
    /// counts.
    std::vector<Bytes> stages;
    std::set<LevelName> names;
    /// They were noted when the play may have begun.
    bool is_guessed = false;
};
using AuthoredInstancesPtr = std::shared_ptr<const AuthoredInstances>;

/// What is known of one level, from when it is built or loaded until another takes its place.
struct LevelPlay {
    /// It has been saved or kept, or a save was laid over it. What changes from then on is not the level's doing.
    bool has_begun = false;
    /// The lost keys are those of the level before.
    bool is_rebuilt = false;
    /// The keys of the clones that the play has made. A save that lacks one is older than it.
    LevelKeys copies;
    /// Of the keys in use; made by the first clone that needs them.
    std::optional<KeyNumbers> numbers;
    /// Null while they are not known.
    AuthoredInstancesPtr instances;
};

struct RegistryLevel;

/// Knows which Placed entities a scene has lost. They are noted in the registry's own context, so they are heard of in
/// any registry that the game assigns or swaps in; each call here first catches up with that.
class LevelLosses {
public:
    explicit LevelLosses(SceneState& state);
    LevelLosses(const LevelLosses&) = delete;
    LevelLosses& operator=(const LevelLosses&) = delete;
    ~LevelLosses();

    [[nodiscard]] const LostKeysPtr& lost();
    /// The same for a capture: null if the scene has no level, and has had none.
    [[nodiscard]] SharedRecordPtr record();
    /// At least so many went without a signal, with their registry or pool, and were not built again.
    [[nodiscard]] std::size_t unheard();
    [[nodiscard]] LevelPlay& play();

    void add(const LevelKeys& keys);
    void set(LostKeysPtr keys);
    /// Runs `destroy` without taking note of what it destroys, and then has these keys.
    void replace(LostKeysPtr keys, FunctionRef<void()> destroy);
    /// Runs a delta that goes back in time: what it destroys was never there, and what it brings was never lost.
    Result<ApplyReport> undo(FunctionRef<Result<ApplyReport>()> apply);
    /// Runs one that goes forward again: what it brings does not build the level anew.
    Result<ApplyReport> redo(FunctionRef<Result<ApplyReport>()> apply);

    /// For a load or restore, which writes a pool faster if nothing listens to it.
    class Unwatched {
    public:
        explicit Unwatched(SceneState& state);
        Unwatched(const Unwatched&) = delete;
        Unwatched& operator=(const Unwatched&) = delete;
        ~Unwatched();

    private:
        LevelLosses& losses_;
    };

private:
    RegistryLevel& catch_up();

    entt::registry& registry_;
    const std::string& scene_name_;
    std::shared_ptr<RegistryLevel> level_;
    bool watches_ = true;
};

} // namespace keepsake::detail
