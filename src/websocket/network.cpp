#include "websocket/network.hpp"

#include "base/text.hpp"
#include "base/unwind.hpp"
#include "websocket/private_boost.hpp"

#ifdef KEEPSAKE_HAS_OPENSSL
#include "websocket/tls_stream.hpp"
#endif

#include <boost/asio/connect.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/websocket/stream.hpp>

#include <tuple>

namespace keepsake::detail {
namespace {

namespace http = boost::beast::http;
namespace websocket = boost::beast::websocket;

#ifdef KEEPSAKE_HAS_OPENSSL
using Stream = MaybeTlsStream;
#else
using Stream = TcpSocket;
#endif

bool is_hang_up(const Code& code) {
#ifdef KEEPSAKE_HAS_OPENSSL
    if (code == asio::ssl::error::stream_truncated) {
        return true;
    }
#endif
    return code == asio::error::eof || code == websocket::error::closed;
}

Error error_of(const Code& code, const SocketOptions& options) {
    if (code == websocket::error::message_too_big) {
        return {ErrorCode::limit_exceeded,
                concat("a message has more than the limit of ", options.max_message_bytes, " bytes")};
    }
    if (code == websocket::condition::protocol_violation) {
        return {ErrorCode::malformed, code.message()};
    }
    return {ErrorCode::io, code == boost::beast::error::timeout ? "a ping was not answered"
                           : is_hang_up(code)                   ? "the other side has closed the connection"
                                                                : code.message()};
}

template <class Text>
std::string string_of(const Text& text) {
    return {text.data(), text.size()};
}

class BeastSocket final : public Socket, public std::enable_shared_from_this<BeastSocket> {
public:
    BeastSocket(TcpSocket socket, const SocketOptions& options) : stream_{std::move(socket)}, options_{options} {
        // The owner times the handshake. Beast pings at half the idle time.
        stream_.set_option(
            websocket::stream_base::timeout{websocket::stream_base::none(), 2 * options.ping_interval, true});
        stream_.read_message_max(std::max<std::size_t>(options.max_message_bytes, 1));
        // Pings go between the fragments of a long snapshot.
        stream_.auto_fragment(true);
        stream_.write_buffer_bytes(std::size_t{64} << 10);
        stream_.control_callback([this](websocket::frame_type, auto) { ++control_frames; });
    }

    void answer() {
        Code ignored;
        request.address = tcp().remote_endpoint(ignored).address().to_string();
        http::async_read(tcp(), buffer_, parser_, then(&BeastSocket::on_request));
    }

    void call(const Url& url, const std::string& token) {
        url_ = url;
        stream_.set_option(websocket::stream_base::decorator([token](websocket::request_type& upgrade) {
            if (!token.empty()) {
                upgrade.set(http::field::authorization, concat("Bearer ", token));
            }
        }));
        resolver_.emplace(stream_.get_executor())
            .async_resolve(url.host, url.port, Tcp::resolver::numeric_service,
                           [self = shared_from_this()](const Code& code, const Tcp::resolver::results_type& found) {
                               if (self->goes_on(code)) {
                                   asio::async_connect(self->tcp(), found, self->then(&BeastSocket::on_connected));
                               }
                           });
    }

#ifdef KEEPSAKE_HAS_OPENSSL
    /// Before call().
    void use_tls(asio::ssl::context& context, const std::string& host) {
        if (!stream_.next_layer().use_tls(context, host)) {
            cut({ErrorCode::invalid_argument, "no certificate can be for such a host"});
        }
    }
#endif

    void accept() override {
        state = State::connecting;
        stream_.async_accept(parser_.get(), then(&BeastSocket::on_open));
    }

    void refuse(unsigned http_status, const Error& reason) override {
        state = State::closing;
        error = reason;
        const std::string body = printable(reason.message);
        refusal_ =
            concat("HTTP/1.1 ", http_status, " ", string_of(http::obsolete_reason(http::int_to_status(http_status))),
                   "\r\nConnection: close\r\nContent-Type: text/plain; charset=utf-8\r\nContent-Length: ", body.size(),
                   "\r\n\r\n", body);
        asio::async_write(tcp(), asio::buffer(refusal_), then(&BeastSocket::finish));
    }

    void send(NetworkMessage message) override {
        const ByteView bytes = sending.emplace(std::move(message)).bytes();
        stream_.text(sending->is_text());
        stream_.async_write(asio::const_buffer{bytes.data(), bytes.size()}, then(&BeastSocket::on_sent));
    }

    void close(const Error& reason) override {
        state = State::closing;
        error = reason;
        stream_.async_close(websocket::close_code::policy_error, then(&BeastSocket::finish));
    }

    void cut(const Error& reason) override {
        error = error.value_or(reason);
        finish();
    }

private:
    /// A handler that keeps the socket alive, and takes the step unless there was an error.
    struct Then {
        std::shared_ptr<BeastSocket> self;
        void (BeastSocket::*step)();

        void operator()(const Code& code, const auto&... /*results*/) const {
            if (self->goes_on(code)) {
                (*self.*step)();
            }
        }
    };

    Then then(void (BeastSocket::*step)()) { return {shared_from_this(), step}; }

    TcpSocket& tcp() { return boost::beast::get_lowest_layer(stream_); }

    bool goes_on(const Code& code) {
        if (code == websocket::error::upgrade_declined) {
            // A proxy whose server is down answers with a 5xx.
            const unsigned status = response_.result_int();
            cut({status >= 500 || status == 408 || status == 429 ? ErrorCode::io : ErrorCode::rejected,
                 concat("the server answered ", status, ": ", printable(response_.body().substr(0, 200)))});
        } else if (code == websocket::error::closed && stream_.reason().code == websocket::close_code::too_big) {
            cut({ErrorCode::limit_exceeded, "a message was too large for the other side"});
        } else if (code) {
            cut(error_of(code, options_));
        }
        return state != State::closed;
    }

    void on_request() {
        const auto& upgrade = parser_.get();
        if (!websocket::is_upgrade(upgrade)) {
            return refuse(426, {ErrorCode::wrong_kind, "this port speaks only WebSocket"});
        }
        request.target = string_of(upgrade.target());
        request.origin = string_of(upgrade[http::field::origin]);
        request.authorization = string_of(upgrade[http::field::authorization]);
        state = State::asking;
    }

    void on_connected() {
#ifdef KEEPSAKE_HAS_OPENSSL
        if (url_.has_tls) {
            return stream_.next_layer().async_handshake(
                [self = shared_from_this()](const Code& code) { self->on_tls_handshake(code); });
        }
#endif
        ask_for_upgrade();
    }

#ifdef KEEPSAKE_HAS_OPENSSL
    void on_tls_handshake(const Code& code) {
        if (const char* fault = stream_.next_layer().certificate_fault()) {
            cut({ErrorCode::rejected, concat("the server's certificate is not accepted: ", fault)});
        } else if (code) {
            cut({ErrorCode::io, concat("the TLS handshake failed: ", error_of(code, options_).message)});
        } else if (state != State::closed) {
            ask_for_upgrade();
        }
    }
#endif

    void ask_for_upgrade() {
        stream_.async_handshake(response_, url_.authority, url_.target, then(&BeastSocket::on_open));
    }

    void on_open() {
        Code ignored;
        std::ignore = tcp().set_option(Tcp::no_delay{true}, ignored);
        state = State::open;
        read();
    }

    void read() {
        // A snapshot's room is not kept.
        buffer_.clear();
        if (buffer_.capacity() > std::size_t{1} << 20) {
            buffer_.shrink_to_fit();
        }
        stream_.async_read(buffer_, then(&BeastSocket::on_message));
    }

    void on_message() {
        if (state == State::open) {
            const ByteView bytes{buffer_.data().data(), buffer_.size()};
            inbox.emplace_back(bytes.begin(), bytes.end());
            read();
        }
    }

    void on_sent() { sending.reset(); }

    void finish() {
        state = State::closed;
        Code ignored;
        std::ignore = tcp().close(ignored);
        // That stops the timer too.
        stream_.set_option(
            websocket::stream_base::timeout{websocket::stream_base::none(), websocket::stream_base::none(), false});
        if (resolver_) {
            resolver_->cancel();
        }
    }

    websocket::stream<Stream, false> stream_;
    SocketOptions options_;
    boost::beast::flat_buffer buffer_;
    // On a server.
    http::request_parser<http::empty_body> parser_;
    std::string refusal_;
    // On a client.
    Url url_;
    std::optional<asio::ip::basic_resolver<Tcp, Executor>> resolver_;
    websocket::response_type response_;
};

} // namespace

struct Network::Parts {
    asio::io_context context{1};
    std::optional<asio::basic_socket_acceptor<Tcp, Executor>> acceptor;
#ifdef KEEPSAKE_HAS_OPENSSL
    std::optional<asio::ssl::context> tls;
#endif
};

Network::Network() : parts_{std::make_unique<Parts>()} {}
Network::~Network() = default;

Result<std::uint16_t> Network::listen(const std::string& address, std::uint16_t port) {
    Code unreadable;
    const Tcp::endpoint endpoint{asio::ip::make_address(address, unreadable), port};
    if (unreadable) {
        return Error{ErrorCode::invalid_argument, concat("cannot listen on ", quote(address), ": it is no IP address")};
    }
    try {
        auto& acceptor = parts_->acceptor.emplace(parts_->context.get_executor(), endpoint);
        acceptor.non_blocking(true);
        return acceptor.local_endpoint().port();
    } catch (const boost::system::system_error& failure) {
        return Error{ErrorCode::io,
                     concat("cannot listen on port ", port, " of ", address, ": ", failure.code().message())};
    }
}

std::shared_ptr<Socket> Network::take_caller(const SocketOptions& options) {
    TcpSocket accepted{parts_->context.get_executor()};
    if (Code code; parts_->acceptor->accept(accepted, code)) {
        return nullptr;
    }
    auto socket = std::make_shared<BeastSocket>(std::move(accepted), options);
    socket->answer();
    return socket;
}

Result<void> Network::set_up_tls([[maybe_unused]] std::string_view trusted_certificates) {
#ifdef KEEPSAKE_HAS_OPENSSL
    Result<asio::ssl::context> context = make_tls_context(trusted_certificates);
    if (!context) {
        return context.error();
    }
    parts_->tls.emplace(std::move(*context));
    return {};
#else
    return Error{ErrorCode::invalid_argument, "wss:// needs OpenSSL, and Keepsake was built without it"};
#endif
}

std::shared_ptr<Socket> Network::call(const Url& url, const std::string& token, const SocketOptions& options) {
    std::shared_ptr<BeastSocket> socket;
    try {
        socket = std::make_shared<BeastSocket>(TcpSocket{parts_->context.get_executor()}, options);
#ifdef KEEPSAKE_HAS_OPENSSL
        if (url.has_tls) {
            socket->use_tls(parts_->tls.value(), url.host);
        }
#endif
        socket->call(url, token);
    } catch (const boost::system::system_error&) {
        // The process is out of descriptors or threads.
        return nullptr;
    }
    return socket;
}

void Network::run(FunctionRef<void()> tend, FunctionRef<void(const Error&)> give_up) {
    // Bounded, so that a peer that never pauses cannot hold the frame.
    constexpr int most_rounds = 32;
    constexpr int steps_per_round = 256;
    int steps = 1;
    tend();
    for (int round = 0; round < most_rounds && steps != 0; ++round) {
        parts_->context.restart();
        const auto step = [&] {
            for (steps = 0; steps < steps_per_round && parts_->context.poll_one() != 0; ++steps) {
            }
        };
        on_exception(step, [&] { give_up({ErrorCode::io, "out of memory"}); });
        tend();
    }
}

} // namespace keepsake::detail
