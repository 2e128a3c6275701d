#include "net/world.hpp"
#include "support/support.hpp"
#include "websocket/tls_proxy.hpp"

#include <keepsake/websocket.hpp>

#include <algorithm>
#include <random>
#include <thread>

namespace keepsake::test::tls_test {
namespace {

#ifdef KEEPSAKE_HAS_OPENSSL

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

class WebSocketTls : public testing::Test {
protected:
    WebSocketTls() { listen(0); }

    void listen(std::uint16_t port) {
        WebSocketServerOptions options{.port = port};
        options.admit = [this](const Applicant& applicant) -> Result<ClientView> {
            requests.push_back(applicant.path + " " + applicant.token);
            return ClientView{};
        };
        options.replication.interval = 5ms;
        options.replication.accept = [](ClientId, const Delta&) { return Result<void>{}; };
        server.reset();
        server.emplace(WebSocketServer::listen(scene, std::move(options)).value());
    }

    void join(const std::string& url, WebSocketClientOptions options) {
        options.token = "secret";
        options.first_retry = 5ms;
        options.handshake_timeout = 60s;
        options.on_disconnect = [this](const Error& reason) { disconnects.push_back(reason); };
        client.reset();
        client.emplace(WebSocketClient::connect(replica, url, std::move(options)).value());
    }

    /// Plays frames until the condition holds. False if the client gives up first.
    bool until(const std::function<bool()>& holds) {
        const auto limit = std::chrono::steady_clock::now() + 60s;
        while (!holds() && !client->has_given_up() && std::chrono::steady_clock::now() < limit) {
            EXPECT_OK(server->poll());
            static_cast<void>(client->poll());
            std::this_thread::sleep_for(1ms);
        }
        return holds();
    }

    bool follows() {
        return until([&] { return client->in_step() && mirrors(replica, scene); });
    }

    void expect_refusal(const TlsProxy& proxy, const std::string& trusted, const std::string& cause) {
        join(proxy.url(), {.trusted_certificates = trusted});
        ASSERT_FALSE(follows());
        EXPECT_THAT(client->poll(), fails_with(ErrorCode::rejected, proxy.url().substr(6), "certificate", cause));
        EXPECT_EQ(std::exchange(disconnects, {}).size(), 1);
        EXPECT_EQ(proxy.callers(), "");
        EXPECT_THAT(requests, IsEmpty());
    }

    Scene scene{net_schema()};
    Scene replica{net_schema()};
    Entity hero = scene.create("Hero");
    std::vector<std::string> requests;
    std::vector<Error> disconnects;
    std::optional<WebSocketServer> server;
    std::optional<WebSocketClient> client;
};

TEST_F(WebSocketTls, LongMessagesGoBothWaysToAHostThatIsNamed) {
    const TlsProxy proxy{server->port(), {.host = "localhost", .alt_name = "DNS:localhost"}};
    // Many records, since it does not compress.
    std::string text(100'000, ' ');
    std::ranges::generate(text, [random = std::mt19937{}]() mutable { return static_cast<char>('a' + random() % 26); });
    hero.add<Secret>(text);
    join(proxy.url() + "/world", {.replication = {.send_changes = true}, .trusted_certificates = proxy.authority()});
    ASSERT_TRUE(follows());

    std::ranges::reverse(text);
    replica.find("Hero").get<Secret>().text = text;
    EXPECT_TRUE(until([&] { return hero.get<Secret>().text == text; }));
    EXPECT_THAT(requests, ElementsAre("/world secret"));
    EXPECT_EQ(proxy.callers(), "localhost\n");
}

TEST_F(WebSocketTls, AClientComesBackToAnAddressOverTls12) {
    const TlsProxy proxy{server->port(), {.version = "TLSv1.2"}};
    join(proxy.url(), {.trusted_certificates = proxy.authority()});
    ASSERT_TRUE(follows());

    listen(server->port());
    scene.create("Newcomer");
    EXPECT_TRUE(follows());
    EXPECT_THAT(disconnects, ElementsAre(problem(ErrorCode::io, "127.0.0.1")));
    EXPECT_EQ(proxy.callers(), "no name\nno name\n");
}

TEST_F(WebSocketTls, AMessageOverTheLimitEndsTheClient) {
    const TlsProxy proxy{server->port()};
    join(proxy.url(), {.max_message_bytes = 10, .trusted_certificates = proxy.authority()});
    ASSERT_FALSE(follows());
    EXPECT_THAT(client->poll(), fails_with(ErrorCode::limit_exceeded, "10 bytes"));
}

TEST_F(WebSocketTls, ASilentServerIsPingedAndLeft) {
    const TlsProxy proxy{server->port()};
    join(proxy.url(), {.ping_interval = 100ms, .trusted_certificates = proxy.authority()});
    ASSERT_TRUE(follows());
    disconnects.clear();
    for (int frame = 0; disconnects.empty() && frame < 60'000; ++frame) {
        ASSERT_OK(client->poll());
        std::this_thread::sleep_for(1ms);
    }
    EXPECT_THAT(disconnects, ElementsAre(problem(ErrorCode::io, "ping")));
}

TEST_F(WebSocketTls, AnUnknownAuthorityIsRefused) {
    const TlsProxy proxy{server->port()};
    expect_refusal(proxy, "", "issuer");
}

TEST_F(WebSocketTls, ACertificateForAnotherNameIsRefused) {
    const TlsProxy proxy{server->port(), {.host = "localhost", .alt_name = "DNS:other.invalid,IP:127.0.0.1"}};
    expect_refusal(proxy, proxy.authority(), "hostname mismatch");
}

TEST_F(WebSocketTls, ACertificateForAnotherAddressIsRefused) {
    const TlsProxy proxy{server->port(), {.alt_name = "DNS:localhost,IP:127.0.0.2"}};
    expect_refusal(proxy, proxy.authority(), "IP address mismatch");
}

TEST_F(WebSocketTls, AnExpiredCertificateIsRefused) {
    const TlsProxy proxy{server->port(), {.days = "-1"}};
    expect_refusal(proxy, proxy.authority(), "expired");
}

TEST_F(WebSocketTls, TheSystemsAuthoritiesCountUnlessOthersAreGiven) {
    const TlsProxy proxy{server->port()};
    const TlsProxy other{server->port()};
    // In a process of its own, to leave this one's environment alone.
    Child player{[&] {
        setenv("SSL_CERT_FILE", proxy.authority_file().c_str(), 1);
        const auto gets_in = [&](const std::string& trusted) {
            auto own = WebSocketClient::connect(replica, proxy.url(), {.trusted_certificates = trusted}).value();
            while (!own.in_step() && own.poll()) {
                std::this_thread::sleep_for(1ms);
            }
            return own.in_step();
        };
        return gets_in("") && !gets_in(other.authority()) && gets_in(other.authority() + proxy.authority());
    }};
    while (!player.has_ended()) {
        ASSERT_OK(server->poll());
        std::this_thread::sleep_for(1ms);
    }
    EXPECT_TRUE(player.has_succeeded());
}

TEST_F(WebSocketTls, NeitherOldTlsNorPlainTextIsSpoken) {
    const TlsProxy proxy{server->port(), {.version = "TLSv1.1"}};
    for (const std::string& url : {proxy.url(), "wss://127.0.0.1:" + std::to_string(server->port())}) {
        join(url, {.reconnect = false, .trusted_certificates = proxy.authority()});
        ASSERT_FALSE(follows());
        EXPECT_THAT(client->poll(), fails_with(ErrorCode::io, "TLS handshake failed"));
    }
    EXPECT_THAT(requests, IsEmpty());
}

TEST_F(WebSocketTls, TrustedCertificatesMustBePemText) {
    EXPECT_THAT(WebSocketClient::connect(replica, "WSS://localhost", {.trusted_certificates = "authority.pem"}),
                fails_with(ErrorCode::invalid_argument, "localhost", "trusted_certificates", "PEM"));
}

#else

TEST(WebSocketTls, ABuildWithoutOpenSslRefusesWss) {
    Scene scene{net_schema()};
    EXPECT_THAT(WebSocketClient::connect(scene, "wss://localhost:1"),
                fails_with(ErrorCode::invalid_argument, "localhost:1", "OpenSSL"));
}

#endif

} // namespace
} // namespace keepsake::test::tls_test
