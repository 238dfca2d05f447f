#pragma once

#include "actors/road/paging.hpp"
#include "tools/browser/page.hpp"

/// Telling the caller what a page holds.
namespace deskhand::tools::browser {

struct PageFacts {
  std::string url;
  std::string title;
  int64_t tab = 0;

  void describe(json::Fields& fields) {
    fields.required("url", url);
    fields.required("title", title);
    fields.required("tab", tab);
  }
};

using Report = Text<PageFacts>;

/// `body` under the page's title and address, and what else has happened.
Report headed(const Page& page, std::string_view body);

/// The page's outline, or that of one element.
Task<Report> report_outline(Page& page, Paging paging = {}, std::optional<Located> element = {});

/// Until some frame of the page shows `text`, or none does.
Task<> await_text(Page& page, std::string text, bool is_gone, Instant until);

/// Only the lines that differ from the last outline, unless this is another document.
Task<Report> report_changes(Page& page);

}  // namespace deskhand::tools::browser
