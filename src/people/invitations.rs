//! One-time codes that admit a person, a group or a guest, make their sender the operator, or join two accounts.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Gate, Party};
use crate::route::Route;
use crate::store::{self, Directory, OwnerId, Reader, Tx};
use crate::text::half_width;

pub const VALID_HOURS: u64 = 48;
pub const LINK_MINUTES: u64 = 10;

const CODES: Directory<Invitation> = Directory::new("invitations");
/// By the bot that they paired with.
const OPERATORS: Directory<OwnerId> = Directory::new("operators");
/// 32 signs, so each is five random bits, and none can be misread as another.
const ALPHABET: &[u8; 32] = b"ABCDEFGHJKLMNPQRSTUVWXYZ23456789";
const CODE_LENGTH: usize = 12;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Grant {
    /// Good only with this bot.
    Operator { bot: String },
    /// For the sender, or for the group in which it is sent.
    Admission,
    /// For the sender, to this world alone.
    Guest { world: String, inviter: OwnerId },
    /// Joins its sender to the owner of the chat where it was made. Whoever sends it first is its claimant.
    Link { issuer: Box<Route>, claimant: Option<OwnerId> },
}

#[derive(Serialize, Deserialize)]
struct Invitation {
    code: String,
    grant: Grant,
    expires: Timestamp,
}

#[derive(Clone)]
pub struct Code(String);

/// For a bot that has got its operator, in whatever way.
pub fn withdraw_pairing(tx: &mut Tx, name: &str) -> store::Result<()> {
    CODES.retain(tx, |code| !matches!(&code.grant, Grant::Operator { bot } if bot == name))
}

impl Code {
    pub fn random() -> Result<Self, getrandom::Error> {
        let mut bytes = [0; CODE_LENGTH];
        getrandom::fill(&mut bytes)?;
        Ok(Self(bytes.iter().map(|byte| char::from(ALPHABET[usize::from(byte % 32)])).collect()))
    }

    /// The code that a message is, alone or after `/start` or `/link`.
    pub fn in_message(text: &str) -> Option<Self> {
        let text = half_width(text.get(..text.floor_char_boundary(100))?).to_ascii_uppercase();
        let command = text.trim().strip_prefix(['/', '、']);
        let code =
            command.and_then(|rest| rest.strip_prefix("START").or(rest.strip_prefix("LINK"))).unwrap_or(&text).trim();
        (code.len() == CODE_LENGTH && code.bytes().all(|sign| ALPHABET.contains(&sign))).then(|| Self(code.to_owned()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// A new code for pairing or linking replaces the last one.
    pub fn issue(&self, tx: &mut Tx, grant: Grant) -> store::Result<()> {
        let now = Timestamp::now();
        let is_replaced = |other: &Grant| match (other, &grant) {
            (Grant::Link { issuer: old, .. }, Grant::Link { issuer: new, .. }) => old.owner == new.owner,
            (other, grant) => other == grant && matches!(grant, Grant::Operator { .. }),
        };
        CODES.retain(tx, |other| other.expires > now && !is_replaced(&other.grant))?;
        let minutes = if matches!(grant, Grant::Link { .. }) { LINK_MINUTES } else { VALID_HOURS * 60 };
        let expires = now + SignedDuration::from_mins(minutes.cast_signed());
        CODES.put(tx, &self.0, &Invitation { code: self.0.clone(), grant, expires })
    }

    pub fn regrant(&self, tx: &mut Tx, grant: Grant) -> store::Result<()> {
        CODES.get(tx, &self.0)?.map_or(Ok(()), |found| CODES.put(tx, &self.0, &Invitation { grant, ..found }))
    }

    pub fn withdraw(&self, tx: &mut Tx) -> store::Result<()> {
        CODES.remove(tx, &self.0)
    }

    /// What the code is good for at this gate, if anything.
    pub fn grant(&self, reader: &impl Reader, gate: &Gate) -> store::Result<Option<Grant>> {
        let grant =
            CODES.get(reader, &self.0)?.filter(|found| found.expires > Timestamp::now()).map(|found| found.grant);
        Ok(grant.filter(|grant| !matches!(grant, Grant::Operator { bot } if *bot != gate.bot)))
    }

    /// `group` is where it was sent, unless that was a private chat. An admission that would change nothing is not
    /// used up, so that trying a link does not spoil it for its guest.
    pub fn redeem(
        &self,
        tx: &mut Tx,
        gate: &Gate,
        grant: &Grant,
        mut sender: Party,
        group: Option<Party>,
    ) -> store::Result<()> {
        if let Grant::Guest { world, inviter } = grant {
            // Only the operator undoes a removal.
            let is_barred = sender.was_removed && !gate.is_operator(&super::known(tx, *inviter)?);
            if group.is_some() || is_barred || gate.admits(&sender) || sender.guest_of.contains_key(world) {
                return Ok(());
            }
            sender.guest_of.insert(world.clone(), *inviter);
            return sender.save(tx).and_then(|()| self.withdraw(tx));
        }
        if let Grant::Operator { bot } = grant {
            sender.is_operator = true;
            sender.save(tx)?;
            OPERATORS.put(tx, bot, &sender.id)?;
            self.withdraw(tx)?;
        }
        let mut guest = group.unwrap_or(sender);
        if !gate.admits(&guest) {
            guest.admitted_by.insert(gate.bot.clone());
            guest.save(tx)?;
            self.withdraw(tx)?;
        }
        Ok(())
    }
}

/// The link code of `person` that `sender` has claimed.
pub fn link_claimed(reader: &impl Reader, person: OwnerId, sender: OwnerId) -> store::Result<Option<Code>> {
    let is_theirs = |found: &Invitation| matches!(&found.grant, Grant::Link { issuer, claimant } if issuer.owner == person && *claimant == Some(sender));
    Ok(CODES.values(reader)?.into_iter().find(is_theirs).map(|found| Code(found.code)))
}

/// How many of their invitations to a world can still be used.
pub fn open_to_guests(reader: &impl Reader, person: OwnerId) -> store::Result<usize> {
    let is_theirs = |found: &&Invitation| matches!(found.grant, Grant::Guest { inviter, .. } if inviter == person);
    Ok(CODES.values(reader)?.iter().filter(is_theirs).filter(|found| found.expires > Timestamp::now()).count())
}

pub(super) fn paired_operators(reader: &impl Reader) -> store::Result<Vec<Party>> {
    OPERATORS.values(reader)?.into_iter().filter_map(|id| super::get(reader, id).transpose()).collect()
}

pub(super) fn withdraw_all(tx: &mut Tx, person: &Party) -> store::Result<()> {
    OPERATORS.retain(tx, |id| !person.has_id(*id))?;
    CODES.retain(tx, |found| match &found.grant {
        Grant::Operator { .. } | Grant::Admission => true,
        Grant::Guest { inviter, .. } => !person.has_id(*inviter),
        Grant::Link { issuer, claimant } => !claimant.iter().chain([&issuer.owner]).any(|id| person.has_id(*id)),
    })
}
