#include "destination.hpp"

#include "files.hpp"
#include "system.hpp"
#include "three_way.hpp"

#include <keepsake/inspect.hpp>
#include <keepsake/rewrite.hpp>

namespace cli {

std::optional<Destination> Destination::of(const Output& output) {
    const ks::Format format =
        output.format.value_or(ks::format_for_path(path_of(output.file)).value_or(ks::Format::json));
    const std::string format_name{ks::to_string(format)};
    if (output.compress && format != ks::Format::packed) {
        fail_usage("--compress is for the packed format, and the output is " + format_name);
        return std::nullopt;
    }
    if (format != ks::Format::json && is_terminal_output(output.file)) {
        fail_usage(format_name + " is binary and the output is a terminal; redirect it or name a file");
        return std::nullopt;
    }
    Destination destination;
    destination.file_ = output.file;
    destination.options_ = {
        .format = format, .pretty = format == ks::Format::json && !output.compact, .compress = output.compress};
    return destination;
}

std::optional<Destination> Destination::of(const Output& output, const std::string& input, ks::ByteView bytes) {
    const ks::SaveInfo was = ks::inspect(bytes).value_or({});
    const bool keeps_format = !output.format && is_same_file(output.file, input);
    std::optional<Destination> destination =
        keeps_format ? of({output.file, was.format, output.compact, output.compress || was.compressed}) : of(output);
    if (destination && destination->options_.pretty && !output.format && was.format == ks::Format::json) {
        destination->original_ = bytes;
        destination->original_name_ = source_name(input);
    }
    return destination;
}

ks::Result<ks::SaveReport> Destination::encode(const ks::Snapshot& snapshot, ks::Bytes& bytes) const {
    return original_ ? ks::rewrite_json(*original_, snapshot, bytes, {.source = original_name_})
                     : ks::encode(snapshot, bytes, options_);
}

Exit Destination::write(const ks::Snapshot& snapshot) const {
    ks::Bytes bytes;
    const ks::Result<ks::SaveReport> encoded = encode(snapshot, bytes);
    return finish(encoded, bytes);
}

Exit Destination::write_merged(const ks::Snapshot& merged, const ThreeWay& versions) const {
    ks::Bytes bytes;
    const ks::Result<ks::SaveReport> encoded = encode(merged, bytes);
    if (encoded) {
        ks::Bytes nowhere;
        ks::Bytes& commented = options_.pretty ? bytes : nowhere;
        if (!original_) {
            warn(ks::merge_comments({}, versions.our_bytes, commented, versions.our_name));
        }
        warn(ks::merge_comments(versions.base_bytes, versions.their_bytes, commented, versions.their_name));
    }
    return finish(encoded, bytes);
}

Exit Destination::write(const ks::Delta& delta) const {
    ks::Bytes bytes;
    // A file may outlive the version of its types, and only whole components can be migrated.
    const ks::Result<ks::SaveReport> encoded = ks::encode(delta, bytes,
                                                          {.format = options_.format,
                                                           .pretty = options_.pretty,
                                                           .compress = options_.compress,
                                                           .whole_components = true});
    return finish(encoded, bytes);
}

Exit Destination::finish(const ks::Result<ks::SaveReport>& encoded, ks::ByteView bytes) const {
    if (!encoded) {
        return fail(encoded.error());
    }
    warn(encoded->warnings);
    return write_output(file_, bytes);
}

} // namespace cli
