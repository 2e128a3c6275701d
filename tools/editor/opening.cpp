#include "opening.hpp"

#include <array>
#include <atomic>
#include <cmath>

namespace editor {
namespace {

/// Up to here a file opens faster than a dialog could be read.
constexpr std::uintmax_t small_file = 128 << 10;

struct Stage {
    const char* text;
    float from;
    float to;
};
/// In the order of StageNumber.
constexpr std::array<Stage, 4> stages{{{"Reading the file", 0, 0.1F},
                                       {"Waiting for the game's world", 0, 0.55F},
                                       {"Loading the entities", 0.1F, 0.55F},
                                       {"Finding their places", 0.55F, 1}}};

std::atomic<int> threads_at_work = 0;

} // namespace

struct Opening::Work {
    enum StageNumber : std::uint8_t { reading, attaching, loading, mapping };

    void run(const Sources& sources, bool is_new) {
        outcome.project = std::make_unique<Project>();
        Project& project = *outcome.project;
        open_game_files(sources);
        if (sources.world.empty()) {
            return;
        }
        if (const ks::Result<void> opened =
                sources.is_game() ? attach(sources.world.string()) : open_file(sources.world, is_new);
            !opened) {
            outcome.error = opened.error();
        } else if (!is_cancelled) {
            stage = mapping;
            project.sources.world = sources.world;
            project.make_workspace();
            project.workspace->map.update();
        }
    }

    void open_game_files(const Sources& sources) {
        Project& project = *outcome.project;
        if (!sources.schema.empty()) {
            if (ks::Result<ks::SchemaFile> schema = ks::SchemaFile::open_file(sources.schema)) {
                project.schema = std::move(*schema);
                project.sources.schema = sources.schema;
                // With no files yet, this cannot fail.
                static_cast<void>(project.library.use_schema(project.schema));
            } else {
                outcome.failures.push_back({"Cannot use the schema " + shown_name(sources.schema), schema.error()});
            }
        }
        for (const std::filesystem::path& path : sources.prefabs) {
            if (const ks::Result<void> opened = project.library.open(path)) {
                project.sources.prefabs.push_back(path);
            } else {
                outcome.failures.push_back({"Cannot open the prefabs " + shown_name(path), opened.error()});
            }
        }
    }

    ks::Result<void> open_file(const std::filesystem::path& path, bool is_new) {
        Project& project = *outcome.project;
        if (is_new) {
            const ks::Value version = project.schema ? project.schema->content()["scene"]["version"] : ks::Value{};
            project.file = std::make_unique<OpenFile>(path, version.as<std::uint32_t>().value_or(1));
            return {};
        }
        ks::Result<std::unique_ptr<OpenFile>> file = OpenFile::open(path, [this] { stage = loading; });
        if (!file) {
            return file.error();
        }
        project.file = std::move(*file);
        return {};
    }

    ks::Result<void> attach(const std::string& address) {
        stage = attaching;
        ks::Result<std::unique_ptr<tools::Attachment>> game =
            tools::Attachment::open(address, {.edits = true, .reconnect = true});
        if (ks::Result<void> arrived = game ? (*game)->wait_for_world() : game.error(); !arrived) {
            return arrived;
        }
        outcome.project->game = std::move(*game);
        return outcome.project->library.use_schema(outcome.project->types());
    }

    Outcome outcome;
    std::atomic<StageNumber> stage = reading;
    std::atomic<bool> is_cancelled = false;
    std::atomic<bool> is_done = false;
};

Opening::Opening(const Sources& sources, bool is_new)
    : work_{std::make_shared<Work>()},
      title_{(sources.is_game() ? "Attaching to " : "Opening ") + shown_name(sources.world)} {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(sources.world, error);
    const bool is_pipe = error && std::filesystem::is_other(sources.world, error);
    if (!sources.is_game() && !is_pipe && (size <= small_file || size == UINTMAX_MAX)) {
        work_->run(sources, is_new);
        work_->is_done = true;
        return;
    }
    expected_seconds_ = size == UINTMAX_MAX ? 2 : std::max(0.3, static_cast<double>(size) / 2e7);
    ++threads_at_work;
    thread_ = std::thread{[work = work_, sources, is_new]() mutable {
        work->run(sources, is_new);
        work->is_done = true;
        work.reset();
        --threads_at_work;
    }};
}

Opening::~Opening() {
    work_->is_cancelled = true;
    if (thread_.joinable() && is_done()) {
        thread_.join();
    } else if (thread_.joinable()) {
        thread_.detach();
    }
}

bool Opening::is_done() const {
    return work_->is_done;
}

Opening::Outcome Opening::take() {
    return std::move(work_->outcome);
}

const char* Opening::stage() const {
    return stages[work_->stage].text;
}

float Opening::progress() {
    const auto now = std::chrono::steady_clock::now();
    if (const std::size_t current = work_->stage; current != shown_stage_) {
        shown_stage_ = current;
        stage_start_ = now;
    }
    const double passed = std::chrono::duration<double>{now - stage_start_}.count();
    return std::lerp(stages[shown_stage_].from, stages[shown_stage_].to,
                     static_cast<float>(passed / (passed + expected_seconds_)));
}

bool Opening::any_at_work() {
    return threads_at_work != 0;
}

} // namespace editor
