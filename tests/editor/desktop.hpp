#pragma once

#include "process.hpp"
#include "support/support.hpp"

#include <optional>
#include <string>
#include <vector>

namespace keepsake::test {

/// The real editor on an X server of its own. Input arrives in order, so a test waits only where it looks.
class Desktop : public testing::Test {
protected:
    using Words = std::vector<std::string>;
    struct Ran {
        int status = 0;
        std::string output;
    };

    void SetUp() override;
    void TearDown() override;

    /// Starts the editor in the folder, and gives it the keyboard.
    [[nodiscard]] testing::AssertionResult start(const Words& arguments);
    /// The same for a second editor, which stays open below one that is started later.
    [[nodiscard]] testing::AssertionResult start_other(const Words& arguments);
    /// Waits for it.
    [[nodiscard]] testing::AssertionResult has_title(const std::string& title);

    /// Such as "ctrl+z ctrl+s".
    void press(const std::string& keys);
    void type(const std::string& text);
    /// Commands of xdotool, such as "mousemove 10 20 click 1".
    void mouse(const std::string& commands);

    /// Presses Ctrl+S, and waits until a new file is renamed into that place.
    [[nodiscard]] bool saves(const std::string& name);
    /// By the tree's search.
    void select(const std::string& name);

    Ran run(const Words& command);
    /// What `keepsake diff` prints.
    std::string diff(const std::string& before, const std::string& after);

    const TempFolder folder;
    const TempFolder logs;
    std::optional<Process> server;
    std::optional<Process> editor;
    std::optional<Process> other_editor;

private:
    [[nodiscard]] Words on_display(const Words& command) const;
    [[nodiscard]] testing::AssertionResult launch(std::optional<Process>& process, const Words& arguments,
                                                  const char* log);
    void xdotool(Words first, const std::string& rest);

    std::string display_;
    std::string window_;
    std::string other_window_;
};

} // namespace keepsake::test
