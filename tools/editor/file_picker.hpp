#pragma once

#include "open_file.hpp"

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace editor {

/// A dialog that asks for a file, by a list or by typing.
class FilePicker {
public:
    using Action = std::function<void(const std::filesystem::path&, const Encoding&)>;

    enum class Purpose : std::uint8_t {
        file,
        file_or_game,   ///< A `ws://` address may be typed.
        file_or_folder, ///< A button takes the folder that is shown.
        new_file,
        export_file, ///< It asks for the encoding too.
    };

    /// It starts in the folder of `start`, with its name typed.
    FilePicker(std::string title, const std::filesystem::path& start, Purpose purpose, Action action);

    [[nodiscard]] const std::string& title() const { return title_; }
    /// Once it has closed: what to do, which after Cancel is nothing.
    std::optional<std::function<void()>> draw();

private:
    struct Entry {
        bool is_file = false;
        std::string name;

        friend auto operator<=>(const Entry&, const Entry&) = default;
    };

    void enter(const std::filesystem::path& folder);
    /// True on a double click.
    bool draw_list();
    void draw_encoding();

    std::string title_;
    Purpose purpose_;
    Action action_;
    std::filesystem::path folder_;
    std::vector<Entry> entries_;
    std::string trouble_;
    std::string name_;
    Encoding encoding_;
    bool focuses_name_ = true;
};

} // namespace editor
