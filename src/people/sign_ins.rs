//! Who is signed in to the canvas, and the one-time codes that lead there. Only hashes of their secrets are stored.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Party;
use super::credentials::fingerprint;
use crate::store::{self, Directory, OwnerId, Reader, Records, Tx};

pub const TOKEN_PREFIX: &str = "sk-session-";
pub const CODE_MINUTES: u64 = 10;
/// For each person. One more takes the place of the one that would end soonest.
const MOST_AT_ONCE: usize = 20;

const SIGN_INS: Directory<SignIn> = Directory::new("sign-ins");
const CODES: Directory<Code> = Directory::new("sign-in codes");
/// When each person last had a sign-in ended.
const LAST_ENDED: Records<Timestamp> = Records::new("sign-outs");

#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = SignInWay)]
pub enum Way {
    Link,
    MiniApp,
    Password,
}

impl Way {
    /// A Mini App signs in afresh each time that it is opened.
    fn lasts(self) -> SignedDuration {
        SignedDuration::from_hours(if matches!(self, Self::MiniApp) { 24 } else { 30 * 24 })
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SignIn {
    pub id: u64,
    owner: OwnerId,
    pub way: Way,
    /// Its browser and system, as far as it has told.
    pub device: Option<String>,
    pub created_at: Timestamp,
    pub expires_at: Timestamp,
}

#[derive(Serialize, Deserialize)]
struct Code {
    owner: OwnerId,
    expires_at: Timestamp,
}

/// The ids under which a person's rows may have been stored.
fn ids_of(reader: &impl Reader, person: OwnerId) -> store::Result<Vec<OwnerId>> {
    Ok(super::known(reader, person)?.ids().collect())
}

pub fn issue_code(tx: &mut Tx, owner: OwnerId, code: &str) -> store::Result<()> {
    let now = Timestamp::now();
    let theirs = CODES.values(tx)?.into_iter().filter(|code| code.owner == owner);
    let mut expiries = Vec::from_iter(theirs.map(|code| code.expires_at));
    expiries.sort();
    let crowded_out = expiries.iter().nth_back(MOST_AT_ONCE - 1);
    CODES.retain(tx, |code| code.expires_at > now && Some(&code.expires_at) != crowded_out)?;
    let expires_at = now + SignedDuration::from_mins(CODE_MINUTES.cast_signed());
    CODES.put(tx, &fingerprint(code), &Code { owner, expires_at })
}

/// Whom a code would sign in.
pub fn code_holder(reader: &impl Reader, code: &str) -> store::Result<Option<Party>> {
    let found = CODES.get(reader, &fingerprint(code))?.filter(|code| code.expires_at > Timestamp::now());
    found.map_or(Ok(None), |code| super::get(reader, code.owner))
}

/// Says whether it was still there to spend.
pub fn spend_code(tx: &mut Tx, code: &str) -> store::Result<bool> {
    let was_there = code_holder(tx, code)?.is_some();
    CODES.remove(tx, &fingerprint(code)).map(|()| was_there)
}

pub fn begin(tx: &mut Tx, owner: OwnerId, token: &str, way: Way, device: Option<String>) -> store::Result<()> {
    let (now, mut others) = (Timestamp::now(), list(tx, owner)?);
    others.sort_by_key(|other| other.expires_at);
    let crowded_out = others.iter().nth_back(MOST_AT_ONCE - 1).map(|other| other.id);
    SIGN_INS.retain(tx, |other| other.expires_at > now && Some(other.id) != crowded_out)?;
    let sign_in = SignIn { id: tx.next_id(), owner, way, device, created_at: now, expires_at: now + way.lasts() };
    SIGN_INS.put(tx, &fingerprint(token), &sign_in)
}

/// The id of a token's sign-in, and whose it is.
pub fn holder(reader: &impl Reader, token: &str) -> store::Result<Option<(u64, Party)>> {
    let found = SIGN_INS.get(reader, &fingerprint(token))?.filter(|found| found.expires_at > Timestamp::now());
    found.map_or(Ok(None), |found| Ok(super::get(reader, found.owner)?.map(|person| (found.id, person))))
}

/// Newest first.
pub fn list(reader: &impl Reader, person: OwnerId) -> store::Result<Vec<SignIn>> {
    let (ids, now, mut all) = (ids_of(reader, person)?, Timestamp::now(), SIGN_INS.values(reader)?);
    all.retain(|each| ids.contains(&each.owner) && each.expires_at > now);
    all.sort_by_key(|each| std::cmp::Reverse(each.id));
    Ok(all)
}

/// Says whether the person had such a sign-in.
pub fn end(tx: &mut Tx, person: OwnerId, id: u64) -> store::Result<bool> {
    let is_theirs = list(tx, person)?.iter().any(|each| each.id == id);
    if is_theirs {
        SIGN_INS.retain(tx, |each| each.id != id)?;
        bar_return(tx, person)?;
    }
    Ok(is_theirs)
}

pub fn end_all(tx: &mut Tx, person: OwnerId) -> store::Result<()> {
    let ids = ids_of(tx, person)?;
    SIGN_INS.retain(tx, |each| !ids.contains(&each.owner))?;
    bar_return(tx, person)
}

/// A device that has been signed out must not come back with a link that it made, or a proof that it kept.
fn bar_return(tx: &mut Tx, person: OwnerId) -> store::Result<()> {
    let ids = ids_of(tx, person)?;
    CODES.retain(tx, |code| !ids.contains(&code.owner))?;
    LAST_ENDED.put(tx, person, "", &Timestamp::now())
}

/// Whether a platform's proof, made in this second, is older than the person's last signing out.
pub fn is_barred(reader: &impl Reader, person: OwnerId, second: i64) -> store::Result<bool> {
    Ok(LAST_ENDED.get(reader, person, "")?.is_some_and(|ended| second < ended.as_second()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::people::{credentials, meet};
    use crate::store::Store;

    #[tokio::test]
    async fn a_code_and_a_session_are_worthless_once_their_time_is_up() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(&folder.path().join("store")).unwrap();
        let check = |tx: &mut Tx| {
            let owner = meet(tx, &credentials::user("ann"), "ann")?.id;
            issue_code(tx, owner, "code")?;
            begin(tx, owner, "token", Way::Link, None)?;
            let work =
                |tx: &Tx| Ok::<_, store::Error>([code_holder(tx, "code")?.is_some(), holder(tx, "token")?.is_some()]);
            let (before, expires_at) = (work(tx)?, Timestamp::now() - SignedDuration::from_secs(1));
            let aged = SignIn { expires_at, ..list(tx, owner)?.remove(0) };
            SIGN_INS.put(tx, &fingerprint("token"), &aged)?;
            CODES.put(tx, &fingerprint("code"), &Code { owner, expires_at })?;
            Ok((before, work(tx)?, list(tx, owner)?.len()))
        };
        assert_eq!(store.write(check).await.unwrap(), ([true; 2], [false; 2], 0));
    }
}
