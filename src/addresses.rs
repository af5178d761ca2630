//! Clients for addresses that a person or a model chose. A name is resolved, checked, and then reached where it was.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use anyhow::{Context, Result, ensure};
use caravan_bots::net::{self, Proxy};
use reqwest::Client;
use url::{Host, Url};

use crate::config::ToolSettings;

/// For an address that the operator has set.
pub fn client(proxy: &Proxy, url: &Url) -> Result<Client> {
    Ok(net::client(url, proxy)?.build()?)
}

pub async fn client_within(settings: &ToolSettings, url: &Url, may_be_private: bool) -> Result<Client> {
    if may_be_private { client(&settings.proxy, url) } else { guarded_client(settings, url).await }
}

pub async fn guarded_client(settings: &ToolSettings, url: &Url) -> Result<Client> {
    ensure!(matches!(url.scheme(), "http" | "https"), "only http and https addresses can be read");
    let (host, port) = url.host().zip(url.port_or_known_default()).context("the address has no host")?;
    let name = host.to_string();
    let addresses: Vec<SocketAddr> = match host {
        Host::Domain(name) => {
            tokio::net::lookup_host((name, port)).await.with_context(|| format!("{name} was not found"))?.collect()
        }
        Host::Ipv4(address) => vec![(address, port).into()],
        Host::Ipv6(address) => vec![(address, port).into()],
    };
    let is_granted =
        settings.private_hosts.iter().any(|granted| *granted == name || *granted == format!("{name}:{port}"));
    let is_allowed =
        |address: &SocketAddr| is_public(address.ip()) || url.domain().is_some() && is_proxys_stand_in(address.ip());
    ensure!(
        is_granted || addresses.iter().all(is_allowed),
        "{name} is a private address. The operator can allow it in tools.private_hosts"
    );
    Ok(net::client(url, &settings.proxy)?.resolve_to_addrs(&name, &addresses).build()?)
}

/// Transparent proxies, which are common in China, answer every name with an address in 198.18.0.0/15.
fn is_proxys_stand_in(address: IpAddr) -> bool {
    matches!(address, IpAddr::V4(address) if matches!(address.octets(), [198, 18 | 19, ..]))
}

fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => !matches!(
            address.octets(),
            [0 | 10 | 127 | 224.., ..]
                | [100, 64..128, ..]
                | [169, 254, ..]
                | [172, 16..32, ..]
                | [192, 168, ..]
                | [192, 0, 0, _]
                | [198, 18 | 19, ..]
        ),
        IpAddr::V6(address) => match address.segments() {
            // NAT64 and 6to4 lead to the IPv4 address inside them.
            [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
                is_public(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into())
            }
            // Teredo hides one.
            [0x2001, 0, ..] => false,
            [first, ..] => (0x2000..0x4000).contains(&first),
        },
    }
}

/// How this machine reaches one of its own listeners.
pub fn own(mut listener: SocketAddr) -> String {
    if listener.ip().is_unspecified() {
        listener.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    format!("http://{listener}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_addresses_on_the_open_internet_are_public() {
        let private = "0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.2 169.254.1.1 172.31.0.1 192.168.1.1 224.0.0.1 255.255.255.255 \
                       :: ::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 2002:a00:1:: fc00::1 fe80::1 ff02::1";
        for (addresses, expected) in
            [(private, false), ("11.0.0.1 100.128.0.1 172.32.0.1 2600::1 64:ff9b::11.0.0.1", true)]
        {
            addresses
                .split_whitespace()
                .for_each(|address| assert_eq!(is_public(address.parse().unwrap()), expected, "{address}"));
        }
    }
}
