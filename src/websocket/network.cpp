#include "websocket/network.hpp"

#include "base/text.hpp"

// Boost 1.74's coroutines do not compile with GCC 12's library.
#define BOOST_ASIO_DISABLE_CO_AWAIT

#include "base/unwind.hpp"

// Asio and Beast are inline functions, of which the linker keeps one copy each: beside a game's own Boost, a mix of
// two releases. So ours get a namespace of their own, and the one that has C linkage another name.
// NOLINTBEGIN(readability-identifier-naming)
#define boost keepsake_boost
#define boost_asio_detail_posix_thread_function keepsake_asio_posix_thread_function
// NOLINTEND(readability-identifier-naming)

#include <boost/asio/connect.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/websocket/stream.hpp>

#include <tuple>

namespace keepsake::detail {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
namespace websocket = boost::beast::websocket;
using Code = boost::system::error_code;
using Tcp = asio::ip::tcp;
using Executor = asio::io_context::executor_type;
using TcpSocket = asio::basic_stream_socket<Tcp, Executor>;

Error error_of(const Code& code, const SocketOptions& options) {
    if (code == websocket::error::message_too_big) {
        return {ErrorCode::limit_exceeded,
                concat("a message has more than the limit of ", options.max_message_bytes, " bytes")};
    }
    if (code == websocket::condition::protocol_violation) {
        return {ErrorCode::malformed, code.message()};
    }
    return {ErrorCode::io, code == boost::beast::error::timeout ? "a ping was not answered"
                           : code == asio::error::eof || code == websocket::error::closed
                               ? "the other side has closed the connection"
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
        request.address = stream_.next_layer().remote_endpoint(ignored).address().to_string();
        http::async_read(stream_.next_layer(), buffer_, parser_, then(&BeastSocket::on_request));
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
                                   asio::async_connect(self->stream_.next_layer(), found,
                                                       self->then(&BeastSocket::on_connected));
                               }
                           });
    }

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
        asio::async_write(stream_.next_layer(), asio::buffer(refusal_), then(&BeastSocket::finish));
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
        stream_.async_handshake(response_, url_.authority, url_.target, then(&BeastSocket::on_open));
    }

    void on_open() {
        Code ignored;
        std::ignore = stream_.next_layer().set_option(Tcp::no_delay{true}, ignored);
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
        std::ignore = stream_.next_layer().close(ignored);
        // That stops the timer too.
        stream_.set_option(
            websocket::stream_base::timeout{websocket::stream_base::none(), websocket::stream_base::none(), false});
        if (resolver_) {
            resolver_->cancel();
        }
    }

    websocket::stream<TcpSocket, false> stream_;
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

std::shared_ptr<Socket> Network::call(const Url& url, const std::string& token, const SocketOptions& options) {
    std::shared_ptr<BeastSocket> socket;
    try {
        socket = std::make_shared<BeastSocket>(TcpSocket{parts_->context.get_executor()}, options);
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
