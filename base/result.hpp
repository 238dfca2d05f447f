#pragma once

#include <fmt/format.h>

#include <expected>
#include <string>
#include <string_view>

namespace deskhand {

/// A failure as callers see it: a stable code, and a message that says what to try next.
struct Error {
  std::string code;
  std::string message;
};

template <class T = void>
using Result = std::expected<T, Error>;

namespace codes {
inline constexpr std::string_view approval_denied = "APPROVAL_DENIED";
inline constexpr std::string_view browser = "BROWSER";
inline constexpr std::string_view busy = "BUSY";
inline constexpr std::string_view cancelled = "CANCELLED";
inline constexpr std::string_view command_denied = "COMMAND_DENIED";
inline constexpr std::string_view conflict = "CONFLICT";
inline constexpr std::string_view deadline = "DEADLINE";
inline constexpr std::string_view desktop = "DESKTOP";
inline constexpr std::string_view device = "DEVICE";
inline constexpr std::string_view dialog = "DIALOG_OPEN";
inline constexpr std::string_view disk_full = "DISK_FULL";
inline constexpr std::string_view encoding = "ENCODING";
inline constexpr std::string_view exists = "ALREADY_EXISTS";
inline constexpr std::string_view git = "GIT_FAILED";
inline constexpr std::string_view host_denied = "HOST_DENIED";
inline constexpr std::string_view image = "IMAGE_INVALID";
inline constexpr std::string_view internal = "INTERNAL";
inline constexpr std::string_view invalid = "INVALID_ARGUMENTS";
inline constexpr std::string_view io = "IO_ERROR";
inline constexpr std::string_view job_not_found = "JOB_NOT_FOUND";
inline constexpr std::string_view language_server = "LANGUAGE_SERVER";
inline constexpr std::string_view no_match = "PATCH_MATCH";
inline constexpr std::string_view no_sandbox = "SANDBOX_UNAVAILABLE";
inline constexpr std::string_view not_found = "NOT_FOUND";
inline constexpr std::string_view not_ready = "NOT_READY";
inline constexpr std::string_view not_text = "NOT_TEXT";
inline constexpr std::string_view path_denied = "PATH_DENIED";
inline constexpr std::string_view paused = "PAUSED";
inline constexpr std::string_view queue_full = "QUEUE_FULL";
inline constexpr std::string_view secret_denied = "SECRET_DENIED";
inline constexpr std::string_view server = "SERVER_FAILED";
inline constexpr std::string_view server_denied = "SERVER_DENIED";
inline constexpr std::string_view skill = "SKILL_FAILED";
inline constexpr std::string_view skill_denied = "SKILL_DENIED";
inline constexpr std::string_view stale = "STALE_REFERENCE";
inline constexpr std::string_view too_large = "FILE_TOO_LARGE";
inline constexpr std::string_view unknown_tool = "UNKNOWN_TOOL";
}  // namespace codes

template <class... Args>
std::unexpected<Error> fail(std::string_view code, fmt::format_string<Args...> format, Args&&... args) {
  return std::unexpected(Error{std::string(code), fmt::format(format, std::forward<Args>(args)...)});
}

}  // namespace deskhand

#define DESKHAND_JOIN(a, b) a##b
#define DESKHAND_NAME(number) DESKHAND_JOIN(unwrapped_, number)
#define DESKHAND_UNWRAP(leave, name, ...)             \
  ({                                                  \
    auto name = (__VA_ARGS__);                        \
    if (!(name)) {                                    \
      leave std::unexpected(std::move(name).error()); \
    }                                                 \
    *std::move(name);                                 \
  })

/// The value of a Result, or an early return of its error. CO_TRY is the same in a coroutine.
#define TRY(...) DESKHAND_UNWRAP(return, DESKHAND_NAME(__COUNTER__), __VA_ARGS__)
#define CO_TRY(...) DESKHAND_UNWRAP(co_return, DESKHAND_NAME(__COUNTER__), __VA_ARGS__)
