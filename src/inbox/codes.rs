//! Applies a one-time code as it arrives, since its sender may be nobody that the bot serves yet.

use caravan_bots::{Addressee, Event, Update};

use crate::people::invitations::{Code, Grant};
use crate::people::{self, Gate, Party, accounts};
use crate::store::{self, Tx};

/// If the message is a good code, it becomes the command that reports on it, so the code reaches no model.
pub fn redeem(tx: &mut Tx, gate: &Gate, update: &Update, event: &mut Event) -> store::Result<()> {
    let Event::Message(message) = event else { return Ok(()) };
    let Some(code) = Code::in_message(&message.text) else { return Ok(()) };
    let Some(grant) = code.grant(tx, gate)? else { return Ok(()) };
    if update.sender.is_anonymous && grant != Grant::Admission {
        // The group has read it, and whoever it was for cannot be told from the others.
        return code.withdraw(tx);
    }
    let sender = people::meet(tx, &gate.person(&update.sender.id), &update.sender.name)?;
    let title = update.title.as_deref().unwrap_or_default();
    let group = update.chat.is_group.then(|| people::meet(tx, &gate.group(&update.chat.id), title)).transpose()?;
    // One tap opens a link or forwards a message, and that must not be enough to give an account away.
    let is_typed = message.forwarded_from.take().is_none() && !message.text.to_lowercase().starts_with("/start");
    message.addressee = Addressee::Us;
    message.text = match &grant {
        Grant::Guest { world, .. } => format!("/world show {world}"),
        _ => "/start".to_owned(),
    };
    let Grant::Link { issuer, claimant } = grant else { return code.redeem(tx, gate, &grant, sender, group) };
    if is_typed {
        message.text = format!("/link {}", code.as_str());
    }
    if claimant.is_some() {
        return Ok(());
    }
    let is_served = |person: &Party| [person, &sender].into_iter().chain(&group).any(|party| gate.admits(party));
    let person =
        people::get(tx, issuer.owner)?.filter(|person| is_typed && person.id != sender.id && is_served(person));
    let Some(person) = person else {
        // Anyone in the group could otherwise claim it.
        return if group.is_some() { code.withdraw(tx) } else { Ok(()) };
    };
    code.regrant(tx, Grant::Link { issuer, claimant: Some(sender.id) })?;
    // Someone who has something of their own to lose is asked first.
    if gate.admits(&sender) || !sender.is_blank() { Ok(()) } else { accounts::join(tx, person, sender) }
}
