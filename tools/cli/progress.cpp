#include "progress.hpp"

#include "system.hpp"

#include <keepsake/text.hpp>

#include <chrono>
#include <condition_variable>
#include <thread>

namespace cli {
namespace {

class ProgressLine {
public:
    ProgressLine() = default;
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine() {
        if (thread_.joinable()) {
            {
                const std::unique_lock lock = hide();
                is_over_ = true;
            }
            wake_.notify_one();
            thread_.join();
        }
    }

    void show(const std::string& activity) {
        const std::unique_lock lock = hide();
        activity_ = shortened(ks::printable(activity));
        if (!activity.empty() && !thread_.joinable() && is_terminal(stderr)) {
            thread_ = std::thread{[this] { draw_each_second(); }};
        }
    }

    std::unique_lock<std::mutex> hide() {
        std::unique_lock lock{mutex_};
        if (width_ != 0) {
            // With spaces, since not every console knows the code that erases a line.
            write_stream(stderr, std::string{"\r"}.append(width_, ' ').append("\r"));
            width_ = 0;
        }
        return lock;
    }

private:
    /// A line that wraps could not be wiped.
    static std::string shortened(std::string text) {
        constexpr std::size_t longest = 64;
        if (text.size() > longest) {
            std::size_t end = longest;
            while ((text[end] & 0xc0) == 0x80) {
                --end;
            }
            text.resize(end);
        }
        return text;
    }

    void draw_each_second() {
        std::unique_lock lock{mutex_};
        for (int seconds = 1; !wake_.wait_for(lock, std::chrono::seconds{1}, [this] { return is_over_; }); ++seconds) {
            if (!activity_.empty()) {
                const std::string line = activity_ + "... " + std::to_string(seconds) + " s";
                write_stream(stderr, "\r" + line);
                width_ = line.size();
            }
        }
    }

    std::mutex mutex_;
    std::condition_variable wake_;
    std::string activity_;
    /// Of what is on the screen.
    std::size_t width_ = 0;
    bool is_over_ = false;
    std::thread thread_;
};

ProgressLine& progress_line() {
    static ProgressLine line;
    return line;
}

} // namespace

void show_progress(const std::string& activity) {
    progress_line().show(activity);
}

std::unique_lock<std::mutex> hide_progress() {
    return progress_line().hide();
}

} // namespace cli
