//! Passwords and keys for the API. Only their hashes are stored.

use argon2::{Argon2, PasswordHasher, PasswordVerifier};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Alias, Party};
use crate::store::{self, Directory, OwnerId, Reader, Records, Tx};

/// The realm of user names, and what admits those who have one.
pub const API: &str = "api";
pub const MOST_KEYS: usize = 100;
pub const KEY_PREFIX: &str = "sk-caravan-";

/// Before the hash of a password's SHA-256, which is all that TeamClaw keeps of it.
const OF_DIGEST: &str = "sha256:";

/// By user name.
const PASSWORDS: Records<String> = Records::new("passwords");
/// By the key's hash.
const KEYS: Directory<Key> = Directory::new("api keys");

#[derive(Clone, Serialize, Deserialize)]
pub struct Key {
    /// The start of its hash.
    pub id: String,
    pub owner: OwnerId,
    pub label: String,
    pub created_at: Timestamp,
}

pub fn user(name: &str) -> Alias {
    Alias::person(API, &name.trim().to_lowercase())
}

/// A bearer parts a name from its password at the first colon.
pub fn is_user_name(name: &str) -> bool {
    (1..=64).contains(&name.chars().count())
        && !name.contains(|each: char| each == ':' || each.is_whitespace() || each.is_control())
}

pub fn random_secret(prefix: &str) -> Result<String, getrandom::Error> {
    let mut bytes = [0; 24];
    getrandom::fill(&mut bytes).map(|()| format!("{prefix}{}", hex::encode(bytes)))
}

pub fn fingerprint(secret: &str) -> String {
    hex::encode(Sha256::digest(secret))
}

/// Slow on purpose, so keep it off the async threads.
pub fn hash_password(password: &str) -> anyhow::Result<String> {
    Ok(Argon2::default().hash_password(password.as_bytes()).map_err(anyhow::Error::msg)?.to_string())
}

/// As [`hash_password`], for a password of which only the SHA-256 is known. `None` if that is not one.
pub fn hash_digest(digest: &str) -> Option<String> {
    let digest = hex::decode(digest.trim()).ok().filter(|bytes| bytes.len() == Sha256::output_size())?;
    hash_password(&hex::encode(digest)).ok().map(|hash| format!("{OF_DIGEST}{hash}"))
}

/// As slow.
pub fn is_password(password: &str, hash: &str) -> bool {
    match hash.strip_prefix(OF_DIGEST) {
        Some(hash) => is_password(&fingerprint(password), hash),
        None => Argon2::default().verify_password(password.as_bytes(), hash).is_ok(),
    }
}

/// Adds the user if need be. Says whether they had a password before, in which case they are signed out everywhere.
pub fn set_password(tx: &mut Tx, name: &str, hash: &String) -> store::Result<bool> {
    let had_one = password_of(tx, name)?.is_some();
    let (alias, known) = (user(name), super::find(tx, &user(name))?);
    let mut person = known.map_or_else(|| super::meet(tx, &alias, name), Ok)?;
    person.admitted_by.insert(API.to_owned());
    person.save(tx)?;
    if had_one {
        super::sign_ins::end_all(tx, person.id)?;
    }
    PASSWORDS.put(tx, person.id, &alias.id, hash).map(|()| had_one)
}

pub fn password_of(reader: &impl Reader, name: &str) -> store::Result<Option<(Party, String)>> {
    let Some(person) = super::find(reader, &user(name))? else { return Ok(None) };
    Ok(PASSWORDS.get(reader, person.id, &user(name).id)?.map(|hash| (person, hash)))
}

pub fn add_key(tx: &mut Tx, owner: OwnerId, secret: &str, label: &str) -> store::Result<Key> {
    let hash = fingerprint(secret);
    let key = Key { id: hash[..8].to_owned(), owner, label: label.to_owned(), created_at: Timestamp::now() };
    KEYS.put(tx, &hash, &key).map(|()| key)
}

/// Oldest first.
pub fn keys(reader: &impl Reader) -> store::Result<Vec<Key>> {
    let mut keys = KEYS.values(reader)?;
    keys.sort_by_key(|key| key.created_at);
    Ok(keys)
}

pub fn holder(reader: &impl Reader, secret: &str) -> store::Result<Option<Party>> {
    KEYS.get(reader, &fingerprint(secret))?.map_or(Ok(None), |key| super::get(reader, key.owner))
}

/// Says whether there was such a key.
pub fn revoke(tx: &mut Tx, id: &str) -> store::Result<bool> {
    let is_known = keys(tx)?.iter().any(|key| key.id == id);
    KEYS.retain(tx, |key| key.id != id).map(|()| is_known)
}

pub(super) fn revoke_all(tx: &mut Tx, person: &Party) -> store::Result<()> {
    KEYS.retain(tx, |key| !person.has_id(key.owner))
}
