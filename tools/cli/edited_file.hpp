#pragma once

#include "attachment.hpp"
#include "console.hpp"
#include "files.hpp"

#include <keepsake/format.hpp>
#include <keepsake/snapshot.hpp>

#include <memory>
#include <string>

namespace cli {

/// A save that is changed in place, and stays written as it was. Standard input goes to standard output.
/// A running game gets what was changed as an edit.
class EditedFile {
public:
    /// Prints the warnings.
    static ks::Result<EditedFile> open(const std::string& file);

    [[nodiscard]] ks::Snapshot& content() { return content_; }
    /// Atomic, and reports a failure. A file is left alone if there is nothing new for it.
    [[nodiscard]] Exit save(bool has_changed) const;

private:
    static ks::Result<EditedFile> open_game(const std::string& address);
    [[nodiscard]] Exit send_to_game() const;

    std::string file_;
    /// Null for a file.
    std::unique_ptr<tools::Attachment> game_;
    SealedInput input_;
    ks::Snapshot content_;
    ks::Format format_ = ks::Format::json;
};

/// The same error, said of a file.
[[nodiscard]] ks::Error in_file(const std::string& file, ks::Error error);

} // namespace cli
