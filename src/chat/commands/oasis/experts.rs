//! Lists, adds and removes the chat's own experts.

use caravan_bots::markdown::escape;

use super::Press;
use crate::chat::call::Call;
use crate::denial::{Denial, Granted};
use crate::oasis::experts::{self, Expert, Traits};
use crate::text::{digest, one_line, say, shorten};

const MOST_BUTTONS: usize = 40;
const LONGEST_LINE: usize = 80;

pub async fn list(call: &Call) -> Granted<()> {
    let (language, own) = (call.language(), call.chats.store.read(|reader| experts::own(reader, call.owner())).await?);
    let name = |expert: &Expert| {
        format!(
            "{} **{}** ({})",
            experts::emoji(&expert.tag).unwrap_or("⭐"),
            escape(&expert.name),
            escape(&expert.tag)
        )
    };
    let presets = experts::presets(language).into_iter().map(|expert| name(&expert));
    let lines = presets.chain(
        own.iter()
            .map(|expert| format!("{} {}", name(expert), escape(&shorten(&one_line(&expert.persona), LONGEST_LINE)))),
    );
    let text = format!("{}\n\n{}", Vec::from_iter(lines).join("\n"), say!(language, "experts-how"));
    let remove = |expert: &Expert| {
        Press::RemoveExpert(digest(&expert.tag)).button(&say!(language, "button-remove", name = expert.name))
    };
    let buttons = own
        .iter()
        .take(MOST_BUTTONS)
        .map(remove)
        .chain([Press::AddExpert.button(&say!(language, "button-add-expert"))]);
    Ok(call.send(call.letter(text).with_buttons(buttons.map(|button| vec![button]).collect())).await?)
}

/// `words` are a name, a colon and a persona. An expert who has that name already is given the new persona.
pub async fn add(call: &Call, words: &str) -> Granted<()> {
    let (owner, language) = (call.owner(), call.language());
    let (name, persona) =
        words.split_once([':', '：', '\n']).ok_or_else(|| Denial::Invalid(say!(language, "experts-how")))?;
    let (name, traits) =
        (one_line(name), Traits { name: Some(name.to_owned()), persona: Some(persona.to_owned()), temperature: None });
    call.may_manage().await.map_err(Denial::Forbidden)?;
    call.attempt(move |tx, call| {
        let tag = name.to_lowercase().replace([' ', '#'], "_");
        let known = experts::own(tx, owner)?
            .into_iter()
            .find(|own| own.tag == tag || own.name.to_lowercase() == name.to_lowercase());
        let expert = match known {
            Some(known) => experts::update(tx, owner, language, &known.tag, &traits),
            None => experts::add(tx, owner, language, &tag, &traits),
        }?;
        Ok(Some(call.letter(say!(language, "expert-kept", name = expert.name, tag = expert.tag))))
    })
    .await
}

pub async fn remove(call: &Call, is_meant: impl Fn(&Expert) -> bool + Send + 'static) -> Granted<()> {
    let (owner, language) = (call.owner(), call.language());
    call.may_manage().await.map_err(Denial::Forbidden)?;
    call.attempt(move |tx, call| {
        let meant = experts::own(tx, owner)?
            .into_iter()
            .find(&is_meant)
            .ok_or_else(|| Denial::Missing(say!(language, "expert-gone")))?;
        Ok(Some(call.letter(say!(
            language,
            "expert-removed",
            name = experts::remove(tx, owner, language, &meant.tag)?.name
        ))))
    })
    .await
}
