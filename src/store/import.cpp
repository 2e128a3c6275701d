#include "store/import.hpp"

#include "base/text.hpp"
#include "format/detect.hpp"
#include "scene/scene_state.hpp"

#include <keepsake/inspect.hpp>

namespace keepsake::detail {

bool is_foreign(ByteView bytes, const Limits& limits) {
    return !bytes.empty() && !looks_packed(bytes) && !is_sealed(bytes) && !inspect(bytes, {.limits = limits});
}

// Through a scene of its own, so that a failure changes nothing, and hooks, levels and prefabs see a load like any
// other.
Result<LoadReport> load_imported(const SaveSlotsOptions& slots, ByteView bytes, Scene& scene,
                                 const LoadOptions& options) {
    Scene empty{scene.schema()};
    set_home(empty, &scene);
    const auto placed = [&](const Error& error) {
        return at_place(concat(options.source, ", in the old format"), error);
    };
    if (const Result<void> imported = slots.import_save(bytes, empty); !imported) {
        return placed(imported.error());
    }
    Bytes save;
    Result<SaveReport> saved = empty.save(save, {.limits = options.limits});
    if (!saved) {
        return placed(saved.error());
    }
    std::vector<Warning> warnings = std::move(saved->warnings);
    std::ranges::copy_if(empty.audit(), std::back_inserter(warnings),
                         [](const Warning& lost) { return lost.entity != no_id; });
    std::ranges::transform(warnings, warnings.begin(), placed);
    if (options.strict && !warnings.empty()) {
        return warnings.front();
    }
    Result<LoadReport> loaded = scene.load(save, options);
    if (loaded) {
        loaded->warnings.insert(loaded->warnings.begin(), warnings.begin(), warnings.end());
    }
    return loaded;
}

} // namespace keepsake::detail
