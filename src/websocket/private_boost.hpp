#pragma once

// Include this before any of Boost.

// Boost 1.74's coroutines do not compile with GCC 12's library.
#define BOOST_ASIO_DISABLE_CO_AWAIT
// Asio's TLS would take its timers from that library, which is slow to compile.
#define BOOST_ASIO_DISABLE_BOOST_DATE_TIME

// Asio and Beast are inline functions, of which the linker keeps one copy each: beside a game's own Boost, a mix of
// two releases. So ours get a namespace of their own, and the one that has C linkage another name.
// NOLINTBEGIN(readability-identifier-naming)
#define boost keepsake_boost
#define boost_asio_detail_posix_thread_function keepsake_asio_posix_thread_function
// NOLINTEND(readability-identifier-naming)

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>

namespace keepsake::detail {

namespace asio = boost::asio;
using Code = boost::system::error_code;
using Tcp = asio::ip::tcp;
using Executor = asio::io_context::executor_type;
using TcpSocket = asio::basic_stream_socket<Tcp, Executor>;

} // namespace keepsake::detail
