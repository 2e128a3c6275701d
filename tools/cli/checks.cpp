#include "checks.hpp"

#include "files.hpp"
#include "running_game.hpp"
#include "system.hpp"

#include <keepsake/text.hpp>

#include <algorithm>
#include <cstddef>

namespace cli {
namespace {

/// Such as ", 2 errors"; nothing for none.
std::string tally(std::size_t count, const std::string& noun) {
    return count == 0 ? "" : ", " + std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

} // namespace

ks::Result<ks::SchemaFile> read_schema(const std::string& file) {
    if (is_game(file)) {
        return read_types(file);
    }
    if (file != standard_stream) {
        return ks::SchemaFile::open_file(path_of(file));
    }
    const ks::Result<ks::Bytes> bytes = read_as_is(file);
    return bytes ? ks::SchemaFile::open(*bytes, {.source = source_name(file)}) : bytes.error();
}

Exit give_verdict(const std::string& file, std::string_view verdict, const std::vector<ks::Error>& errors,
                  const std::vector<ks::Warning>& warnings) {
    for (const ks::Error& error : errors) {
        fail(error);
    }
    warn(warnings);
    const Exit printed = print(ks::printable(source_name(file)) + ": " + std::string{verdict} +
                               tally(errors.size(), "error") + tally(warnings.size(), "warning") + "\n");
    return std::max(printed, errors.empty() ? Exit::success : Exit::invalid);
}

} // namespace cli
