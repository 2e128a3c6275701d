#include "store/import.hpp"

#include "base/text.hpp"
#include "format/detect.hpp"
#include "scene/scene_state.hpp"

#include <keepsake/inspect.hpp>

namespace keepsake::detail {

namespace {

constexpr std::string_view foreign_mark = "Imported by Keepsake:\n";

} // namespace

bool is_foreign(ByteView bytes, const Limits& limits) {
    return !bytes.empty() && !looks_packed(bytes) && !is_sealed(bytes) && !inspect(bytes, {.limits = limits});
}

Bytes as_foreign(Bytes old_save, const Limits& limits) {
    if (!looks_packed(old_save) && !is_sealed(old_save) && !old_save.empty() &&
        (!is_foreign(old_save, limits) || ByteView{old_save}.text().starts_with(foreign_mark))) {
        const ByteView mark{foreign_mark};
        old_save.insert(old_save.begin(), mark.begin(), mark.end());
    }
    return old_save;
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
    const ByteView old_save{bytes.text().substr(bytes.text().starts_with(foreign_mark) ? foreign_mark.size() : 0)};
    if (const Result<void> imported = slots.import_save(old_save, empty); !imported) {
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
