#pragma once

#include "support/temp_folder.hpp"
#include "websocket/peers.hpp"

#include <chrono>
#include <thread>

namespace keepsake::test {

struct TlsProxyOptions {
    /// Where it listens: a name or an address of loopback.
    std::string host = "127.0.0.1";
    /// Whom its certificate is for.
    std::string alt_name = "IP:127.0.0.1";
    /// With -1 the certificate has expired.
    std::string days = "1";
    std::string version = "TLSv1.3";
};

/// tests/peers/tls_proxy.mjs before a server's port. Each has an authority of its own.
class TlsProxy {
public:
    explicit TlsProxy(std::uint16_t server_port, const TlsProxyOptions& options = {})
        : node_{[&, port = std::to_string(server_port)] {
              return execlp("node", "node", KEEPSAKE_PEERS_DIR "/tls_proxy.mjs", folder_.path().c_str(),
                            options.host.c_str(), port.c_str(), options.alt_name.c_str(), options.days.c_str(),
                            options.version.c_str(), nullptr) == 0;
          }} {
        while (!std::filesystem::exists(folder_ / "port") && !node_.has_ended()) {
            std::this_thread::sleep_for(std::chrono::milliseconds{2});
        }
        EXPECT_FALSE(node_.has_ended()) << "the proxy needs the commands node and openssl";
        url_ = "wss://" + options.host + ":" + read_text(folder_ / "port");
    }

    [[nodiscard]] const std::string& url() const { return url_; }
    [[nodiscard]] std::filesystem::path authority_file() const { return folder_ / "authority.pem"; }
    [[nodiscard]] std::string authority() const { return read_text(authority_file()); }
    /// A line for each finished handshake: the name that the client asked for, or "no name".
    [[nodiscard]] std::string callers() const { return read_text(folder_ / "callers"); }

private:
    TempFolder folder_;
    Child node_;
    std::string url_;
};

} // namespace keepsake::test
