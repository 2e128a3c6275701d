#pragma once

#include "snapshot/shared_record.hpp"

#include <optional>
#include <set>
#include <string>
#include <vector>

namespace keepsake::detail {

using LevelKeys = std::set<std::string, std::less<>>;

class LostKeys;
using LostKeysPtr = std::shared_ptr<const LostKeys>;

/// The keys of the Placed entities that were destroyed; one that is here may be alive again. It is a log whose newest
/// part points to the older ones, so adding to it takes constant time however many captures share it.
class LostKeys final : public SharedRecord {
public:
    LostKeys() = default;
    ~LostKeys() override;

    [[nodiscard]] static LostKeysPtr make(const LevelKeys& keys = {});
    /// An empty log for a null record.
    [[nodiscard]] static LostKeysPtr from(const SharedRecordPtr& record);

    /// These leave the log as it is for all others who hold it.
    static void add(LostKeysPtr& log, std::string key) { append(log, {std::move(key), 1}); }
    /// Undoes one add().
    static void take_back(LostKeysPtr& log, std::string key) { append(log, {std::move(key), -1}); }
    static void add_missing(LostKeysPtr& log, const LevelKeys& keys);

    /// True proves that it has no keys.
    [[nodiscard]] bool is_blank() const noexcept { return size_ == 0; }
    [[nodiscard]] LevelKeys keys() const;
    /// In time for those alone. Nothing unless this log is `then` with keys added.
    [[nodiscard]] std::optional<LevelKeys> added_since(const LostKeys& then) const;

    void write_into(SnapshotData& world) const override;
    [[nodiscard]] SharedRecordPtr after_removing(const SnapshotData& world, const IdColumn& ids) const override;
    [[nodiscard]] SharedRecordPtr joined_with(const SharedRecord& other) const override;

private:
    struct Entry {
        std::string key;
        std::int64_t times = 0;
    };

    static void append(LostKeysPtr& log, Entry entry);
    /// One for each key that is lost, in order.
    [[nodiscard]] std::vector<Entry> totals() const;

    LostKeysPtr earlier_;
    std::vector<Entry> entries_;
    /// The entries of the whole log, now and when it last had each key once.
    std::size_t size_ = 0;
    std::size_t tidy_size_ = 0;
};

} // namespace keepsake::detail
