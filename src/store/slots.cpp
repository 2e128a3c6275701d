#include "store/import.hpp"
#include "store/save_worker.hpp"
#include "store/slot_store.hpp"

#include <keepsake/file.hpp>
#include <keepsake/slots.hpp>

#include <algorithm>
#include <tuple>

namespace keepsake {

using namespace detail;

bool PendingSave::ready() const {
    return outcome_->ready();
}

Result<SlotSaveReport> PendingSave::wait() const {
    return outcome_->wait();
}

struct SaveSlots::State {
    State(std::shared_ptr<Storage> storage, const SaveSlotsOptions& options) : store{std::move(storage), options} {}

    SlotStore& idle_store() {
        worker.drain();
        return store;
    }

    SlotStore store;
    SaveWorker worker{store};
};

SaveSlots::SaveSlots(std::shared_ptr<Storage> storage, const SaveSlotsOptions& options)
    : state_{std::make_unique<State>(std::move(storage), options)} {}
SaveSlots::SaveSlots(SaveSlots&& other) noexcept = default;
SaveSlots& SaveSlots::operator=(SaveSlots&& other) noexcept = default;
SaveSlots::~SaveSlots() = default;

Result<SlotSaveReport> SaveSlots::save(std::string_view name, const Scene& scene, const SlotSaveOptions& slot,
                                       const SaveOptions& options) {
    SlotStore& store = state_->idle_store();
    SlotWrite write;
    write.capture(name, scene, slot, options, SaveInProgress::Finish::at_once, store.options());
    return store.write(write);
}

PendingSave SaveSlots::save_async(std::string_view name, const Scene& scene, const SlotSaveOptions& slot,
                                  const SaveOptions& options) {
    std::unique_ptr<SlotWrite> write = state_->worker.take_spare();
    write->capture(name, scene, slot, options, SaveInProgress::Finish::later, state_->store.options());
    return PendingSave{state_->worker.submit(std::move(write))};
}

Result<void> SaveSlots::wait() {
    state_->worker.drain();
    return state_->worker.take_failure();
}

Result<SlotLoadReport> SaveSlots::load(std::string_view name, Scene& scene, const LoadOptions& options) {
    return load(name, scene, options, {});
}

Result<SlotLoadReport> SaveSlots::load(std::string_view name, Scene& scene, const LoadOptions& options,
                                       const SlotLoadOptions& slot) {
    const Result<void> valid = check_slot_name(name);
    return valid ? state_->idle_store().load(name, scene, options, slot) : valid.error();
}

Result<bool> SaveSlots::import_file(std::string_view name, const std::filesystem::path& path, const Limits& limits) {
    if (!state_->store.options().import_save) {
        return Error{ErrorCode::invalid_argument, "import_file needs SaveSlotsOptions::import_save"};
    }
    const Result<bool> exists = contains(name);
    if (!exists.has_value() || *exists) {
        return exists.has_value() ? Result<bool>{false} : exists;
    }
    Result<Bytes> bytes = read_file(path, limits);
    if (!bytes) {
        return bytes.error().code == ErrorCode::not_found ? Result<bool>{false} : bytes.error();
    }
    const Result<Revision> written =
        state_->store.storage().write(name, detail::as_foreign(std::move(*bytes), limits), {.replaces = no_revision});
    return written || written.error().code == ErrorCode::conflict ? Result<bool>{written.has_value()} : written.error();
}

Result<SlotInfo> SaveSlots::info(std::string_view name, const SlotInfoOptions& options) {
    const Result<void> valid = check_slot_name(name);
    return valid ? state_->idle_store().info(name, options.limits) : valid.error();
}

Result<std::vector<SlotInfo>> SaveSlots::list(const SlotInfoOptions& options) {
    Storage& storage = state_->idle_store().storage();
    const Result<std::vector<std::string>> names = storage.names();
    if (!names) {
        return names.error();
    }
    std::vector<SlotInfo> slots;
    for (const std::string& name : *names) {
        Result<SlotInfo> slot = info(name, options);
        if (!slot && slot.error().code == ErrorCode::io) {
            // If the whole storage has gone, each further slot would wait for it in turn and be listed as unreadable.
            if (const Result<std::vector<std::string>> again = storage.names(); !again) {
                return again.error();
            }
            slot = info(name, options);
        }
        if (slot) {
            slots.push_back(std::move(*slot));
        } else if (slot.error().code != ErrorCode::not_found) { // Else it has just been removed.
            slots.emplace_back().name = name;
            slots.back().error = slot.error();
        }
    }
    std::ranges::sort(slots, [](const SlotInfo& left, const SlotInfo& right) {
        return std::tie(right.time, left.name) < std::tie(left.time, right.name);
    });
    return slots;
}

Result<bool> SaveSlots::contains(std::string_view name) {
    const Result<void> valid = check_slot_name(name);
    const Result<Bytes> start = valid ? state_->idle_store().storage().read_start(name, 0, 0) : valid.error();
    if (!start && start.error().code != ErrorCode::not_found) {
        return start.error();
    }
    return start.has_value();
}

Result<void> SaveSlots::remove(std::string_view name) {
    const Result<void> valid = check_slot_name(name);
    return valid ? state_->idle_store().storage().remove(name) : valid;
}

} // namespace keepsake
