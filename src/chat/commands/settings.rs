//! `/settings`: the language of a person or a group.

use crate::chat::action::Action;
use crate::chat::call::Call;
use crate::outbox::Letter;
use crate::people;
use crate::store::{self, Reader};
use crate::text::{Language, say};

/// `text` may name a language, for those who would rather type.
pub async fn show_or_set(call: &Call, text: &str) -> store::Result<()> {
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

fn listing(reader: &impl Reader, call: &Call) -> store::Result<Letter> {
    let chosen = people::get(reader, call.owner())?.and_then(|party| party.language);
    let language = chosen.unwrap_or_else(|| Language::spoken_by(&call.entry.sender));
    let name =
        |choice: Option<Language>| choice.map_or_else(|| say!(language, "language-automatic"), Language::own_name);
    let choices = Language::ALL.map(Some).into_iter().chain([None]).filter(|choice| *choice != chosen);
    let buttons = choices.map(|choice| Action::Language(choice).button(&name(choice))).collect();
    let mut letter = call.letter(say!(language, "settings", language = name(chosen))).with_buttons(vec![buttons]);
    letter.route.language = language;
    Ok(letter)
}
