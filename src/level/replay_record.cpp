#include "level/replay_record.hpp"

#include "level/level_record.hpp"

namespace keepsake::detail {

void ReplayRecord::add(std::uint64_t tick, const SharedRecordPtr& record) {
    const std::optional<SharedRecordPtr> before = std::exchange(last_, record);
    if (before == last_) {
        return;
    }
    const LostKeysPtr lost = LostKeys::from(record);
    const std::optional<LevelKeys> added = before ? lost->added_since(*LostKeys::from(*before)) : std::nullopt;
    const LevelKeys keys = added ? *added : lost->keys();
    Value::Array list{keys.begin(), keys.end()};
    if (!before) {
        first_ = std::move(list);
    } else if (!added || !added->empty()) {
        later_.push_back(Value::Object{{"tick", tick}, {"anew", !added}, {"destroyed", std::move(list)}});
    }
}

void ReplayRecord::write_into(SnapshotData& keyframe) const {
    if (!empty()) {
        add_record(keyframe, level_record_type,
                   Value::Object{{"captured", true}, {"destroyed", first_}, {"later", later_}});
    }
}

void ReplayRecord::read(Snapshot& snapshot, std::uint64_t tick) {
    const Value record = find_captured_record(SnapshotAccess::stored(snapshot));
    if (record.is_null()) {
        return;
    }
    LevelKeys keys = destroyed_in(record);
    const Value& later = record["later"];
    for (std::size_t i = 0; i < later.size() && later[i]["tick"].as<std::uint64_t>().value_or(0) <= tick; ++i) {
        if (later[i]["anew"] == true) {
            keys.clear();
        }
        keys.merge(destroyed_in(later[i]));
    }
    SnapshotData& world = SnapshotAccess::change(snapshot);
    static_cast<void>(take_record(world, level_record_type));
    world.record = LostKeys::make(keys);
}

} // namespace keepsake::detail
