#pragma once

#include "open_file.hpp"

#include <keepsake/game_files.hpp>

#include <chrono>
#include <future>
#include <optional>
#include <vector>

namespace editor {

struct Problem {
    ks::Error what;
    bool is_error = false;
    bool is_on_disk = false;
};

/// What is wrong with a file as it would be saved now. It is checked on a thread, once edits have settled.
class ProblemList {
public:
    /// The scene and its file must outlive the list. A running game has no file.
    ProblemList(const ks::Scene& scene, const OpenFile* file, ks::GameFiles game);

    void use_prefabs(std::optional<ks::PrefabFiles> prefabs);
    void invalidate();
    /// Call it every frame. `at_once` waits for the answer.
    void update(bool at_once = false);
    [[nodiscard]] bool checking() const { return due_ || running_.valid(); }
    /// Errors first.
    [[nodiscard]] const std::vector<Problem>& problems() const { return problems_; }

    /// Both give the entity to jump to, if any.
    ks::Entity draw();
    ks::Entity next();

private:
    using Clock = std::chrono::steady_clock;

    void start();
    void finish();

    const ks::Scene& scene_;
    const OpenFile* file_;
    ks::GameFiles game_;
    std::optional<Clock::time_point> due_ = Clock::now();
    std::future<ks::ValidationReport> running_;
    std::vector<Problem> problems_;
    std::optional<std::size_t> current_;
    bool scrolls_ = false;
};

} // namespace editor
