#include "level/lost_keys.hpp"

#include "base/only_owner.hpp"
#include "level/level_record.hpp"
#include "level/placed_keys.hpp"

#include <algorithm>

namespace keepsake::detail {

LostKeys::~LostKeys() {
    // One by one, or a long log would overflow the stack.
    for (LostKeysPtr next = std::move(earlier_); next.use_count() == 1;) {
        next = LostKeysPtr{next->earlier_};
    }
}

LostKeysPtr LostKeys::make(const LevelKeys& keys) {
    const auto log = std::make_shared<LostKeys>();
    for (const std::string& key : keys) {
        log->entries_.push_back({key, 1});
    }
    log->size_ = log->tidy_size_ = keys.size();
    return log;
}

LostKeysPtr LostKeys::from(const SharedRecordPtr& record) {
    return record ? std::static_pointer_cast<const LostKeys>(record) : make();
}

void LostKeys::append(LostKeysPtr& log, Entry entry) {
    // What respawns is lost again and again.
    constexpr std::size_t slack = 256;
    if (log->size_ > 2 * log->tidy_size_ + slack) {
        const auto tidy = std::make_shared<LostKeys>();
        tidy->entries_ = log->totals();
        tidy->size_ = tidy->tidy_size_ = tidy->entries_.size();
        log = tidy;
    } else if (!is_only_owner(log)) {
        const auto next = std::make_shared<LostKeys>();
        next->size_ = log->size_;
        next->tidy_size_ = log->tidy_size_;
        next->earlier_ = std::exchange(log, next);
    }
    auto& own = const_cast<LostKeys&>(*log);
    own.entries_.push_back(std::move(entry));
    ++own.size_;
}

void LostKeys::add_missing(LostKeysPtr& log, const LevelKeys& keys) {
    const LevelKeys known = keys.empty() ? LevelKeys{} : log->keys();
    for (const std::string& key : keys) {
        if (!known.contains(key)) {
            add(log, key);
        }
    }
}

std::vector<LostKeys::Entry> LostKeys::totals() const {
    std::vector<const Entry*> all;
    all.reserve(size_);
    for (const LostKeys* part = this; part != nullptr; part = part->earlier_.get()) {
        std::for_each(part->entries_.rbegin(), part->entries_.rend(),
                      [&](const Entry& entry) { all.push_back(&entry); });
    }
    std::ranges::reverse(all);
    std::ranges::stable_sort(all, {}, [](const Entry* entry) { return std::string_view{entry->key}; });
    std::vector<Entry> sums;
    for (const Entry* entry : all) {
        if (sums.empty() || sums.back().key != entry->key) {
            sums.push_back({entry->key, 0});
        }
        sums.back().times = std::max<std::int64_t>(sums.back().times + entry->times, 0);
    }
    std::erase_if(sums, [](const Entry& sum) { return sum.times == 0; });
    return sums;
}

LevelKeys LostKeys::keys() const {
    LevelKeys lost;
    for (Entry& entry : totals()) {
        lost.insert(lost.end(), std::move(entry.key));
    }
    return lost;
}

std::optional<LevelKeys> LostKeys::added_since(const LostKeys& then) const {
    LevelKeys added;
    for (const LostKeys* part = this; part != &then && !(part == nullptr && then.is_blank());
         part = part->earlier_.get()) {
        if (part == nullptr || part->size_ < then.size_) {
            return std::nullopt;
        }
        for (const Entry& entry : part->entries_) {
            if (entry.times < 0) {
                return std::nullopt;
            }
            added.insert(entry.key);
        }
    }
    return added;
}

void LostKeys::write_into(SnapshotData& world) const {
    write_captured_record(world, keys());
}

SharedRecordPtr LostKeys::after_removing(const SnapshotData& world, const IdColumn& ids) const {
    LostKeysPtr log = from(shared_from_this());
    if (!ids.empty()) {
        const IdIndex removed{ids};
        const PlacedKeys placed{world};
        for (const auto& [id, key] : placed.entries()) {
            if (removed.contains(id)) {
                add(log, std::string{key});
            }
        }
    }
    return log;
}

SharedRecordPtr LostKeys::joined_with(const SharedRecord& other) const {
    LostKeysPtr log = from(shared_from_this());
    add_missing(log, static_cast<const LostKeys&>(other).keys());
    return log;
}

} // namespace keepsake::detail
