//! Counts wrong guesses by where they came from. A rate limiter cannot: it would have to count the right ones too.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use parking_lot::Mutex;

use super::ApiError;
use crate::text::tell;

const MOST_STRIKES: u32 = 10;
const WITHIN: Duration = Duration::from_mins(1);
/// Past this many, new addresses are refused until older ones are forgotten.
const MOST_ADDRESSES: usize = 10_000;

/// Each with the time of its first.
#[derive(Default)]
pub struct Strikes(Mutex<HashMap<IpAddr, (Instant, u32)>>);

impl Strikes {
    pub fn check(&self, address: IpAddr) -> Result<(), ApiError> {
        let mut all = self.0.lock();
        all.retain(|_, (first, _)| first.elapsed() < WITHIN);
        match all.get(&network(address)).map_or(all.len() < MOST_ADDRESSES, |(_, count)| *count < MOST_STRIKES) {
            true => Ok(()),
            false => {
                Err(ApiError::new(StatusCode::TOO_MANY_REQUESTS, "too_many_attempts", tell!("api-too-many-refusals")))
            }
        }
    }

    pub fn add(&self, address: IpAddr) {
        self.0.lock().entry(network(address)).or_insert_with(|| (Instant::now(), 0)).1 += 1;
    }
}

/// One subscriber has a whole /64.
fn network(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}
