//! Keeps out the pages of other sites.
//!
//! One that points its own name at loopback still sends that name as `Host`, and one that calls
//! across sites sends its `Origin`. The port is not compared with ours, so that a tunnel works.

use hyper::header::{HOST, ORIGIN};
use hyper::{HeaderMap, StatusCode};
use itertools::Itertools;

use super::reply::Refusal;

pub fn admit(headers: &HeaderMap) -> Result<(), Refusal> {
    let all = |name: &str| {
        let values = headers.get_all(name).into_iter();
        values.map(|value| value.to_str().unwrap_or("?"))
    };
    let refuse = |why| Err(Refusal::new(StatusCode::FORBIDDEN, why));
    let host = all(HOST.as_str()).exactly_one().ok();
    let Some(host) = host.filter(|host| is_loopback(host)) else {
        return refuse("the Host must be localhost, 127.0.0.1 or [::1]");
    };
    let is_ours = |origin: &str| {
        origin
            .strip_prefix("http://")
            .is_some_and(|origin| origin.eq_ignore_ascii_case(host))
    };
    // An image or a script from another site has no `Origin`. A link to the page is let in.
    let is_embedded = all("sec-fetch-site").any(|site| !matches!(site, "same-origin" | "none"))
        && all("sec-fetch-mode").any(|mode| mode != "navigate");
    if is_embedded || !all(ORIGIN.as_str()).all(is_ours) {
        return refuse("requests from another origin are refused");
    }
    Ok(())
}

fn is_loopback(host: &str) -> bool {
    let port = host
        .rsplit_once(':')
        .filter(|(_, port)| port.parse::<u16>().is_ok());
    let name = port.map_or(host, |(name, _)| name).to_ascii_lowercase();
    matches!(name.as_str(), "localhost" | "127.0.0.1" | "[::1]")
}
