#pragma once

#include "net/wire/mirror.hpp"

#include <array>

namespace keepsake::detail {

/// Says in protocol 1 what a feed says in protocol 2. So both protocols show a client the same. Each message is made
/// once, when it is first asked for.
class Translation {
public:
    Translation(const NetworkMessage& snapshot, const Limits& limits);

    /// Takes the feed's update for this tick, if it has one.
    void follow(const std::optional<NetworkMessage>& update);
    /// Whether that had changes.
    [[nodiscard]] bool has_delta() const noexcept { return !delta_.empty(); }

    Result<NetworkMessage> delta(Format format, bool whole_components);
    Result<NetworkMessage> snapshot(Format format);
    [[nodiscard]] NetworkMessage checksum(const std::vector<std::string>& types);

private:
    using ByFormat = std::array<std::optional<Result<NetworkMessage>>, 3>;

    Result<NetworkMessage> cached(ByFormat& cache, std::string_view type, Format format,
                                  FunctionRef<Result<SaveReport>(Bytes&)> write) const;

    Limits limits_;
    Mirror mirror_{std::nullopt};
    std::uint64_t sequence_ = 1;
    Delta delta_;
    std::array<ByFormat, 2> deltas_;
    ByFormat snapshots_;
    std::map<std::vector<std::string>, NetworkMessage> checksums_;
};

} // namespace keepsake::detail
