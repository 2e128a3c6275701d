#include "edit_commands.hpp"
#include "edited_file.hpp"

#include <keepsake/lookup.hpp>
#include <keepsake/text.hpp>

#include <algorithm>

namespace cli {
namespace {

Exit assign_guids_in(const std::string& name) {
    ks::Result<EditedFile> file = EditedFile::open(name);
    if (!file) {
        return fail(file.error());
    }
    const std::size_t count = ks::assign_guids(file->content());
    if (const Exit saved = file->save(count != 0); saved != Exit::success || name == standard_stream) {
        return saved;
    }
    return print(ks::printable(source_name(name)) + ": " + std::to_string(count) + (count == 1 ? " guid" : " guids") +
                 " assigned\n");
}

} // namespace

Exit run(const AssignGuids& command) {
    if (command.files.size() > 1 && std::ranges::count(command.files, standard_stream) != 0) {
        return fail_usage("standard input must be the only FILE, because the save goes to standard output");
    }
    Exit worst = Exit::success;
    for (const std::string& file : command.files) {
        worst = std::max(worst, assign_guids_in(file));
    }
    return worst;
}

} // namespace cli
