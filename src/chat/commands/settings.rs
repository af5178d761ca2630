//! `/settings`: the language of a person or a group, a time zone, and the operator's standing approvals.

use super::{first_word, jobs};
use crate::approvals;
use crate::buttons::Action;
use crate::chat::call::Call;
use crate::outbox::Letter;
use crate::people;
use crate::store::{self, Reader};
use crate::text::{Language, say};

/// `text` may name a language or a zone, for those who would rather type.
pub async fn show_or_set(call: &Call, text: &str) -> store::Result<()> {
    let (word, rest) = first_word(text);
    if let Some(zone) = text.strip_prefix("时区").or(["timezone", "zone", "tz"].contains(&&*word).then_some(rest)) {
        return jobs::set_zone(call, zone.trim()).await;
    }
    match Language::named(text.trim_start_matches("language").trim()) {
        Some(language) => set_language(call, Some(language)).await,
        None => call.commit(|tx, call| listing(tx, call)).await,
    }
}

/// `None` follows each person's app.
pub async fn set_language(call: &Call, choice: Option<Language>) -> store::Result<()> {
    if let Err(refusal) = call.may_manage().await {
        return call.reply(refusal).await;
    }
    call.commit(move |tx, call| {
        if let Some(party) = people::get(tx, call.owner())? {
            people::Party { language: choice, ..party }.save(tx)?;
        }
        Ok(listing(tx, call)?.at(call.in_place()))
    })
    .await
}

pub async fn revoke_approvals(call: &Call) -> store::Result<()> {
    if !call.is_operator {
        return call.reply(say!(call.language(), "operator-only")).await;
    }
    call.commit(|tx, call| approvals::revoke_all(tx).map(|()| call.letter(say!(call.language(), "approvals-revoked"))))
        .await
}

fn listing(reader: &impl Reader, call: &Call) -> store::Result<Letter> {
    let chosen = people::get(reader, call.owner())?.and_then(|party| party.language);
    let language = chosen.unwrap_or_else(|| Language::spoken_by(&call.entry.sender));
    let name =
        |choice: Option<Language>| choice.map_or_else(|| say!(language, "language-automatic"), Language::own_name);
    let choices = Language::ALL.map(Some).into_iter().chain([None]).filter(|choice| *choice != chosen);
    let buttons = choices.map(|choice| Action::Language(choice).button(&name(choice))).collect();
    let mut letter = call.letter(say!(language, "settings", language = name(chosen))).with_buttons(vec![buttons]);
    if !call.route().chat.is_group {
        let zone = people::known(reader, call.owner())?.zone.unwrap_or_else(|| "—".to_owned());
        letter.markdown += &format!("\n{}", say!(language, "settings-zone", zone = zone));
        let count = if call.is_operator { approvals::standing(reader)? } else { 0 };
        letter.buttons.extend(
            (count > 0).then(|| vec![Action::RevokeApprovals.button(&say!(language, "button-revoke", count = count))]),
        );
    }
    letter.route.language = language;
    Ok(letter)
}
