#include "prefab_library.hpp"

#include "prefab_resolver.hpp"
#include "values.hpp"

#include <keepsake/text.hpp>

#include <algorithm>

namespace editor {
namespace {

/// Without ESEngine's `.prefab` files, which are no scenes.
std::vector<std::filesystem::path> scene_files(const std::filesystem::path& path) {
    std::error_code error;
    if (!std::filesystem::is_directory(path, error)) {
        return path.extension() == ".prefab" ? std::vector<std::filesystem::path>{} : std::vector{path};
    }
    std::vector<std::filesystem::path> found;
    for (std::filesystem::recursive_directory_iterator entry{path, error}; !error && entry != end(entry);
         entry.increment(error)) {
        if (std::error_code ignored; ks::format_for_path(entry->path()) && !entry->is_directory(ignored)) {
            found.push_back(entry->path());
        }
    }
    std::ranges::sort(found);
    return found;
}

/// The entity's own component, with its versions.
ks::Result<Component> own_component(ks::Entity entity, const std::string& type) {
    const ks::Result<ks::Value> document = document_of(
        entity.scene(), {.components = {type}, .entities = [&](ks::Entity other) { return other == entity; }});
    if (!document) {
        return document.error();
    }
    Component component = component_in(*document, (*document)["entities"][0]["components"][0]);
    component.fields = entity.read(type).value_or({});
    return component;
}

bool has_reference(ks::Value value) {
    bool found = false;
    visit_values(value,
                 [&](const ks::Value& inner) { return found = found || inner.kind() == ks::Value::Kind::reference; });
    return found;
}

} // namespace

ks::Result<void> PrefabLibrary::open(const std::filesystem::path& path) {
    std::vector<std::filesystem::path> paths = paths_;
    paths.push_back(path);
    // This refuses what the game would, such as a prefab that contains itself.
    ks::Result<ks::PrefabFiles> outlines = ks::PrefabFiles::open(paths);
    if (!outlines) {
        return outlines.error();
    }
    const std::size_t before = files_.size();
    ks::Result<void> opened;
    for (const std::filesystem::path& next : scene_files(path)) {
        if (!opened || has_file(next)) {
            continue;
        }
        if (ks::Result<std::unique_ptr<OpenFile>> file = OpenFile::open(next)) {
            files_.push_back(std::move(*file));
        } else {
            opened = file.error();
        }
    }
    if (opened = opened ? resolve() : opened; !opened) {
        files_.resize(before);
        return opened;
    }
    paths_ = std::move(paths);
    outlines_ = std::move(*outlines);
    return {};
}

ks::Result<void> PrefabLibrary::reload() {
    PrefabLibrary fresh;
    fresh.schema_ = schema_;
    fresh.revision_ = revision_;
    for (const std::filesystem::path& path : paths_) {
        if (ks::Result<void> opened = fresh.open(path); !opened) {
            return opened;
        }
    }
    *this = std::move(fresh);
    return {};
}

ks::Result<void> PrefabLibrary::use_schema(std::optional<ks::SchemaFile> schema) {
    schema_ = std::move(schema);
    return resolve();
}

bool PrefabLibrary::has_file(const std::filesystem::path& path) const {
    return std::ranges::any_of(files_, [&](const std::unique_ptr<OpenFile>& file) {
        std::error_code ignored;
        return std::filesystem::equivalent(file->path(), path, ignored);
    });
}

ks::Result<void> PrefabLibrary::resolve() {
    std::vector<ks::Value> documents;
    for (const std::unique_ptr<OpenFile>& file : files_) {
        ks::Result<ks::Value> document = document_of(file->scene());
        if (!document) {
            return document.error();
        }
        documents.push_back(std::move(*document));
    }
    prefabs_ = resolve_prefabs(documents, schema_);
    ++revision_;
    return {};
}

ks::Result<void> PrefabLibrary::apply(const Instances& level, ks::Entity entity, const std::string& path) {
    const std::optional<Instances::Link> link = level.link_of(entity);
    const auto prefab = link ? prefabs_.find(link->name) : prefabs_.end();
    if (prefab == prefabs_.end() || link->prefab != &prefab->second) {
        return ks::Error{ks::ErrorCode::not_found, "the file of this prefab is not open; choose File > Open prefabs"};
    }
    OpenFile& file = *files_[prefab->second.file];
    const PrefabPart* part = path.starts_with('/') ? prefab->second.find(path.substr(1)) : link->base;
    const ks::Entity source = part != nullptr ? file.scene().find(part->source) : ks::Entity{};
    if (!source) {
        return ks::Error{ks::ErrorCode::not_found,
                         ks::printable(file.path().filename().string()) +
                             " has no entity for this part, which comes from a nested prefab"};
    }
    const std::size_t position = file.history().position();
    if (ks::Result<void> written = write_override(level, entity, path, source); !written) {
        return written;
    }
    if (ks::Result<void> step = file.history().commit(path); !step) {
        return step;
    }
    steps_.resize(steps_done_++);
    steps_.push_back(file.history().position() != position ? &file : nullptr);
    ++seen_done_;
    return resolve();
}

ks::Result<void> PrefabLibrary::write_override(const Instances& level, ks::Entity entity, const std::string& path,
                                               ks::Entity source) {
    // The prefab may be a variant, and then this is an override of its own.
    Instances library{source.scene(), prefabs_, schema_};
    if (path.starts_with('/')) {
        library.destroy(source);
        return {};
    }
    if (path.starts_with('-')) {
        library.remove(source, path.substr(1));
        return {};
    }
    if (path.starts_with('@')) {
        const Properties own = level.properties(entity);
        const Properties old = library.properties(source);
        return library.set_properties(
            source, {(path == "@inactive" ? own : old).active, (path == "@disabled" ? own : old).enabled,
                     (path == "@tag" ? own : old).tag, (path == "@updateOrder" ? own : old).update_order});
    }
    const std::string type = Instances::type_in(entity, path);
    ks::Result<Component> own =
        type.empty() ? ks::reject("the entity has no override " + ks::printable(path)) : own_component(entity, type);
    if (!own) {
        return own.error();
    }
    if (path != type) {
        own->fields = take_path(own->fields, std::string_view{path}.substr(type.size() + 1));
    }
    if (has_reference(own->fields)) {
        return ks::reject(ks::printable(path) + " refers to an entity of the level, which a prefab cannot");
    }
    const std::uint32_t version = library.version(source, type);
    if (version != 0 && version != own->version) {
        return ks::Error{ks::ErrorCode::version_mismatch, ks::printable(type) + " is at version " +
                                                              std::to_string(own->version) + " here, and at " +
                                                              std::to_string(version) + " in the prefab"};
    }
    ks::Result<ks::Value> fields = version != 0 ? library.read(source, type) : ks::Value{};
    if (!fields) {
        return fields.error();
    }
    lay_over(*fields, own->fields, {schema_, type, version});
    const ks::Result<ks::EditReport> written =
        version != 0 ? library.write(source, type, *fields, {}) : write_component(source, type, *own);
    return written ? ks::Result<void>{} : written.error();
}

ks::Result<void> PrefabLibrary::follow(const ks::History& level) {
    std::size_t done = 0;
    std::size_t undone = 0;
    for (std::size_t step = 0; was_edited() && step < level.size(); ++step) {
        (step < level.position() ? done : undone) += level.label(step).starts_with(ks::detail::apply_label) ? 1U : 0U;
    }
    const std::size_t back = done < seen_done_ && undone > seen_undone_ ? undone - seen_undone_ : 0;
    const std::size_t wanted = std::min(steps_.size(), steps_done_ - std::min(back, steps_done_) +
                                                           (done > seen_done_ ? done - seen_done_ : 0));
    seen_done_ = done;
    seen_undone_ = undone;
    if (wanted == steps_done_) {
        return {};
    }
    while (steps_done_ != wanted) {
        const bool undoes = wanted < steps_done_;
        if (OpenFile* file = steps_[undoes ? --steps_done_ : steps_done_++]) {
            if (const ks::Result<ks::ApplyReport> moved = undoes ? file->history().undo() : file->history().redo();
                !moved) {
                return moved.error();
            }
        }
    }
    return resolve();
}

} // namespace editor
