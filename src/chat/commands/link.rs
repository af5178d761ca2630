//! `/link`: joins a person's accounts, and lists and removes them.

use crate::buttons::Action;
use crate::chat::call::Call;
use crate::outbox::Letter;
use crate::people::invitations::{self, Code, Grant, LINK_MINUTES};
use crate::people::{self, Alias, accounts};
use crate::people::{OwnChat, Party};
use crate::route::Route;
use crate::store::{self, OwnerId, Reader, Tx};
use crate::text::{digest, say};
use crate::{oasis, schedule};

/// Bare, it gives a code. The inbox has already taken note of whoever sent one first.
pub async fn offer_or_redeem(call: &Call, text: &str) -> store::Result<()> {
    let language = call.language();
    if !text.is_empty() {
        let code = Code::in_message(text);
        return call.commit(move |tx, call| redeem(tx, call, code.as_ref(), false)).await;
    }
    if call.route().chat.is_group {
        return call.reply(say!(language, "link-in-private")).await;
    }
    let code = match Code::random() {
        Ok(code) => code,
        Err(error) => return call.reply(say!(language, "invite-failed", cause = error.to_string())).await,
    };
    call.commit(move |tx, call| {
        code.issue(tx, Grant::Link { issuer: Box::new(call.route().clone()), claimant: None })?;
        listing(tx, call, say!(language, "link-code", code = code.as_str(), minutes = LINK_MINUTES))
    })
    .await
}

pub async fn confirm(call: &Call, person: OwnerId) -> store::Result<()> {
    call.commit(move |tx, call| {
        let code = invitations::link_claimed(tx, person, call.entry.actor)?;
        redeem(tx, call, code.as_ref(), true)
    })
    .await
}

fn redeem(tx: &mut Tx, call: &Call, code: Option<&Code>, is_confirmed: bool) -> store::Result<Letter> {
    let (language, unknown) = (call.language(), || Ok(call.letter(say!(call.language(), "link-unknown"))));
    let grant = code.map(|code| code.grant(tx, &call.bot.gate)).transpose()?.flatten();
    let Some((code, Grant::Link { issuer, claimant })) = code.zip(grant) else { return unknown() };
    let Some((person, sender)) = people::get(tx, issuer.owner)?.zip(people::get(tx, call.entry.actor)?) else {
        return unknown();
    };
    match claimant {
        None if person.id == sender.id => return Ok(call.letter(say!(language, "link-same-account"))),
        Some(claimant) if tx.heir(claimant)? == sender.id => {}
        _ => return unknown(),
    }
    if person.id != sender.id && !is_confirmed {
        let question = say!(language, "link-confirm", name = person.name, bot = issuer.bot);
        return Ok(call
            .letter(question)
            .with_buttons(vec![vec![Action::Join(person.id).button(&say!(language, "button-join"))]]));
    }
    let (engine, from, to) = (call.chats.engine.clone(), sender.id, person.id);
    let is_operator = call.bot.gate.is_operator(&person);
    oasis::make_room(tx, to, from)?;
    accounts::join(tx, person, sender)?;
    tx.after_commit(move || engine.reassign(from, to));
    code.withdraw(tx)?;
    tell_issuer(tx, call, &issuer)?;
    let mut text = say!(language, "link-done");
    if is_operator && call.route().chat.is_group {
        text += &format!(" {}", super::people::admit_group(tx, call)?.markdown);
    }
    Ok(call.letter(text).at(call.in_place()))
}

fn tell_issuer(tx: &mut Tx, call: &Call, issuer: &Route) -> store::Result<()> {
    let text = say!(issuer.language, "link-told", bot = call.bot.name(), id = call.entry.sender.id);
    call.chats.outbox.put(tx, Letter::new(issuer, text))
}

pub async fn unlink(call: &Call, account: u64) -> store::Result<()> {
    if call.route().chat.is_group {
        return call.reply(say!(call.language(), "link-in-private")).await;
    }
    call.commit(move |tx, call| {
        let others = other_accounts(tx, call)?;
        if let Some((alias, person)) =
            others.iter().find(|alias| digest(alias) == account).zip(people::get(tx, call.entry.actor)?)
        {
            let Route { bot, chat, language, .. } = call.route().clone();
            schedule::redirect(tx, &call.chats, &alias.id, &call.origin())?;
            accounts::detach(tx, Party { own_chat: Some(OwnChat { bot, chat, language }), ..person }, alias)?;
        }
        Ok(listing(tx, call, say!(call.language(), "link-how"))?.at(call.in_place()))
    })
    .await
}

fn other_accounts(reader: &impl Reader, call: &Call) -> store::Result<Vec<Alias>> {
    let this = call.bot.gate.person(&call.entry.sender.id);
    let aliases = people::get(reader, call.entry.actor)?.into_iter().flat_map(|person| person.aliases);
    Ok(aliases.filter(|alias| *alias != this).collect())
}

fn listing(reader: &impl Reader, call: &Call, mut text: String) -> store::Result<Letter> {
    let (language, others) = (call.language(), other_accounts(reader, call)?);
    let names: Vec<String> = others.iter().map(Alias::to_string).collect();
    if !names.is_empty() {
        text += &format!("\n\n{}", say!(language, "link-accounts", accounts = names.join(", ")));
    }
    let unlink = |alias: &Alias| {
        vec![Action::Unlink(digest(alias)).button(&say!(language, "button-remove", name = alias.to_string()))]
    };
    Ok(call.letter(text).with_buttons(others.iter().map(unlink).collect()))
}
