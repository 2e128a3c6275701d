#pragma once

#include "console.hpp"
#include "files.hpp"

#include <keepsake/format.hpp>
#include <keepsake/snapshot.hpp>

#include <string>

namespace cli {

/// A save that is changed in place, and stays written as it was. Standard input goes to standard output.
class EditedFile {
public:
    /// Prints the warnings.
    static ks::Result<EditedFile> open(const std::string& file);

    [[nodiscard]] ks::Snapshot& content() { return content_; }
    /// Atomic, and reports a failure. A file is left alone if there is nothing new for it.
    [[nodiscard]] Exit save(bool has_changed) const;

private:
    std::string file_;
    SealedInput input_;
    ks::Snapshot content_;
    ks::Format format_ = ks::Format::json;
};

/// The same error, said of a file.
[[nodiscard]] ks::Error in_file(const std::string& file, ks::Error error);

} // namespace cli
