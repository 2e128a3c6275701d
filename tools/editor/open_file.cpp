#include "open_file.hpp"

#include "subtrees.hpp"

#include <keepsake/file.hpp>
#include <keepsake/inspect.hpp>
#include <keepsake/rewrite.hpp>
#include <keepsake/sealer.hpp>
#include <keepsake/validate.hpp>

#include <utility>

namespace editor {
namespace {

constexpr std::string_view level_record = "ks.Level";

/// A load stops at the first problem, and whoever mends the file wants them all.
ks::Error with_every_problem(ks::Error first, ks::ByteView bytes, const std::string& source) {
    constexpr std::size_t most_lines = 12;
    const ks::ValidationReport report = ks::validate(bytes, {.source = source, .limits = {.max_problems = most_lines}});
    if (!report.ok()) {
        first.message.clear();
    }
    for (const ks::Error& error : report.errors) {
        first.message.append(first.message.empty() ? "" : "\n").append(error.message);
    }
    return first;
}

} // namespace

OpenFile::OpenFile(std::filesystem::path path, std::uint32_t scene_version)
    : path_{std::move(path)}, encoding_{ks::format_for_path(path_).value_or(ks::Format::json)},
      schema_{ks::Schema::verbatim(scene_version)} {}

ks::Result<std::unique_ptr<OpenFile>> OpenFile::open(const std::filesystem::path& path,
                                                     const std::function<void()>& on_read) {
    ks::Result<ks::Bytes> bytes = ks::read_file(path);
    if (!bytes) {
        return bytes.error();
    }
    if (on_read) {
        on_read();
    }
    const std::string name = path.filename().string();
    if (ks::is_sealed(*bytes)) {
        return ks::Error{ks::ErrorCode::wrong_kind,
                         name + ": this save is sealed; \"keepsake convert --key-file\" makes a copy that is not"};
    }
    const ks::Result<ks::SaveInfo> info = ks::inspect(*bytes, {.source = name});
    if (!info) {
        return with_every_problem(info.error(), *bytes, name);
    }
    if (!info->data_type.empty()) {
        return ks::Error{ks::ErrorCode::wrong_kind, name + ": this is plain data of type " + info->data_type +
                                                        ", not a scene; \"keepsake convert\" makes JSON of it"};
    }
    auto file = std::make_unique<OpenFile>(path, info->scene_version);
    file->encoding_ = {info->format, info->compressed};
    if (const ks::Result<void> loaded = file->load(std::move(*bytes)); !loaded) {
        return loaded.error();
    }
    return file;
}

ks::Result<void> OpenFile::load(ks::Bytes bytes) {
    on_disk_ = std::move(bytes);
    const std::string name = path_.filename().string();
    ks::Result<ks::LoadReport> report = scene_.load(on_disk_, {.source = name});
    if (!report) {
        return with_every_problem(report.error(), on_disk_, name);
    }
    has_time_ = report->time.has_value();
    problems_on_disk_ = std::move(report->warnings);
    std::erase_if(problems_on_disk_,
                  [](const ks::Warning& found) { return found.code == ks::ErrorCode::unknown_type; });
    if (encoding_.format == ks::Format::json) {
        opened_json_ = on_disk_;
    }
    if (scene_.data().contains(level_record)) {
        placed_at_first_ = placed_keys();
    }
    return history_.reset();
}

bool OpenFile::changed_on_disk() const {
    // Where nothing can be read, nothing of another's is lost, or the write will say why it cannot be done.
    const ks::Result<ks::Bytes> now = ks::read_file(path_);
    return now && *now != on_disk_;
}

bool OpenFile::notice_change_on_disk() {
    std::error_code error;
    // A pipe has no size, and must not be read again.
    const std::uintmax_t size = std::filesystem::file_size(path_, error);
    if (error) {
        return false;
    }
    const std::pair now{std::filesystem::last_write_time(path_, error), size};
    return std::exchange(stamp_, now) != now && changed_on_disk();
}

bool OpenFile::is_level() const {
    return !scene_.data().contains(level_record) && !scene_.metadata().contains("__slot") &&
           (encoding_.format == ks::Format::json || !placed_keys().empty());
}

ks::Result<void> OpenFile::save() {
    std::vector<ks::Warning> losses;
    // Against the text as it was opened, so that undoing a deletion brings its comments back even after a save.
    ks::Result<ks::Bytes> bytes = opened_json_.empty() ? encode(encoding_) : rewrite_opened_json(losses);
    if (ks::Result<void> written = bytes ? ks::write_file(path_, *bytes) : bytes.error(); !written) {
        return written;
    }
    on_disk_ = std::move(*bytes);
    if (opened_json_.empty()) {
        // Unknown keys are written back.
        std::erase_if(problems_on_disk_,
                      [](const ks::Warning& old) { return old.code != ks::ErrorCode::unknown_field; });
    } else {
        problems_on_disk_ = ks::validate(on_disk_, {.source = path_.filename().string()}).warnings;
        problems_on_disk_.insert(problems_on_disk_.end(), losses.begin(), losses.end());
    }
    history_.mark_saved();
    return {};
}

ks::Result<void> OpenFile::export_to(const std::filesystem::path& path, const Encoding& encoding) {
    const ks::Result<ks::Bytes> bytes = encode(encoding);
    return bytes ? ks::write_file(path, *bytes) : bytes.error();
}

ks::Result<ks::Bytes> OpenFile::rewrite_opened_json(std::vector<ks::Warning>& losses) {
    ks::Result<ks::Bytes> bytes = encode({.pretty = false});
    ks::Snapshot content;
    if (const ks::Result<ks::DecodeReport> decoded = bytes ? ks::decode(*bytes, content) : bytes.error(); !decoded) {
        return decoded.error();
    }
    ks::Result<ks::SaveReport> rewritten =
        ks::rewrite_json(opened_json_, content, *bytes, {.source = path_.filename().string(), .clear_dangling = true});
    if (!rewritten) {
        return rewritten.error();
    }
    losses = std::move(rewritten->warnings);
    return bytes;
}

ks::Result<ks::Bytes> OpenFile::encode(const Encoding& encoding) {
    const bool is_json = encoding.format == ks::Format::json;
    ks::Value* record = scene_.data().find(level_record);
    const ks::Value record_as_edited = record != nullptr ? *record : ks::Value{};
    if (record != nullptr) {
        note_destroyed(*record);
    }
    ks::Bytes bytes;
    const ks::Result<ks::SaveReport> saved =
        scene_.save(bytes, {.format = encoding.format,
                            .pretty = is_json && encoding.pretty,
                            .compress = encoding.format == ks::Format::packed && encoding.compress,
                            .timestamp = has_time_});
    if (record != nullptr) {
        *record = record_as_edited;
    }
    if (!saved) {
        return saved.error();
    }
    return bytes;
}

std::set<std::string> OpenFile::placed_keys() const {
    std::set<std::string> keys;
    for (const ks::Entity entity : with_all_below(scene_.roots())) {
        if (entity.has("ks.Placed")) {
            const ks::Value placed = entity.read("ks.Placed").value_or({});
            keys.insert(placed["key"].as<std::string>().value_or(""));
        }
    }
    return keys;
}

/// A save game must say that a placed entity is gone, or the game takes the level's for one that a patch added.
void OpenFile::note_destroyed(ks::Value& record) const {
    if (record.kind() != ks::Value::Kind::object) {
        return;
    }
    const std::set<std::string> placed = placed_keys();
    for (const std::string& key : placed_at_first_) {
        if (placed.contains(key)) {
            continue;
        }
        if (ks::Value& destroyed = record["destroyed"];
            destroyed.is_null() || destroyed.kind() == ks::Value::Kind::array) {
            destroyed.push_back(key);
        }
    }
}

} // namespace editor
