//! Indexes and manifests as bytes. The only user of bincode.
//!
//! The encoding has no field names: a type that is stored this way must keep its shape.

use bincode::config::{Config, standard};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Bounds what a false length can make the decoder allocate.
const MAX_BYTES: usize = 1 << 30;

fn config() -> impl Config {
    standard().with_limit::<MAX_BYTES>()
}

pub fn to_bytes(value: &impl Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(value, config()).expect("plain data always encodes")
}

pub fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    match bincode::serde::decode_from_slice(bytes, config()) {
        Ok((value, read)) if read == bytes.len() => Ok(value),
        Ok(_) => Err("it has bytes after its end".into()),
        Err(error) => Err(error.to_string()),
    }
}
