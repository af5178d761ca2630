//! `/invite` and `/people`: the operator admits, lists and removes people and groups.

use crate::buttons::Action;
use crate::chat::call::Call;
use crate::outbox::Letter;
use crate::people::invitations::{Code, Grant, VALID_HOURS};
use crate::people::{self, Party};
use crate::store::{self, OwnerId, Reader};
use crate::text::say;

const PAGE: usize = 20;

/// In a group it admits that group. Elsewhere it gives a code, which is never posted where others could take it.
pub async fn invite(call: &Call) -> store::Result<()> {
    let language = call.language();
    if !call.is_operator {
        return call.reply(say!(language, "operator-only")).await;
    }
    if call.route().chat.is_group {
        return call.commit(admit_group).await;
    }
    let code = match Code::random() {
        Ok(code) => code,
        Err(error) => return call.reply(say!(language, "invite-failed", cause = error.to_string())).await,
    };
    let mut ways = Vec::new();
    for bot in call.chats.bots.0.iter().filter(|bot| bot.takes_guests()) {
        ways.push(match bot.courier.channel().invitation(code.as_str()).await {
            Ok(Some(links)) => say!(language, "invite-links", person = links.person, group = links.group),
            Ok(None) | Err(_) => say!(language, "invite-code", bot = bot.name(), code = code.as_str()),
        });
    }
    if ways.is_empty() {
        return call.reply(say!(language, "invite-no-bot")).await;
    }
    let text = format!("{}\n\n{}", say!(language, "invite-heading", hours = VALID_HOURS), ways.join("\n\n"));
    call.commit(move |tx, call| code.issue(tx, Grant::Admission).map(|()| call.letter(text.clone()))).await
}

pub fn admit_group(tx: &mut store::Tx, call: &Call) -> store::Result<Letter> {
    if let Some(mut group) = people::get(tx, call.owner())? {
        group.admitted_by.insert(call.bot.name().to_owned());
        group.save(tx)?;
    }
    Ok(call.letter(say!(call.language(), "group-admitted")))
}

fn may_list(call: &Call) -> Result<(), String> {
    match (call.is_operator, call.route().chat.is_group) {
        (false, _) => Err(say!(call.language(), "operator-only")),
        (true, true) => Err(say!(call.language(), "private-only")),
        (true, false) => Ok(()),
    }
}

pub async fn list(call: &Call, page: usize) -> store::Result<()> {
    match may_list(call) {
        Ok(()) => call.send(call.chats.store.read(|reader| listing(reader, call, page)).await?).await,
        Err(refusal) => call.reply(refusal).await,
    }
}

/// Their data stays, and another invitation brings it back. Whatever they have going is stopped.
pub async fn remove(call: &Call, id: OwnerId) -> store::Result<()> {
    if let Err(refusal) = may_list(call) {
        return call.reply(refusal).await;
    }
    call.commit(move |tx, call| people::dismiss(tx, id).and_then(|()| listing(tx, call, 0))).await?;
    call.chats.engine.stop_involving(id).await;
    Ok(())
}

fn listing(reader: &impl Reader, call: &Call, page: usize) -> store::Result<Letter> {
    let (language, bots) = (call.language(), &call.chats.bots.0);
    let is_listed = |party: &Party| bots.iter().any(|bot| bot.gate.lists(party));
    let mut parties = people::everyone(reader)?;
    parties.retain(|party| {
        call.bot.gate.is_operator(party) || !party.admitted_by.is_empty() || party.is_guest() || is_listed(party)
    });
    let (mut lines, mut buttons) = (vec![say!(language, "people-heading", count = parties.len())], Vec::new());
    for party in parties.iter().skip(page.saturating_mul(PAGE)).take(PAGE) {
        let name = format!("{} {}", if party.is_group() { "👥" } else { "👤" }, party.name);
        let id = party.aliases.iter().map(|alias| alias.id.as_str()).collect::<Vec<_>>().join(", ");
        lines.push(if call.bot.gate.is_operator(party) {
            say!(language, "people-operator", name = name, id = id)
        } else if is_listed(party) {
            say!(language, "people-listed", name = name, id = id)
        } else {
            buttons.push(vec![Action::RemoveParty(party.id).button(&say!(
                language,
                "button-remove",
                name = party.name
            ))]);
            match party.admitted_by.is_empty() {
                true => say!(language, "people-guest", name = name, id = id),
                false => say!(language, "people-invited", name = name, id = id),
            }
        });
    }
    if page < parties.len().saturating_sub(1) / PAGE {
        buttons.push(vec![Action::People(page + 1).button(&say!(language, "button-more"))]);
    }
    Ok(call.letter(lines.join("\n")).with_buttons(buttons).at(call.in_place()))
}
