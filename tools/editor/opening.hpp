#pragma once

#include "project.hpp"

#include <chrono>
#include <memory>
#include <thread>

namespace editor {

/// Opens a project: a small file at once, and anything else on a thread that shares nothing with the window's.
class Opening {
public:
    struct Outcome {
        /// Never null. It has no workspace if the world failed.
        std::unique_ptr<Project> project;
        std::optional<ks::Error> error;
        /// A schema or prefabs that it goes without.
        std::vector<Failure> failures;
    };

    /// With `is_new` the world starts empty, and its first save makes the file.
    explicit Opening(const Sources& sources, bool is_new = false);
    Opening(const Opening&) = delete;
    Opening& operator=(const Opening&) = delete;
    /// Does not wait. Work that is under way runs to the end of its stage, and is dropped.
    ~Opening();

    [[nodiscard]] bool is_done() const;
    /// Once, when it is done.
    [[nodiscard]] Outcome take();

    [[nodiscard]] const std::string& title() const { return title_; }
    [[nodiscard]] const char* stage() const;
    /// From 0 to 1. Within a stage it is an estimate from the time that has passed.
    [[nodiscard]] float progress();

    /// Whether a thread of any Opening, also a destroyed one, is at work. Statics must not be destroyed meanwhile.
    [[nodiscard]] static bool any_at_work();

private:
    struct Work;

    std::shared_ptr<Work> work_;
    std::thread thread_;
    std::string title_;
    double expected_seconds_ = 1;
    std::size_t shown_stage_ = 0;
    std::chrono::steady_clock::time_point stage_start_ = std::chrono::steady_clock::now();
};

} // namespace editor
