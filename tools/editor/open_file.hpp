#pragma once

#include <keepsake/history.hpp>
#include <keepsake/scene.hpp>

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace ks = keepsake;

namespace editor {

struct Encoding {
    ks::Format format = ks::Format::json;
    bool compress = false;
    /// For JSON.
    bool pretty = true;
};

/// A save or level as a scene that can be edited, and what it takes to write it back as it was.
class OpenFile {
public:
    /// The error's message has a line for each problem. `on_read` is called once the bytes are in memory.
    static ks::Result<std::unique_ptr<OpenFile>> open(const std::filesystem::path& path,
                                                      const std::function<void()>& on_read = {});
    /// An empty scene, which the first save puts there.
    OpenFile(std::filesystem::path path, std::uint32_t scene_version);

    [[nodiscard]] ks::Scene& scene() { return scene_; }
    [[nodiscard]] ks::History& history() { return history_; }
    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    [[nodiscard]] const Encoding& encoding() const { return encoding_; }
    /// What is wrong in the file but no longer in the scene, and the comments that the last save dropped.
    [[nodiscard]] const std::vector<ks::Warning>& problems_on_disk() const { return problems_on_disk_; }

    [[nodiscard]] bool has_changes() const { return !history_.is_saved(); }
    /// Whether something else has written the file since it was opened or saved.
    [[nodiscard]] bool changed_on_disk() const;
    /// The same, but true only once for each change, and cheap enough to ask every second.
    [[nodiscard]] bool notice_change_on_disk();
    /// A guess: it is no game's save, and is JSON or has Placed entities.
    [[nodiscard]] bool is_level() const;

    /// Both are atomic, and change nothing on failure.
    ks::Result<void> save();
    ks::Result<void> export_to(const std::filesystem::path& path, const Encoding& encoding);

private:
    ks::Result<void> load(ks::Bytes bytes);
    ks::Result<ks::Bytes> encode(const Encoding& encoding);
    ks::Result<ks::Bytes> rewrite_opened_json(std::vector<ks::Warning>& losses);
    [[nodiscard]] std::set<std::string> placed_keys() const;
    void note_destroyed(ks::Value& record) const;

    std::filesystem::path path_;
    Encoding encoding_;
    ks::Schema schema_;
    ks::Scene scene_{schema_};
    ks::History history_{scene_, {.max_steps = 1000}};
    ks::Bytes on_disk_;
    /// Empty for a new file, and for the other formats.
    ks::Bytes opened_json_;
    /// Its time and size when it was last compared.
    std::pair<std::filesystem::file_time_type, std::uintmax_t> stamp_;
    bool has_time_ = false;
    std::set<std::string> placed_at_first_;
    std::vector<ks::Warning> problems_on_disk_;
};

} // namespace editor
