#include "problem_list.hpp"

#include "theme.hpp"

#include <imgui.h>

#include <utility>

namespace editor {
namespace {

/// A place in bytes that nobody has seen is of no use.
std::string without_offset(std::string message) {
    if (const std::size_t end = message.find(": "); message.starts_with("byte ") && end != std::string::npos) {
        message.erase(0, end + 2);
    }
    return message;
}

void draw_problem(const Problem& problem, ImVec2 at) {
    ImDrawList& out = *ImGui::GetWindowDrawList();
    const float size = ImGui::GetTextLineHeight();
    if (problem.is_error) {
        out.AddCircleFilled({at.x + size / 2, at.y + size / 2}, size * 0.3F, gui::colour::error);
    } else {
        out.AddTriangleFilled({at.x + size / 2, at.y + size * 0.2F}, {at.x + size * 0.85F, at.y + size * 0.8F},
                              {at.x + size * 0.15F, at.y + size * 0.8F}, gui::colour::warning);
    }
    at.x += size + 4;
    if (problem.is_on_disk) {
        constexpr const char* mark = "As opened: ";
        out.AddText(at, gui::colour::faint, mark);
        at.x += ImGui::CalcTextSize(mark).x;
    }
    out.AddText(at, gui::colour::text, problem.what.message.c_str());
}

} // namespace

ProblemList::ProblemList(const ks::Scene& scene, const OpenFile* file, ks::GameFiles game)
    : scene_{scene}, file_{file}, game_{std::move(game)} {}

void ProblemList::use_prefabs(std::optional<ks::PrefabFiles> prefabs) {
    game_.prefabs = std::move(prefabs);
    invalidate();
}

void ProblemList::invalidate() {
    due_ = Clock::now() + std::chrono::milliseconds{250};
}

void ProblemList::update(bool at_once) {
    const auto collect = [&] {
        if (running_.valid() && (at_once || running_.wait_for(Clock::duration{}) == std::future_status::ready)) {
            finish();
        }
    };
    collect();
    if (due_ && !running_.valid() && (at_once || Clock::now() >= *due_)) {
        start();
        collect();
    }
}

void ProblemList::start() {
    due_.reset();
    ks::Bytes bytes;
    ks::Result<ks::SaveReport> saved = scene_.save(bytes);
    running_ = std::async(std::launch::async, [bytes = std::move(bytes), saved = std::move(saved), game = game_] {
        if (!saved) {
            return ks::ValidationReport{{saved.error()}, {}};
        }
        ks::ValidationReport report = ks::validate(bytes, game);
        report.warnings.insert(report.warnings.begin(), saved->warnings.begin(), saved->warnings.end());
        return report;
    });
}

void ProblemList::finish() {
    ks::ValidationReport report = running_.get();
    problems_.clear();
    for (std::vector<ks::Error>* found : {&report.errors, &report.warnings}) {
        for (ks::Error& error : *found) {
            error.message = without_offset(std::move(error.message));
            problems_.push_back({std::move(error), found == &report.errors});
        }
    }
    for (const ks::Warning& warning : file_ != nullptr ? file_->problems_on_disk() : std::vector<ks::Warning>{}) {
        problems_.push_back({.what = warning, .is_on_disk = true});
    }
    current_.reset();
}

ks::Entity ProblemList::next() {
    update(true);
    if (problems_.empty()) {
        return {};
    }
    current_ = current_ ? (*current_ + 1) % problems_.size() : 0;
    scrolls_ = true;
    return scene_.find(problems_[*current_].what.entity);
}

ks::Entity ProblemList::draw() {
    if (problems_.empty()) {
        ImGui::TextDisabled("%s", checking()     ? "Checking…"
                                  : game_.schema ? "No problems."
                                                 : "No problems. With a schema, types and ranges are checked too.");
        return {};
    }
    if (std::exchange(scrolls_, false) && current_) {
        ImGui::SetScrollY((static_cast<float>(*current_) - 1) * ImGui::GetTextLineHeightWithSpacing());
    }
    ks::Entity chosen;
    ImGuiListClipper rows;
    for (rows.Begin(static_cast<int>(problems_.size())); rows.Step();) {
        for (int row = rows.DisplayStart; row < rows.DisplayEnd; ++row) {
            const auto index = static_cast<std::size_t>(row);
            const Problem& problem = problems_[index];
            const ImVec2 at = ImGui::GetCursorScreenPos();
            ImGui::PushID(row);
            if (ImGui::Selectable("##problem", current_ == index)) {
                current_ = index;
                chosen = scene_.find(problem.what.entity);
            }
            ImGui::PopID();
            if (ImGui::IsItemHovered() &&
                ImGui::CalcTextSize(problem.what.message.c_str()).x + 110 > ImGui::GetItemRectSize().x) {
                ImGui::BeginTooltip();
                ImGui::PushTextWrapPos(560);
                ImGui::TextUnformatted(problem.what.message.c_str());
                ImGui::PopTextWrapPos();
                ImGui::EndTooltip();
            }
            draw_problem(problem, at);
        }
    }
    return chosen;
}

} // namespace editor
