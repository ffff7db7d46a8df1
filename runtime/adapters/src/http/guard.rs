//! Keeps requests away from link-local addresses, where clouds hand a machine its credentials.

use std::net::{IpAddr, Ipv4Addr};

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::{Host, Url};

const SWITCH: &str = "YAM_HTTP_ALLOW_LINK_LOCAL";

fn is_guarded(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(v4) => v4.is_link_local() || matches!(v4.octets(), [100, 100, 100, 200] | [168, 63, 129, 16]),
        IpAddr::V6(v6) => match v6.segments() {
            [0xfd00, 0xec2, 0, 0, ..] => true,
            [0x64, 0xff9b, 0 | 1, ..] => is_guarded(Ipv4Addr::from_bits(v6.to_bits() as u32).into()),
            _ => v6.is_unicast_link_local(),
        },
    }
}

fn is_guarded_host(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name.trim_end_matches('.') == "metadata.google.internal",
        Some(Host::Ipv4(address)) => is_guarded(address.into()),
        Some(Host::Ipv6(address)) => is_guarded(address.into()),
        None => false,
    }
}

#[derive(Debug)]
pub(super) struct ForbiddenAddress(String);

impl std::fmt::Display for ForbiddenAddress {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} is a link-local or cloud metadata address; set {SWITCH}=1 to allow it", self.0)
    }
}

impl std::error::Error for ForbiddenAddress {}

fn refuse_if(is_guarded: bool, host: &str) -> Result<(), ForbiddenAddress> {
    let is_allowed = std::env::var(SWITCH).is_ok_and(|value| value == "1");
    if is_guarded && !is_allowed { Err(ForbiddenAddress(host.to_owned())) } else { Ok(()) }
}

pub(super) fn check(url: &Url) -> Result<(), ForbiddenAddress> {
    refuse_if(is_guarded_host(url), url.host_str().unwrap_or_default())
}

/// A DNS resolver that refuses forbidden addresses. The addresses that it checks are the ones connected to, so a name
/// cannot change its answer in between.
pub(super) struct Resolver;

impl Resolve for Resolver {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let found: Vec<_> = tokio::net::lookup_host((name.as_str(), 0)).await?.collect();
            refuse_if(found.iter().any(|socket| is_guarded(socket.ip())), name.as_str())?;
            Ok(Box::new(found.into_iter()) as Addrs)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_every_spelling_of_a_guarded_host() {
        let is_refused = |host: &str| is_guarded_host(&Url::parse(&format!("http://{host}/")).unwrap());
        let guarded = "169.254.0.1 0xa9fe0001 2851995649 100.100.100.200 168.63.129.16 [fe80::1] [fd00:ec2::254] \
            [::ffff:169.254.0.1] [64:ff9b::a9fe:1] [64:ff9b:1::a9fe:1] METADATA.google.internal.";
        for host in guarded.split(' ') {
            assert!(is_refused(host), "{host}");
        }
        for host in "127.0.0.1 10.0.0.1 169.255.0.1 [::1] [fd00::1] [64:ff9b::808:808] example.com".split(' ') {
            assert!(!is_refused(host), "{host}");
        }
    }
}
