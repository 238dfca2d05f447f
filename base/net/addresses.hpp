#pragma once

#include <string>

namespace deskhand::net {

/// Whether this is an IP address of the internet at large: not loopback, private, link-local, shared,
/// reserved or multicast, nor an IPv6 form of such an address.
bool is_public_address(const std::string& address);

}  // namespace deskhand::net
