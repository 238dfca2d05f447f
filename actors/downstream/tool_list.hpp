#pragma once

#include "actors/downstream/connection.hpp"

namespace deskhand::downstream {

/// A server's tools as last listed. They are kept on record, so that a change is noticed. Used by one actor.
class ToolList {
 public:
  ToolList(const Context& context, std::string server);

  /// An array; nothing before the server's first start.
  const json::Document& tools() const { return tools_; }
  bool is_dropped(std::string_view tool) const { return dropped_.contains(tool); }
  bool has_unseen_changes() const { return !record_.changed.empty(); }
  bool is_loading() const { return is_loading_; }

  /// Lists them again. If that fails, the old list stays.
  void load(Connection& connection);
  void abandon() { is_loading_ = is_stale_ = false; }

  /// The owner has seen the list.
  void acknowledge();

 private:
  void load_page(Connection& connection, std::string cursor);
  void settle();
  void store() const;

  const Context& context_;
  std::string server_;
  storage::CatalogRecord record_;
  json::Document tools_;
  bool is_loading_ = false;
  bool is_stale_ = false;
  std::vector<std::string> loaded_;
  /// For their wrong header marks.
  std::set<std::string, std::less<>> dropped_;
  size_t loaded_bytes_ = 0;
};

}  // namespace deskhand::downstream
