#pragma once

#include "net/pace.hpp"
#include "net/protocol.hpp"
#include "net/shared_world.hpp"

#include <array>
#include <map>

namespace keepsake::detail {

/// The world as the clients of one view have it, and the messages that bring them there. Each is made once, when it is
/// first asked for.
class Broadcast {
public:
    Broadcast(SceneState& state, const ReplicationServerOptions& options, ClientView view);

    [[nodiscard]] const ClientView& view() const noexcept { return view_; }

    /// Moves on to the world as it is now. On failure it stays, and has no delta.
    Result<void> advance();
    [[nodiscard]] bool has_world() const noexcept { return sequence_ != 0; }
    /// Whether the last advance() found changes.
    [[nodiscard]] bool has_delta() const noexcept { return !delta_.empty(); }

    Result<NetworkMessage> delta(Format format, bool whole_components);
    Result<NetworkMessage> snapshot(Format format);
    [[nodiscard]] NetworkMessage checksum(const std::vector<std::string>& types);

    void pass(float dt) noexcept { checksum_pace_.pass(dt); }
    bool is_checksum_due() noexcept { return has_delta() && checksum_pace_.is_due(); }

private:
    using ByFormat = std::array<std::optional<Result<NetworkMessage>>, 3>;

    Result<NetworkMessage> cached(ByFormat& cache, std::string_view type, Format format,
                                  FunctionRef<Result<SaveReport>(Bytes&)> write) const;

    const ReplicationServerOptions& options_;
    ClientView view_;
    Pace checksum_pace_{options_.checksum_interval};
    /// Its base is what was sent.
    Baseline baseline_;
    std::uint64_t sequence_ = 0;
    Delta delta_;
    std::array<ByFormat, 2> deltas_;
    ByFormat snapshots_;
    std::map<std::vector<std::string>, NetworkMessage> checksums_;
};

/// Whether the entity is alive and goes to the view's clients.
[[nodiscard]] bool is_in_view(const SceneState& state, const ClientView& view, Id id);

} // namespace keepsake::detail
