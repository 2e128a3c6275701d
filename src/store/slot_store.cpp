#include "store/slot_store.hpp"

#include "base/date_tools.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "format/packed/frame.hpp"
#include "scene/scene_state.hpp"
#include "store/damage.hpp"
#include "store/import.hpp"
#include "store/slot_record.hpp"
#include "store/storage_errors.hpp"

namespace keepsake::detail {
namespace {

/// Why a save gave nothing, once all that came before it were passed over.
Error last_failure(const std::vector<Warning>& passed_over, const Error& error) {
    if (passed_over.empty()) {
        return error;
    }
    if (error.code == ErrorCode::not_found) {
        return {passed_over.front().code, concat(passed_over.front().message, "; there is no good backup")};
    }
    return {error.code, concat(passed_over.front().message, "; then ", error.message)};
}

SlotInfo describe_imported(std::string_view name, std::size_t backup) {
    SlotInfo info;
    info.name = name;
    info.backup = backup;
    info.imported = true;
    return info;
}

} // namespace

void SlotWrite::capture(std::string_view slot_name, const Scene& scene, const SlotSaveOptions& slot,
                        const SaveOptions& options, SaveInProgress::Finish finish, const SaveSlotsOptions& slots) {
    name = slot_name;
    replaces = slot.replaces;
    executor = finish == SaveInProgress::Finish::at_once ? SceneState::of(scene).executor : Executor{};
    save.capture(SceneState::of(scene), options, options.format.value_or(Format::packed), slot_text(name), finish,
                 SaveInProgress::Trial{slots.check_converters,
                                       slots.check_in_background && finish == SaveInProgress::Finish::later});
    save.world().time = now_in_milliseconds();
    add_slot_record(slot, save.world(), save.problems());
}

SlotStore::SlotStore(std::shared_ptr<Storage> storage, SaveSlotsOptions options)
    : storage_{std::move(storage)}, options_{std::move(options)} {
    require(storage_ != nullptr, "SaveSlots needs a storage");
}

Result<Bytes> SlotStore::unsealed(Bytes stored) const {
    return options_.sealer ? options_.sealer->unseal(stored) : Result<Bytes>{std::move(stored)};
}

bool SlotStore::is_to_import(std::string_view name, std::size_t backup, ByteView bytes, const Limits& limits) {
    return options_.import_save && is_foreign(bytes, limits) && !storage_->read_start(name, backup + 1, 0);
}

bool SlotStore::is_dispensable(std::string_view name, StoredSave newest, const Limits& limits) {
    if (is_to_import(name, 0, newest.bytes, limits)) {
        return false;
    }
    const Result<Bytes> save = unsealed(std::move(newest.bytes));
    Value metadata;
    if (save ? is_damaged(*save, limits, &metadata) : save.error().code == ErrorCode::damaged) {
        return true;
    }
    const auto reprieved = reprieved_.find(name);
    // Without an earlier save it is all that the slot has, and a patch may yet make it load.
    return is_marked_as_refused(metadata) && (reprieved == reprieved_.end() || reprieved->second != newest.revision) &&
           storage_->read_start(name, 1, 0);
}

// A save that would not load goes on top of all that the slot has, and the next save takes its place. So any number of
// them push out no backup.
Result<StorageWriteOptions> SlotStore::plan_rotation(SlotWrite& write) {
    const bool would_load = write.save.would_load();
    StorageWriteOptions plan{.replaces = write.replaces,
                             .backups = options_.backups + (would_load || options_.backups == SIZE_MAX ? 0 : 1)};
    if (plan.backups == 0) {
        return plan;
    }
    const Limits& limits = write.save.problems().limits();
    Result<StoredSave> newest = storage_->read(write.name, 0, limits);
    if (!newest) {
        // A save that cannot be read now may yet be good, and is no reason to refuse a new one that loads.
        return would_load || newest.error().code != ErrorCode::io ? Result<StorageWriteOptions>{plan} : newest.error();
    }
    const Revision revision = newest->revision;
    plan.damaged = is_dispensable(write.name, std::move(*newest), limits) ? revision : no_revision;
    return plan;
}

Result<SlotSaveReport> SlotStore::write(SlotWrite& write) {
    if (const Result<void> valid = check_slot_name(write.name); !valid) {
        return valid.error();
    }
    write.save.check();
    if (!write.save.would_load()) {
        mark_as_refused(write.save.world());
    }
    Result<SaveReport> report = write.save.finish(encoded_, std::exchange(write.executor, {}));
    if (!report) {
        return report.error();
    }
    const Result<Bytes> sealed = options_.sealer ? options_.sealer->seal(encoded_) : Bytes{};
    if (!sealed) {
        return at_place(slot_text(write.name), sealed.error());
    }
    const Bytes& bytes = options_.sealer ? *sealed : encoded_;
    const Limits& limits = write.save.problems().limits();
    if (bytes.size() > limits.max_input_bytes) {
        return too_large(slot_text(write.name), limits);
    }
    const Result<StorageWriteOptions> plan = plan_rotation(write);
    const Result<Revision> revision = plan ? storage_->write(write.name, bytes, *plan) : plan.error();
    if (!revision) {
        return revision.error();
    }
    report->bytes = bytes.size();
    return SlotSaveReport{std::move(*report), *revision};
}

Result<SlotLoadReport> SlotStore::load(std::string_view name, Scene& scene, const LoadOptions& options,
                                       const SlotLoadOptions& slot) {
    std::vector<Warning> passed_over;
    Revision revision = no_revision;
    LoadOptions named = options;
    for (std::size_t backup = 0;; ++backup) {
        Result<StoredSave> stored = storage_->read(name, backup, options.limits);
        if (!stored) {
            return last_failure(passed_over, stored.error());
        }
        revision = backup == 0 ? stored->revision : revision;
        named.source = options.source.empty() ? slot_text(name, backup) : options.source;
        if (is_to_import(name, backup, stored->bytes, options.limits)) {
            Result<LoadReport> imported = load_imported(options_, stored->bytes, scene, named);
            if (!imported) {
                return last_failure(passed_over, imported.error());
            }
            imported->warnings.insert(imported->warnings.begin(), passed_over.begin(), passed_over.end());
            return SlotLoadReport{std::move(*imported), describe_imported(name, backup), revision};
        }
        const Result<Bytes> save = unsealed(std::move(stored->bytes));
        Result<LoadReport> loaded = save ? scene.load(*save, named) : at_place(named.source, save.error());
        if (loaded) {
            if (options.strategy != Strategy::merge) {
                scene.metadata().erase(slot_key);
            }
            loaded->warnings.insert(loaded->warnings.begin(), passed_over.begin(), passed_over.end());
            SaveInfo info = inspect(*save, {.limits = options.limits}).value_or({});
            if (backup == 0 && is_marked_as_refused(info.metadata) && options.components.empty() && !options.entities &&
                options.scene_data) {
                reprieved_[std::string{name}] = revision;
            }
            return SlotLoadReport{std::move(*loaded), describe_slot(name, backup, std::move(info)), revision};
        }
        const bool damaged = save ? is_damaged(*save, options.limits) : save.error().code == ErrorCode::damaged;
        // No other save would mend a wrong key or wrong options.
        if (!damaged && !(slot.fall_back && save && loaded.error().code != ErrorCode::invalid_argument)) {
            return last_failure(passed_over, loaded.error());
        }
        passed_over.push_back(damaged ? Warning{ErrorCode::damaged, loaded.error().message} : loaded.error());
        if (options.strict) {
            return passed_over.front();
        }
    }
}

Result<Bytes> SlotStore::read_header(std::string_view name, std::size_t backup, const Limits& limits) {
    // Enough for most headers that have no thumbnail. Each try starts over, as the slot may be written in between.
    for (std::uint64_t count = 4096;;) {
        Result<Bytes> start = storage_->read_start(name, backup, count);
        if (!start) {
            return start;
        }
        const std::uint64_t needed = options_.sealer ? options_.sealer->header_size(*start) : size_to_inspect(*start);
        if (needed <= start->size() || start->size() < count) {
            return start;
        }
        if (needed > limits.max_input_bytes) {
            Result<StoredSave> whole = storage_->read(name, backup, limits);
            return whole ? Result<Bytes>{std::move(whole->bytes)} : whole.error();
        }
        count = needed;
    }
}

Result<SlotInfo> SlotStore::info(std::string_view name, const Limits& limits) {
    std::vector<Warning> passed_over;
    for (std::size_t backup = 0;; ++backup) {
        Result<Bytes> start = read_header(name, backup, limits);
        if (!start) {
            return last_failure(passed_over, start.error());
        }
        if (is_to_import(name, backup, *start, limits)) {
            return describe_imported(name, backup);
        }
        const std::string source = slot_text(name, backup);
        const Result<Bytes> header = options_.sealer ? options_.sealer->unseal_header(*start) : std::move(start);
        Result<SaveInfo> info =
            header ? inspect(*header, {.source = source, .limits = limits}) : at_place(source, header.error());
        if (info && !info->data_type.empty()) {
            return last_failure(passed_over, at_place(source, wrong_kind(FileKind::scene, FileKind::plain_data)));
        }
        if (info) {
            return describe_slot(name, backup, std::move(*info));
        }
        if (header ? !has_damaged_header(*header, limits) : header.error().code != ErrorCode::damaged) {
            return last_failure(passed_over, info.error());
        }
        passed_over.push_back({ErrorCode::damaged, info.error().message});
    }
}

} // namespace keepsake::detail
