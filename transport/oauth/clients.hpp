#pragma once

#include "base/json/shape.hpp"

namespace deskhand::transport::oauth {

/// What a client said of itself when it registered. Its id is this, signed: anyone can register, and so
/// nothing is stored that they could fill up or push out.
struct Client {
  std::string name;
  std::vector<std::string> redirect_uris;
  std::string salt;

  /// A refusal has OAuth's name for it as its code.
  static Result<Client> from_registration(json::View request);
  static std::optional<Client> from_id(std::string_view id, std::string_view key);
  std::string id(std::string_view key) const;

  /// Exactly as registered, but for the port of a loopback address.
  bool takes_redirect(std::string_view uri) const;

  void describe(json::Fields& fields);
};

/// Where a redirect leads, in the words that the owner is shown.
std::string redirect_host(std::string_view uri);

}  // namespace deskhand::transport::oauth
