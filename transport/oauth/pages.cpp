#include "transport/oauth/pages.hpp"

#include "base/text/strings.hpp"

namespace deskhand::transport::oauth {
namespace {

constexpr std::string_view style =
    ":root{color-scheme:light dark;font:16px/1.5 system-ui,sans-serif}"
    "main{max-width:30rem;margin:12vh auto;padding:0 1.5rem;overflow-wrap:anywhere}"
    "h1{font-size:1.4rem;font-weight:600}small{opacity:.75}"
    "#code,pre{font-family:ui-monospace,monospace;background:#8882;border-radius:.5rem;padding:.75rem 1rem;"
    "user-select:all;white-space:pre-wrap}#code{font-size:2rem;letter-spacing:.12em;text-align:center}";

std::string escaped(std::string_view words) {
  return text::replace_all(text::replace_all(text::replace_all(words, "&", "&amp;"), "<", "&lt;"), ">",
                           "&gt;");
}

HttpResponse page(int status, std::string_view head, std::string_view body) {
  return {
      status,
      fmt::format(
          R"(<!doctype html><html lang="en"><meta charset="utf-8"><title>Connect to Deskhand</title>)"
          R"(<meta name="viewport" content="width=device-width">{}<style>{}</style><main>{}</main></html>)",
          head, style, body),
      "Content-Security-Policy: default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'\r\n"
      "X-Frame-Options: DENY\r\nReferrer-Policy: no-referrer\r\n",
      "text/html; charset=utf-8"};
}

}  // namespace

HttpResponse code_page(const SignIn& request) {
  return page(
      200,
      fmt::format(R"(<meta http-equiv="refresh" content="0;url={}?ticket={}">)", wait_path, request.ticket),
      fmt::format(
          "<h1>Connect to Deskhand</h1>"
          "<p>A client that calls itself <b><bdi>{0}</bdi></b> asks to work on your computer. Its access "
          "goes to <b>{1}</b>.</p>"
          "<p>To allow it, enter this code in the dashboard, under Approvals:</p>"
          R"(<p id="code">{2}</p><p>Or run:</p><pre>deskhand clients approve {2}</pre>)"
          "<p><small>This page goes on by itself. If you did not start this, close it.</small></p>",
          escaped(request.wish.name), escaped(request.wish.redirect_host), request.short_code));
}

HttpResponse problem_page(std::string_view words) {
  return page(400, "", fmt::format("<h1>Cannot connect</h1><p>{}</p>", escaped(words)));
}

}  // namespace deskhand::transport::oauth
