#pragma once

#include "base/text.hpp"
#include "websocket/private_boost.hpp"

#include <keepsake/result.hpp>

#include <boost/asio/ssl/context.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/beast/core/buffers_range.hpp>
#include <boost/beast/websocket/teardown.hpp>

#include <array>
#include <memory>

namespace keepsake::detail {

/// For clients that trust the authorities in the PEM text, or without one the system's.
inline Result<asio::ssl::context> make_tls_context(std::string_view trusted_certificates) {
    try {
        asio::ssl::context context{asio::ssl::context::tls_client};
        SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
        context.set_verify_mode(asio::ssl::verify_peer);
        if (trusted_certificates.empty()) {
            context.set_default_verify_paths();
        } else if (Code code; context.add_certificate_authority(asio::buffer(trusted_certificates), code)) {
            return Error{ErrorCode::invalid_argument,
                         concat("trusted_certificates is not the text of PEM certificates: ", code.message())};
        }
        return context;
    } catch (const boost::system::system_error& failure) {
        return Error{ErrorCode::io, concat("OpenSSL cannot be set up: ", failure.code().message())};
    }
}

/// A TCP connection, with or without TLS. One type for both, because Beast is slow to compile for each.
class MaybeTlsStream {
public:
    using executor_type = Executor;

    explicit MaybeTlsStream(TcpSocket socket) : plain_{std::move(socket)} {}

    [[nodiscard]] Executor get_executor() noexcept { return next_layer().get_executor(); }
    [[nodiscard]] TcpSocket& next_layer() noexcept { return tls_ ? tls_->stream.next_layer() : plain_; }

    /// From now on all goes through TLS, to a server whose certificate is for `host`, a name or an IP address.
    /// False if no certificate can be for that.
    [[nodiscard]] bool use_tls(asio::ssl::context& context, const std::string& host) {
        tls_ = std::make_shared<Tls>(std::move(plain_), context);
        SSL* const ssl = tls_->stream.native_handle();
        Code is_name;
        asio::ip::make_address(host, is_name);
        // SNI may not hold an address.
        return is_name ? SSL_set1_host(ssl, host.c_str()) == 1 && SSL_set_tlsext_host_name(ssl, host.c_str()) == 1
                       : X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), host.c_str()) == 1;
    }

    /// After use_tls(). The handler must keep this stream alive.
    template <class Handler>
    void async_handshake(Handler handler) {
        tls_->stream.async_handshake(asio::ssl::stream_base::client, std::move(handler));
    }

    /// Why the handshake has refused the server's certificate, or null.
    [[nodiscard]] const char* certificate_fault() const {
        const long result = SSL_get_verify_result(tls_->stream.native_handle());
        return result == X509_V_OK ? nullptr : X509_verify_cert_error_string(result);
    }

    template <class Buffers, class Handler>
    void async_read_some(const Buffers& buffers, Handler&& handler) {
        if (!tls_) {
            return plain_.async_read_some(buffers, std::forward<Handler>(handler));
        }
        asio::mutable_buffer room;
        for (const asio::mutable_buffer buffer : boost::beast::buffers_range_ref(buffers)) {
            room = room.size() == 0 ? buffer : room;
        }
        tls_->stream.async_read_some(room, AnyHandler{tls_, std::forward<Handler>(handler)});
    }

    template <class Buffers, class Handler>
    void async_write_some(const Buffers& buffers, Handler&& handler) {
        if (!tls_) {
            return plain_.async_write_some(buffers, std::forward<Handler>(handler));
        }
        // A frame's head and body share a record. Beast has one write under way at a time.
        const asio::const_buffer record{tls_->record.data(), asio::buffer_copy(asio::buffer(tls_->record), buffers)};
        tls_->stream.async_write_some(record, AnyHandler{tls_, std::forward<Handler>(handler)});
    }

    /// Beast calls it after the close frames. Those mark the end, so TLS's own goodbye is left out: a proxy that did
    /// not answer it would hide the reason for the close behind another error.
    template <class Handler>
    friend void async_teardown(boost::beast::role_type role, MaybeTlsStream& stream, Handler&& handler) {
        boost::beast::websocket::async_teardown(role, stream.next_layer(), std::forward<Handler>(handler));
    }

private:
    struct Tls {
        Tls(TcpSocket socket, asio::ssl::context& context) : stream{std::move(socket), context} {}

        asio::ssl::stream<TcpSocket> stream;
        std::array<char, SSL3_RT_MAX_PLAIN_LENGTH> record{};
    };

    /// Hides a handler's type, so that Asio's TLS is compiled once and not for each of Beast's operations.
    class AnyHandler {
    public:
        template <class Handler>
        AnyHandler(std::shared_ptr<Tls> tls, Handler handler)
            : tls_{std::move(tls)},
              handler_{new Handler{std::move(handler)}, [](void* own) { delete static_cast<Handler*>(own); }},
              call_{[](void* own, const Code& code, std::size_t size) { (*static_cast<Handler*>(own))(code, size); }} {}

        void operator()(const Code& code, std::size_t size) const { call_(handler_.get(), code, size); }

    private:
        /// Beast's pings do not keep the stream alive, and Asio touches it even when they are cancelled.
        std::shared_ptr<Tls> tls_;
        std::unique_ptr<void, void (*)(void*)> handler_;
        void (*call_)(void*, const Code&, std::size_t);
    };

    TcpSocket plain_;
    std::shared_ptr<Tls> tls_;
};

} // namespace keepsake::detail
