//! Which hosts an untrusted page may make us contact.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

/// Whether an address is anything but a host on the public internet.
pub(super) fn is_private_address(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => is_private_v4(address),
        IpAddr::V6(address) => is_private_v6(address),
    }
}

fn is_private_v4(address: Ipv4Addr) -> bool {
    address.is_loopback()
        || address.is_private()
        || address.is_link_local()
        || address.is_documentation()
        || matches!(
            address.octets(),
            [0, ..] // This network: 0.0.0.0 reaches loopback.
                | [100, 64..=127, ..] // Carrier-grade NAT.
                | [168, 63, 129, 16] // Azure's host services.
                | [192, 0, 0, _] // Protocol assignments.
                | [192, 88, 99, _] // 6to4 relays.
                | [198, 18..=19, ..] // Benchmarking.
                | [224..=255, ..] // Multicast, reserved and broadcast.
        )
}

fn is_private_v6(address: Ipv6Addr) -> bool {
    let carries_private_v4 =
        |high, low| is_private_v4(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)));
    match address.segments() {
        [0, 0, 0, 0, 0, 0xffff, high, low] // IPv4-mapped.
        | [0x64, 0xff9b, 0, 0, 0, 0, high, low] // NAT64.
        | [0x2002, high, low, ..] => carries_private_v4(high, low), // 6to4.
        [0x2001, 0..=0x1ff, ..] => true, // Teredo and other protocol assignments.
        [0x2001, 0xdb8, ..] | [0x3fff, 0..=0xfff, ..] => true, // Documentation.
        [first, ..] => !(0x2000..=0x3fff).contains(&first), // All but global unicast.
    }
}

/// Whether a name is reserved for local use, so that it need not even be looked up.
pub(super) fn is_private_name(name: &str) -> bool {
    let mut labels = name.trim_end_matches('.').rsplit('.');
    matches!(
        (labels.next(), labels.next()),
        (Some("localhost" | "localdomain" | "local" | "internal"), _)
            | (Some("arpa"), Some("home"))
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_all(addresses: &str, is_private: bool) {
        for address in addresses.split_whitespace() {
            assert_eq!(is_private_address(address.parse().unwrap()), is_private, "{address}");
        }
    }

    #[test]
    fn special_addresses_are_private() {
        assert_all(
            "0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.0 100.127.255.255 127.0.0.1 127.255.0.9
             168.63.129.16 169.254.1.1 172.16.0.0 172.31.255.255 192.0.0.8 192.0.2.1 192.88.99.1
             192.168.0.1 198.18.0.0 198.19.255.255 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255
             :: ::1 fe80::1 fec0::1 fc00::1 fd12::1 ff02::1 100::1 2001::1 2001:db8::1 3fff::1
             ::127.0.0.1 ::ffff:127.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1
             2002:7f00:1:: 2002:c0a8:101::1",
            true,
        );
    }

    #[test]
    fn their_neighbours_are_public() {
        assert_all(
            "1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 128.0.0.0 169.255.0.0
             172.15.255.255 172.32.0.0 192.0.1.0 198.17.255.255 198.20.0.0 223.255.255.255
             2001:200::1 2a00::1 ::ffff:11.0.0.1 64:ff9b::11.0.0.1 2002:b00:1::",
            false,
        );
    }

    #[test]
    fn names_for_local_use_are_private() {
        for name in ["localhost", "localhost.", "a.localhost", "a.b.internal", "nas.home.arpa"] {
            assert!(is_private_name(name), "{name}");
        }
        for name in ["localhost.example.org", "notlocal", "internal.example", "in-addr.arpa"] {
            assert!(!is_private_name(name), "{name}");
        }
    }
}
