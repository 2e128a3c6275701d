// Prefabs from a file: each root of a save, or the one of ESEngine's.

#include "base/source_name.hpp"
#include "base/text.hpp"
#include "prefab/scene_prefabs.hpp"

#include <keepsake/file.hpp>
#include <keepsake/prefabs.hpp>

namespace keepsake {

using namespace detail;

namespace {

void drop_prefab_marks(Value& entity) {
    entity.erase("isPrefabRoot");
    if (Value* children = entity.find("children"); children != nullptr && children->kind() == Value::Kind::array) {
        std::ranges::for_each(*children->get_if<Value::Array>(), drop_prefab_marks);
    }
}

/// ESEngine's file has one `root` in place of `entities`, and the prefab's name in its metadata.
struct EsenginePrefab {
    std::string scene;
    std::string name;

    static std::optional<EsenginePrefab> read(ByteView bytes, const Limits& limits) {
        Result<Value> file = from_json(bytes, {.limits = limits});
        if (!file || file->contains("entities") || std::as_const(*file)["root"].kind() != Value::Kind::object) {
            return std::nullopt;
        }
        Value scene;
        scene["entities"].push_back(file->take("root"));
        drop_prefab_marks(scene["entities"][0]);
        if (file->contains("componentTypeRegistry")) {
            scene["componentTypeRegistry"] = file->take("componentTypeRegistry");
        }
        return EsenginePrefab{to_json(scene, true),
                              std::as_const(*file)["metadata"]["name"].as<std::string>().value_or("")};
    }
};

class PrefabFile {
public:
    PrefabFile(PrefabLibrary& library, const DecodeOptions& options) : library_{library}, options_{options} {}

    Result<DecodeReport> read(ByteView bytes) {
        // The file's own prefabs are not there yet, and their earlier states must not stand in for them. Their names
        // come from a first reading.
        Result<LoadReport> loaded = load(bytes, library_.shared_from_this(), false);
        const std::optional<EsenginePrefab> foreign = !loaded && loaded.error().code == ErrorCode::wrong_kind
                                                          ? EsenginePrefab::read(bytes, options_.limits)
                                                          : std::nullopt;
        if (foreign) {
            bytes = foreign->scene;
            only_name_ = foreign->name;
            loaded = load(bytes, library_.shared_from_this(), false);
        }
        if (loaded &&
            ((options_.strict && !loaded->warnings.empty()) || !workshop_->registry().storage<PrefabLink>().empty())) {
            loaded = load(bytes, without_the_files_own(), options_.strict);
        }
        if (!loaded) {
            return loaded.error();
        }

        Result<std::vector<RevisionPtr>> prefabs = make_prefabs();
        const Result<std::vector<Warning>> put = prefabs ? library_.put(*prefabs) : prefabs.error();
        if (!put) {
            return at_place(options_.source, put.error());
        }
        for (const Warning& warning : *put) {
            loaded->warnings.push_back(at_place(options_.source, warning));
        }
        return DecodeReport{std::move(loaded->warnings), loaded->format};
    }

private:
    Result<LoadReport> load(ByteView bytes, std::shared_ptr<const PrefabLibrary> library, bool strict) {
        SceneState::of(workshop_.emplace(library_.schema)).feature<ScenePrefabs>().library = std::move(library);
        set_home(*workshop_, library_.home);
        return workshop_->load(bytes, {.source = options_.source, .strict = strict, .limits = options_.limits});
    }

    [[nodiscard]] std::string_view name_of(Entity root) const { return only_name_.empty() ? root.name() : only_name_; }

    /// A saved instance under its prefab's name is a new state of that prefab, and no variant of itself.
    [[nodiscard]] bool redefines(Entity root) const {
        return prefab_of(root) == name_of(root) && library_.find(name_of(root));
    }

    [[nodiscard]] std::shared_ptr<const PrefabLibrary> without_the_files_own() const {
        const auto others = std::make_shared<PrefabLibrary>(library_);
        for (const Entity root : workshop_->roots()) {
            if (!redefines(root)) {
                others->remove(name_of(root));
                others->expected.emplace(name_of(root));
            }
        }
        return others;
    }

    Result<std::vector<RevisionPtr>> make_prefabs() {
        std::set<std::string_view> names;
        std::vector<RevisionPtr> prefabs;
        for (const Entity root : workshop_->roots()) {
            const Result<RevisionPtr> prefab =
                names.insert(name_of(root)).second
                    ? PrefabRevision::make(library_.schema, name_of(root), {root, {.nested = !redefines(root)}, true})
                    : Error{ErrorCode::duplicate, concat("two prefabs have the name ", quote(name_of(root)))};
            if (!prefab) {
                return prefab.error();
            }
            prefabs.push_back(*prefab);
        }
        return prefabs;
    }

    PrefabLibrary& library_;
    const DecodeOptions& options_;
    std::optional<Scene> workshop_;
    std::string only_name_;
};

} // namespace

Result<DecodeReport> Prefabs::load(ByteView bytes, const DecodeOptions& options) {
    return PrefabFile{*library_, options}.read(bytes);
}

Result<DecodeReport> Prefabs::load_file(const std::filesystem::path& path, const DecodeOptions& options) {
    const Result<Bytes> bytes = read_file(path, options.limits);
    return bytes ? load(*bytes, named_after(path, options)) : bytes.error();
}

} // namespace keepsake
