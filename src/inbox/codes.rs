//! Applies a one-time code as it arrives, since its sender may be nobody that the bot serves yet.

use caravan_bots::{Addressee, Event, Update};

use crate::people::invitations::{Code, Grant};
use crate::people::{self, Gate, accounts};
use crate::store::{self, Tx};

/// If the message is a good code, it becomes the command that reports on it, so the code reaches no model.
pub fn redeem(tx: &mut Tx, gate: &Gate, update: &Update, event: &mut Event) -> store::Result<()> {
    let Event::Message(message) = event else { return Ok(()) };
    let Some(code) = Code::in_message(&message.text) else { return Ok(()) };
    let Some(grant) = code.grant(tx, gate)? else { return Ok(()) };
    let sender = people::meet(tx, &gate.person(&update.sender.id), &update.sender.name)?;
    let title = update.title.as_deref().unwrap_or_default();
    let group = update.chat.is_group.then(|| people::meet(tx, &gate.group(&update.chat.id), title)).transpose()?;
    message.addressee = Addressee::Us;
    let Grant::Link { issuer, claimant } = grant else {
        "/start".clone_into(&mut message.text);
        return code.redeem(tx, gate, &grant, sender, group);
    };
    // One tap on a link sends `/start`, and that must not be enough to give an account away.
    let is_typed = !message.text.to_lowercase().starts_with("/start");
    message.text = if is_typed { format!("/link {}", code.as_str()) } else { "/start".to_owned() };
    let Some(person) = people::get(tx, issuer.owner)?.filter(|person| person.id != sender.id) else { return Ok(()) };
    let is_served =
        [Some(&person), Some(&sender), group.as_ref()].into_iter().flatten().any(|party| gate.admits(party));
    if !is_typed || !is_served || claimant.is_some() {
        return Ok(());
    }
    code.regrant(tx, Grant::Link { issuer, claimant: Some(sender.id) })?;
    // Someone who has a standing of their own has something to lose, and is asked first.
    if gate.admits(&sender) { Ok(()) } else { accounts::join(tx, person, sender) }
}
